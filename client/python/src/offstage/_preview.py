"""A live window on the server's desktop."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from offstage._assets import Uploads
from offstage._call import Call
from offstage._connection import Connection
from offstage._fields import fill
from offstage._fork import check_owner
from offstage._job import Fields, JobOptions, Source, ViewOptions, make_view
from offstage.errors import CancelledError, DeadlineExceededError, OffstageError, error_for, warn
from offstage.v1.job_pb2 import RenderJob, View
from offstage.v1.preview_pb2 import (
    KeptView,
    PreviewLoaded,
    PreviewReport,
    PreviewRequest,
    PreviewResponse,
    PreviewSettings,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

_CLOSE_SECONDS = 10
# Of those that the user asks for with the window's keys, if the program never takes them.
_KEPT_ANSWERS = 64


class Preview:
    """A window, open until it is closed by its user or by close(). Use it from one thread at a time.

    Changes return at once, so a simulator can send them faster than they are drawn. If the server refuses one, the
    window keeps its picture and the next method raises the error.
    """

    def __init__(
        self,
        connection: Connection,
        prepare: Callable[[Source, Fields], tuple[RenderJob, Uploads]],
        source: Source,
        options: Fields,
        window: PreviewSettings | Fields,
    ) -> None:
        self.loaded = PreviewLoaded()
        """About the job on show: the adapter, notices, and how many views and frames it has."""
        self.report = PreviewReport()
        """The latest: frames presented, frame rate, latency, and the camera as the user left it."""
        self.pictures: deque[bytes] = deque(maxlen=_KEPT_ANSWERS)
        """PNG files that the user saved with the window's key."""
        self.kept_views: deque[KeptView] = deque(maxlen=_KEPT_ANSWERS)
        """Views that the user kept with the window's key."""
        self._prepare = prepare
        self._changed = threading.Condition()
        self._serial = 0
        self._accepted = 0  # The serial of the last request that was not refused.
        self._refused: set[int] = set()
        self._problems: deque[OffstageError] = deque(maxlen=_KEPT_ANSWERS)
        self._missing: list[str] | None = None
        self._picture = bytearray()
        self._ended = False
        self._owner = os.getpid()

        settings = PreviewSettings()
        fill(settings, window, "window")
        job, uploads = prepare(source, options)
        self._call = Call(connection, "/offstage.v1.PreviewService/Preview", PreviewResponse, None)
        threading.Thread(target=self._listen, name="offstage preview", daemon=True).start()
        try:
            self._load(PreviewRequest(job=job, settings=settings), uploads)
        except BaseException:
            self._call.cancel()
            raise

    @property
    def is_open(self) -> bool:
        check_owner(self._owner)
        return not self._ended

    def update(self, view: View | Fields | None = None, /, **fields: Unpack[ViewOptions]) -> None:
        """Adds to the earlier changes, field by field as a view changes a job. It does nothing to a closed window."""
        self._send(PreviewRequest(change=make_view(view or {}, "change", fields)))

    def configure(self, **settings: Any) -> None:
        """Changes fields of PreviewSettings, such as `title`, `paused` or `fullscreen`."""
        request = PreviewRequest()
        fill(request, {"settings": settings})
        self._send(request)

    def reframe(self) -> None:
        """Goes back to the job's camera."""
        self._send(PreviewRequest(action=PreviewRequest.REFRAME))

    def load(self, source: Source, /, **options: Unpack[JobOptions]) -> None:
        """Replaces the job, forgetting earlier changes, and waits until it is shown."""
        job, uploads = self._prepare(source, options)
        self._load(PreviewRequest(job=job), uploads)

    def wait_until_shown(self, timeout: float | None = None) -> PreviewReport:
        """Waits for a frame that takes account of every change so far, or for the window to close."""

        def shown() -> bool:
            while self._accepted in self._refused:
                self._refused.remove(self._accepted)
                self._accepted -= 1
            return self.report.serial >= self._accepted

        self._wait(shown, timeout)
        return self.report

    def picture(self, timeout: float | None = None) -> bytes:
        """The frame on show, with every change so far, as a PNG file."""
        return bytes(self._ask(PreviewRequest.SAVE_PICTURE, self.pictures, timeout))

    def keep_view(self, timeout: float | None = None) -> KeptView:
        """How to render the frame on show. Its `camera` is one that render() takes."""
        view: KeptView = self._ask(PreviewRequest.KEEP_VIEW, self.kept_views, timeout)
        return view

    def wait(self, timeout: float | None = None) -> None:
        """Waits for the window to close."""
        self._wait(lambda: False, timeout)

    def close(self) -> None:
        if os.getpid() != self._owner:
            return  # A forked child leaves its parent's window open.
        self._call.send([PreviewRequest(action=PreviewRequest.CLOSE)])
        with self._changed:
            self._changed.wait_for(lambda: self._ended, _CLOSE_SECONDS)
        self._call.cancel()

    def __enter__(self) -> Preview:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, request: PreviewRequest) -> None:
        self._wait(lambda: True, None)
        if not self._ended:
            self._serial += 1
            request.serial = self._accepted = self._serial
            self._call.send([request])

    def _load(self, request: PreviewRequest, uploads: Uploads) -> None:
        self._missing = None
        self._send(request)
        self._wait(lambda: self._missing is not None, None)
        self._call.send(PreviewRequest(chunk=chunk) for chunk in uploads.chunks(self._missing or ()))
        self.wait_until_shown()
        for notice in self.loaded.notices:
            warn(notice)

    def _ask(self, action: PreviewRequest.Action, answers: deque[Any], timeout: float | None) -> Any:
        self.wait_until_shown(timeout)
        last = answers[-1] if answers else None

        def answered() -> bool:
            return bool(answers) and answers[-1] is not last

        # With no serial, since it changes nothing that a report would show.
        self._call.send([PreviewRequest(action=action)])
        self._wait(answered, timeout)
        if not answered():
            raise CancelledError("the window is closed")
        return answers.pop()

    def _wait(self, condition: Callable[[], bool], timeout: float | None) -> None:
        check_owner(self._owner)
        with self._changed:
            if not self._changed.wait_for(lambda: self._problems or self._ended or condition(), timeout):
                raise DeadlineExceededError(f"the preview was still waiting after {timeout} s")
            if self._problems:
                raise self._problems.popleft()

    def _listen(self) -> None:
        failure = None
        try:
            while (response := self._call.receive()) is not None:
                with self._changed:
                    self._take(response)
                    self._changed.notify_all()
        except OffstageError as error:
            failure = error
        with self._changed:
            if failure and not isinstance(failure, CancelledError):
                self._problems.append(failure)
            self._ended = True
            self._changed.notify_all()

    def _take(self, response: PreviewResponse) -> None:
        kind = response.WhichOneof("response")
        if kind == "missing":
            self._missing = list(response.missing.sha256)
        elif kind == "loaded":
            self.loaded = response.loaded
        elif kind == "report":
            self.report = response.report
        elif kind == "problem":
            if response.problem.serial > self.report.serial:
                self._refused.add(response.problem.serial)
            self._problems.append(error_for(response.problem.reason, response.problem.message))
        elif kind == "kept_view":
            self.kept_views.append(response.kept_view)
        elif kind == "picture":
            self._picture += response.picture.data
            if len(self._picture) >= response.picture.size:
                self.pictures.append(bytes(self._picture))
                self._picture.clear()
