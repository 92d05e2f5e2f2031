"""The client."""

from __future__ import annotations

import dataclasses
import os
import threading
from collections.abc import Callable, Iterable, Sequence, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any

import grpc

from offstage._assets import Uploads
from offstage._call import ask
from offstage._connection import Connection, Settings, stays_on_this_machine
from offstage._credentials import bearer_token, tls_credentials
from offstage._dataset import write_frames
from offstage._fields import as_text
from offstage._frame import Frame
from offstage._inspect import inspect_job
from offstage._job import Fields, JobOptions, Source, StrPath, make_job
from offstage._preview import Preview
from offstage._running_job import RunningJob
from offstage._server import LocalServer, private_token
from offstage._stream import FrameStream, Session
from offstage.errors import InvalidJobError
from offstage.v1.job_pb2 import RenderJob, View
from offstage.v1.preview_pb2 import PreviewSettings
from offstage.v1.service_pb2 import InfoRequest, ServerInfo

if TYPE_CHECKING:
    from typing_extensions import Unpack

OnProgress = Callable[[float], object] | None


def _paths(value: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [value] if isinstance(value, str | os.PathLike) else list(value)


class Client:
    """A connection to a server, which any number of threads may use. It may be pickled, and used after a fork.

    `server` is HOST:PORT, or a channel of your own, which then decides TLS and keepalive. A model may name files within
    its own folder, and within those of `allow_read`.

    `tls`, or any option that begins so, turns TLS on. `tls_ca` is who may have signed the server's certificate, by
    default the public authorities, and `tls_server_name` the name in it. `tls_cert` and `tls_key` are for mutual TLS.
    Without TLS, a token goes to another machine only with `insecure`.

    After a failure that may pass, a job resumes at its first missing frame, up to `retries` times in a row. During a
    call, a server that has been silent for `keepalive` seconds is pinged, and has as long to answer; 0 is never.
    """

    def __init__(
        self,
        server: str | grpc.Channel,
        *,
        allow_read: StrPath | Iterable[StrPath] = (),
        tls: bool = False,
        tls_ca: StrPath | None = None,
        tls_server_name: str | None = None,
        tls_cert: StrPath | None = None,
        tls_key: StrPath | None = None,
        token: str | None = None,
        token_file: StrPath | None = None,
        insecure: bool = False,
        retries: int = 12,
        keepalive: float = 20,
    ) -> None:
        if retries < 0 or keepalive < 0:
            raise ValueError("retries and keepalive cannot be negative")
        self._readable = [Path(folder).resolve() for folder in _paths(allow_read)]
        tls = tls or any(option is not None for option in (tls_ca, tls_server_name, tls_cert, tls_key))
        credentials = tls_credentials(tls_ca, tls_cert, tls_key) if tls else None
        token = bearer_token(token, token_file)
        if isinstance(server, str):
            token = token or private_token(server)
            if token and not (tls or insecure or stays_on_this_machine(server)):
                raise ValueError(
                    f"the token would travel in the clear to {server}: use TLS, or permit that with insecure=True"
                )
        self._connection = Connection(server, Settings(credentials, tls_server_name, token, retries, keepalive))

    @classmethod
    def local(
        cls,
        *,
        adapter: str | int = "auto",
        arguments: Sequence[StrPath] = (),
        program: StrPath | None = None,
        allow_read: StrPath | Iterable[StrPath] = (),
    ) -> Client:
        """Starts a private server, which ends with the client. See LocalServer for how it is found.

        `adapter` is "auto", "software", "hardware" or an index, and `arguments` are more of offstage-server's.
        """
        server = LocalServer([f"--adapter={adapter}", *arguments], program=program)
        # It cannot vanish unnoticed, and a debugger may stop it along with its client.
        client = cls(server.address, allow_read=allow_read, keepalive=0)
        client._connection.server = server
        client._connection.settings = dataclasses.replace(client._connection.settings, private=True)
        return client

    @property
    def address(self) -> str:
        return self._connection.address

    @property
    def token(self) -> str | None:
        """The bearer token that its calls carry."""
        return self._connection.settings.token

    @property
    def server(self) -> LocalServer | None:
        """The private server, if the client has one. A pickled copy uses that server, but does not have it."""
        return self._connection.server

    def info(self, *, timeout: float | None = None) -> ServerInfo:
        """The server's adapters, limits, supported extensions and counters."""
        return ask(self._connection, "/offstage.v1.RenderService/GetInfo", InfoRequest(), ServerInfo, timeout)

    def inspect(
        self, source: Source, /, *, timeout: float | None = None, **options: Unpack[JobOptions]
    ) -> dict[str, Any]:
        """What one model holds, as ModelInfo's fields, ready for JSON. Nothing is drawn."""
        job, uploads = self._prepare(source, options)
        if len(job.objects) != 1:
            raise InvalidJobError(f"the job has {len(job.objects)} objects, but inspect() takes one at a time")
        return inspect_job(self._connection, job, uploads, timeout)

    def render(
        self,
        source: Source,
        /,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
        **options: Unpack[JobOptions],
    ) -> Frame:
        """Renders a job of one frame. While a slow one is drawn, `on_progress` gets the share of it that is done."""
        job, uploads = self._prepare(source, options)
        with FrameStream(RunningJob(self._connection, job, uploads, False, timeout, on_progress), job, None) as stream:
            if stream.count != 1:
                raise InvalidJobError(f"the job has {stream.count} frames, but render() gives one: use frames()")
            [frame] = stream
            return frame

    def frames(
        self,
        source: Source,
        /,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
        **options: Unpack[JobOptions],
    ) -> FrameStream:
        """Starts a job, and returns once the server has accepted it. `timeout` is seconds for the whole job.

        A list of views is checked before anything is drawn. An iterator is read only a little ahead of the frames that
        have been taken, so it may be endless.
        """
        return self._start(source, options, timeout, on_progress)

    def write_dataset(
        self,
        source: Source,
        folder: StrPath,
        /,
        dataset: str = "coco",
        *,
        timeout: float | None = None,
        **options: Unpack[JobOptions],
    ) -> int:
        """Renders a job into the layout "coco" or "bop", with its annotations. Returns the number of frames."""
        with self._start(source, {**options, "dataset": dataset}, timeout, None) as stream:
            return write_frames(stream, Path(folder))

    def session(
        self,
        source: Source,
        /,
        *,
        timeout: float | None = None,
        on_progress: OnProgress = None,
        **options: Unpack[JobOptions],
    ) -> Session:
        """Keeps a scene on the server, to render one view at a time. `timeout` is seconds for the whole session."""
        job, uploads = self._prepare(source, options)
        if job.frames:
            raise InvalidJobError("frames cannot go with a session, which renders every view that it is given")
        return Session(RunningJob(self._connection, job, uploads, True, timeout, on_progress))

    def preview(
        self, source: Source, /, *, window: PreviewSettings | Fields | None = None, **options: Unpack[JobOptions]
    ) -> Preview:
        """Shows a job in a window on the server's desktop, and returns once its first picture is there."""
        return Preview(self._connection, self._prepare, source, options, window or {})

    def close(self) -> None:
        """Cancels the client's calls, unless the channel is the caller's, and stops its private server."""
        self._connection.close()
        if self.server:
            self.server.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, source: Source, options: Fields, timeout: float | None, on_progress: OnProgress) -> FrameStream:
        views = options.get("views")
        later = None if views is None or isinstance(views, Sized | View) else iter(views)
        job, uploads = self._prepare(source, options if later is None else {**options, "views": []})
        running = RunningJob(self._connection, job, uploads, later is not None, timeout, on_progress)
        return FrameStream(running, job, later)

    def _prepare(self, source: Source, options: Fields) -> tuple[RenderJob, Uploads]:
        job = make_job(source, options)
        environments = [as_text(path, "environments") for path in _paths(options.get("environments", ()))]
        return job, Uploads(job, environments, self._readable)


