"""A job, over as many RenderStream calls as it takes."""

import contextlib
import os
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator

from offstage._assets import Uploads
from offstage._batch import Batch
from offstage._call import Call
from offstage._connection import Connection, cut_short, stays_on_this_machine
from offstage._fork import check_owner
from offstage._frame import Frame
from offstage._job import Fields, make_view
from offstage._retry import Retry
from offstage._shared_memory import MemoryOffer
from offstage.errors import CancelledError, InternalError, OffstageError, UnavailableError, error_for, warn
from offstage.v1.job_pb2 import Output, RenderJob, View
from offstage.v1.service_pb2 import JobStarted, RenderRequest, RenderResponse, ViewBatch

_METHOD = "/offstage.v1.RenderService/RenderStream"
_NO_END = 1 << 64
_CANCELLATION_CHECK = 0.05


def selected_spans(job: RenderJob) -> list[tuple[int, int]]:
    """Each is a first frame, and the one after the last."""
    spans = [(r.first, r.first + r.count if r.HasField("count") else _NO_END) for r in job.frames]
    return [(first, end) for first, end in spans or [(0, _NO_END)] if first < end]


def _with_warnings(frame: Frame | None) -> Frame | None:
    for warning in frame.warnings if frame else ():
        warn(warning)
    return frame


def _sends_much(job: RenderJob) -> bool:
    arrays = any(each.format == Output.NPY or (not each.format and each.kind > Output.COLOR) for each in job.outputs)
    return arrays or len(job.views) > 1 or job.turntable > 1 or job.HasField("frame_rate")


class _CallEnded(Exception):
    """Well, or with the call's `failure`."""


