"""A job's frames, as they arrive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from offstage._batch import Batch, Joints, make_batch
from offstage._frame import Frame
from offstage._job import Fields, ViewOptions, make_view
from offstage._running_job import RunningJob, selected_spans
from offstage.errors import CancelledError, InvalidJobError
from offstage.v1.job_pb2 import RenderJob, View

if TYPE_CHECKING:
    from typing_extensions import Unpack

# How far an iterator of views runs ahead of the frames taken: enough to keep a many-core server busy.
_FRAMES_AHEAD = 64


class FrameStream(Iterator[Frame]):
    """A job's frames, in order and each once.

    Frames that have not been taken hold the server back, so memory stays flat. Closing or dropping the stream cancels
    the job.
    """

    def __init__(self, render: RunningJob, job: RenderJob, views: Iterator[View | Fields] | None) -> None:
        started = render.started
        self.count: int | None = started.selected_count if started.HasField("selected_count") else None
        """How many frames it will give. None if the views come from an iterator."""
        self.frames_per_view: int = started.frames_per_view
        self.variants: list[str] = list(started.variants)
        """With all_variants: the names that each view goes through."""
        self._render = render
        self._views = views
        self._spans = selected_spans(job)[::-1]  # Those that are still to come, the next one last.
        self._awaited = 0
        self._failure: Exception | None = None
        self._ended = False

    def __next__(self) -> Frame:
        if self._ended:
            raise StopIteration
        self._render.check_process()
        self._send_views()
        frame = self._render.next_frame()
        if frame is None:
            self._ended = True
            raise self._failure or StopIteration
        self._awaited -= 1
        return frame

    def __length_hint__(self) -> int:
        return 0 if self.count is None else self.count + self._awaited

    def close(self) -> None:
        """Cancels what is left of the job."""
        self._ended = True
        self._render.cancel()

    def __enter__(self) -> FrameStream:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send_views(self) -> None:
        """The iterator runs here, on the caller's thread. Its failure comes in turn, after the frames before it."""
        while self._views is not None and self._awaited < max(_FRAMES_AHEAD, self.frames_per_view):
            first = self._render.views * self.frames_per_view
            while self._spans and self._spans[-1][1] <= first:
                self._spans.pop()
            try:
                if not self._spans:
                    raise StopIteration
                self._render.send_view(next(self._views))
            except Exception as error:
                self._failure = None if isinstance(error, StopIteration) else error
                self._views = None
                self._render.end_views()
            else:
                self._awaited += self._selected(first, first + self.frames_per_view)

    def _selected(self, first: int, end: int) -> int:
        count = 0
        for start, stop in reversed(self._spans):
            if start >= end:
                break
            count += min(stop, end) - max(start, first)
        return count


class Session:
    """A scene that stays on the server, for views that depend on the frames before them, as a simulator's do.

    A view that the server refuses raises its error, and the session goes on. Use it from one thread at a time.
    """

    def __init__(self, render: RunningJob) -> None:
        self._render = render
        if render.started.frames_per_view != 1 or render.views > 0:
            self.close()
            raise InvalidJobError("a session's job cannot have views, a turntable or a frame rate: use frames()")

    def render(self, view: View | Fields | None = None, /, **fields: Unpack[ViewOptions]) -> Frame:
        """Renders the job as this view changes it. Nothing carries over to the next view."""
        frame = self._render.frame_of(make_view(view or {}, "view", fields))
        if frame is None:
            raise CancelledError("the session has ended")
        return frame

    def render_batch(
        self,
        cameras: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
        joints: Joints | None = None,
        *,
        objects: Sequence[int | str] | None = None,
        robot: int | str | None = None,
        view: View | Fields | None = None,
    ) -> Batch:
        """Renders N views, each with the pixels that render() would give it, and stacks each output.

        `cameras` is (N, 4, 4): world from camera, in the `axes` of the session's camera, or else OpenCV's.
        `transforms` is (N, objects, 4, 4): world from object, for all, or for those whose indices or labels are given.
        `joints` is (N, joints), in the order that inspect() lists them, for one robot after another or for `robot`; or
        a mapping from names to N positions. `view` is what they all have in common.
        """
        common = make_view(view or {}, "view")
        return self._render.arrays_of(make_batch(self._render.job, common, cameras, transforms, joints, objects, robot))

    def close(self) -> None:
        self._render.cancel()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