_shared_lock = threading.Lock()
_shared: dict[int, Client] = {}  # By process, since a forked child may outlive its parent's server.


def _unlock_after_fork() -> None:
    global _shared_lock
    _shared_lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


def _shared_client() -> Client:
    with _shared_lock:
        client = _shared.get(os.getpid())
        if client is None or not (client.server and client.server.running):
            client = _shared[os.getpid()] = Client.local()
        return client


def inspect(source: Source, /, *, timeout: float | None = None, **options: Unpack[JobOptions]) -> dict[str, Any]:
    """Client.inspect(), on the server that render() uses."""
    return _shared_client().inspect(source, timeout=timeout, **options)


def render(
    source: Source, /, *, timeout: float | None = None, on_progress: OnProgress = None, **options: Unpack[JobOptions]
) -> Frame:
    """Client.render(), on a private server that starts on first use and stays until the program ends."""
    return _shared_client().render(source, timeout=timeout, on_progress=on_progress, **options)


def frames(
    source: Source, /, *, timeout: float | None = None, on_progress: OnProgress = None, **options: Unpack[JobOptions]
) -> FrameStream:
    """Client.frames(), on the server that render() uses."""
    return _shared_client().frames(source, timeout=timeout, on_progress=on_progress, **options)


def session(
    source: Source, /, *, timeout: float | None = None, on_progress: OnProgress = None, **options: Unpack[JobOptions]
) -> Session:
    """Client.session(), on the server that render() uses."""
    return _shared_client().session(source, timeout=timeout, on_progress=on_progress, **options)


def write_dataset(
    source: Source,
    folder: StrPath,
    /,
    dataset: str = "coco",
    *,
    timeout: float | None = None,
    **options: Unpack[JobOptions],
) -> int:
    """Client.write_dataset(), on the server that render() uses."""
    return _shared_client().write_dataset(source, folder, dataset, timeout=timeout, **options)


def preview(
    source: Source, /, *, window: PreviewSettings | Fields | None = None, **options: Unpack[JobOptions]
) -> Preview:
    """Client.preview(), on the server that render() uses."""
    return _shared_client().preview(source, window=window, **options)