class RunningJob:
    """It is made once a server has the job's files and has accepted the job.

    Views that follow the job are kept until their frames have come. A later call leaves out those that are done, so its
    server numbers views and frames from another place, which is put right here.
    """

    def __init__(
        self,
        connection: Connection,
        job: RenderJob,
        uploads: Uploads,
        more_views: bool,
        timeout: float | None,
        on_progress: Callable[[float], object] | None = None,
    ) -> None:
        self.started = JobStarted()
        self.views = len(job.views)
        self._connection = connection
        self._request = RenderRequest(job=job, more_views=more_views, report_progress=on_progress is not None)
        self._on_progress = on_progress
        self._request_id = secrets.token_hex(8)
        self._uploads = uploads
        self._retry = Retry(connection, timeout)
        self._missing = deque(selected_spans(job))
        self._kept: deque[View] = deque()  # The last of the views.
        self._left_out = 0
        self._views_ended = not more_views
        self._cancelled = False
        self._owner = os.getpid()
        self._shares = stays_on_this_machine(connection.address) and (more_views or _sends_much(job))
        self._offer: MemoryOffer | None = None
        self._needs_call = True
        self._ensure_call()

    @property
    def job(self) -> RenderJob:
        return self._request.job

    def check_process(self) -> None:
        check_owner(self._owner)

    def send_view(self, view: View | Fields) -> None:
        request = RenderRequest(view=make_view(view, f"views[{self.views}]"))
        self._call.send([request])
        self._kept.append(request.view)
        self.views += 1
        self._forget_views()

    def end_views(self) -> None:
        self._views_ended = True
        self._call.finish_sending()

    def cancel(self) -> None:
        self._cancelled = True
        self._call.cancel()
        self._offer = None

    def next_frame(self) -> Frame | None:
        try:
            frame = self._await_frame()
        except BaseException:
            self.cancel()
            raise
        return _with_warnings(frame)

    def frame_of(self, view: View) -> Frame | None:
        with self._alone():
            self.send_view(view)
            frame = self._await_frame()
        return _with_warnings(frame)

    def arrays_of(self, batch: ViewBatch) -> Batch:
        """After a failure that may pass, it is sent again whole."""
        arrays, warnings = Batch(), []
        with self._alone():
            while True:
                self._call.send([RenderRequest(batch=batch)])
                while stack := self._receive_frame():
                    arrays.fill(stack, batch.count)
                    warnings += stack.warnings
                    if stack.index + stack.message.stacked == batch.count:
                        break
                if stack:
                    break
                self._recover(accepted=True)
                self._needs_call = True
                self._ensure_call()
            self._retry.reset()
        for warning in warnings:
            warn(warning)
        return arrays

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        """For a job with one request at a time. One that fails is forgotten, and the next starts a new call."""
        self.check_process()
        self._check_wanted()
        try:
            self._ensure_call()
            yield
        except OffstageError:
            self._call.cancel()
            self.views -= len(self._kept)
            self._kept.clear()
            self._retry.reset()
            self._needs_call = True
            raise
        except BaseException:
            self.cancel()
            raise

    def _ensure_call(self) -> None:
        while self._needs_call and not self._call_server():
            self._recover(accepted=False)
        self._needs_call = False

    def _await_frame(self) -> Frame | None:
        accepted = True
        while not (frame := self._read_frame() if accepted else None):
            if not self._recover(accepted):
                self._offer = None
                return None
            accepted = self._call_server()
        return frame

    def _call_server(self) -> bool:
        """Whether the server accepts the job."""
        if self.started.frames_per_view:
            self._ask_only_for_missing_frames()
        headers = (("x-request-id", self._request_id),)
        self._call = call = Call(self._connection, _METHOD, RenderResponse, self._retry.time_left(), headers)
        self._check_wanted()
        if self._shares:
            self._offer = offer = MemoryOffer()
            self._request.shared_memory.CopyFrom(offer.message)
        call.send([self._request])
        try:
            missing = self._read("missing").missing
            call.send(RenderRequest(chunk=chunk) for chunk in self._uploads.chunks(missing.sha256))
            call.send([RenderRequest(view=view) for view in self._kept])
            if self._views_ended:
                call.finish_sending()
            started = self._read("started").started
        except _CallEnded:
            return False
        if not self.started.frames_per_view:
            self.started = started
        if (started.frames_per_view, started.frame_count) != (self.started.frames_per_view, self.started.frame_count):
            raise InternalError("the job cannot resume: another server counts its frames differently")
        return True

    def _ask_only_for_missing_frames(self) -> None:
        job = self._request.job
        self._left_out = self.views - len(self._kept) - len(job.views)
        del job.frames[:]
        for first, end in self._missing:
            span = job.frames.add(first=first - self._left_out * self.started.frames_per_view)
            if end != _NO_END:
                span.count = end - first

    def _read(self, kind: str) -> RenderResponse:
        """Skips responses that only a later release knows."""
        try:
            while (response := self._call.receive()) is not None:
                if response.HasField(kind):
                    return response
                if self._on_progress and response.HasField("progress"):
                    self._on_progress(response.progress.share)
        except OffstageError:
            if self._call.failure is None:
                raise
        raise _CallEnded

    def _receive_frame(self) -> Frame | None:
        """None if the call ends first. A frame that is cut short is dropped."""
        offer = self._offer
        try:
            message = self._read("frame").frame
            shared = {
                i: offer.take(each) for i, each in enumerate(message.outputs) if offer and each.HasField("shared_at")
            }
            pieces = [[output.data] for output in message.outputs]
            for output in message.outputs:
                output.ClearField("data")
            for _ in range(message.parts):
                part = self._read("part").part
                pieces[part.output].append(part.data)
                message.ids.extend(part.ids)
        except _CallEnded:
            return None
        if not message.stacked:
            message.index += self._left_out * self.started.frames_per_view
            message.view_index += self._left_out
        files = [shared.get(i) or b"".join(file) for i, file in enumerate(pieces)]
        # A cleared field's memory stays with its message, so the frame gets a new one.
        return Frame(type(message).FromString(message.SerializeToString()), files)

    def _read_frame(self) -> Frame | None:
        if not (frame := self._receive_frame()):
            return None
        if frame.index != self._first_missing():
            raise InternalError(f"the server sent frame {frame.index} out of turn")
        first, end = self._missing.popleft()
        if first + 1 < end:
            self._missing.appendleft((first + 1, end))
        self._forget_views()
        self._retry.reset()
        return frame

    def _recover(self, accepted: bool) -> bool:
        """When a call is over. Waits until it is time for another; or returns False, if the job is done; or raises."""
        self._check_wanted()
        failure = self._call.failure
        if failure is None or isinstance(failure.error, CancelledError):
            if self._complete():
                return False
            failure = cut_short()
        error = failure.error
        if self._retry.may_pass(failure):
            if self._complete():
                return False
        elif self._left_out and failure.reported:
            note = f"views are counted anew since the last failure, after {self._left_out} earlier ones"
            raise error_for(error.reason, f"{error} ({note})")
        if failure.reported and isinstance(error, UnavailableError):
            # A server that is stopping keeps its connections open, and would give the same answer until it had gone.
            self._connection.abandon(self._call.channel)
        until = time.monotonic() + self._retry.pause_after(failure, accepted)
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, _CANCELLATION_CHECK))
            self._check_wanted()
        return True

    def _check_wanted(self) -> None:
        if self._cancelled:
            raise CancelledError("the call was cancelled")
        self._connection.check_open()

    def _first_missing(self) -> int:
        return self._missing[0][0] if self._missing else _NO_END

    def _complete(self) -> bool:
        """No frame is missing, and no view could add one."""
        if not self.started.frames_per_view:
            return False
        if self.started.HasField("frame_count"):
            return self._first_missing() >= self.started.frame_count
        frames = self.views * self.started.frames_per_view if self._views_ended else _NO_END
        return self._first_missing() >= frames

    def _forget_views(self) -> None:
        done = self._first_missing() // self.started.frames_per_view
        while self._kept and self.views - len(self._kept) < done:
            self._kept.popleft()
