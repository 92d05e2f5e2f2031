"""A private offstage-server."""

import contextlib
import logging
import os
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Sequence

from offstage._job import StrPath
from offstage._programs import find_server
from offstage._text import printable
from offstage.errors import UnavailableError

_LISTENING = "listening on "
_TOKEN = "token "
_START_SECONDS = 120
_STOP_SECONDS = 10

_log = logging.getLogger("offstage.server")


class _Output:
    """Drains what the server prints, so that it never blocks on a full pipe."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.address = ""
        self.token = ""
        self.last_lines: deque[str] = deque(maxlen=20)
        self.settled = threading.Event()  # The server listens, or has ended.
        self.thread = threading.Thread(target=self._drain, args=(lines,), name="offstage server log", daemon=True)
        self.thread.start()

    def _drain(self, lines: Iterable[str]) -> None:
        for line in lines:
            if not self.address and line.startswith(_LISTENING):
                self.address = line.removeprefix(_LISTENING).strip()
                self.settled.set()
            elif not self.address and line.startswith(_TOKEN):
                self.token = line.removeprefix(_TOKEN).strip()
            else:
                self.last_lines.append(line)
                _log.debug("%s", printable(line.rstrip()))
        self.settled.set()


def _stop(process: subprocess.Popen[str], output: _Output, owner: int) -> None:
    if os.getpid() != owner:
        return  # A forked child leaves its parent's server alone.
    assert process.stdin and process.stdout
    process.stdin.close()
    if os.name == "posix":
        process.terminate()  # A child that was forked outside Python may hold the pipe open.
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    if output.thread is not threading.current_thread():
        output.thread.join()
        process.stdout.close()


class LocalServer:
    """A server on loopback that ends with this process, even if that is killed.

    It lets in only clients that have its `token`. One that is made in this process, for its address, has it.

    `program` is by default $OFFSTAGE_SERVER_PROGRAM, or the one in this package, or offstage-server on PATH, or the one
    built in the checkout that the package was installed from. What it prints goes to the logger
    "offstage.server", at level DEBUG.
    """

    def __init__(self, arguments: Sequence[StrPath] = (), *, program: StrPath | None = None) -> None:
        program = program or find_server()
        try:
            self._process = subprocess.Popen(
                [program, "--listen=127.0.0.1:0", "--exit-with-stdin", "--print-token", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,  # Interrupting a notebook's cell must not stop the server.
            )
        except OSError as error:
            raise UnavailableError(f'cannot start "{program}": {error.strerror}') from error
        assert self._process.stdout
        self._owner = os.getpid()
        self._output = _Output(self._process.stdout)
        self._stop = weakref.finalize(self, _stop, self._process, self._output, os.getpid())
        self._output.settled.wait(_START_SECONDS)
        if not self._output.address:
            problem = self.obituary() or f"the server did not start within {_START_SECONDS} s"
            self.close()
            raise UnavailableError(problem)
        _started[self.address] = self

    @property
    def address(self) -> str:
        return self._output.address

    @property
    def token(self) -> str:
        """For a client in another process. Keep it out of command lines, which every user can read."""
        return self._output.token

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def running(self) -> bool:
        if os.getpid() != self._owner:  # Only a parent can wait for a process.
            try:
                os.kill(self.pid, 0)
            except OSError:
                return False
            return True
        return self._process.poll() is None

    def obituary(self) -> str:
        """How the server ended, with the last that it printed. Empty if it still runs after a moment's wait."""
        if os.getpid() != self._owner:
            return ""
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = self._process.wait(2)
            self._output.thread.join(2)
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            return f"the server ended ({how}): {''.join(self._output.last_lines)}".rstrip(": \n")
        return ""

    def close(self) -> None:
        if _started.get(self.address) is self:
            del _started[self.address]
        self._stop()

    def __enter__(self) -> "LocalServer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_started: weakref.WeakValueDictionary[str, LocalServer] = weakref.WeakValueDictionary()


def private_token(address: str) -> str | None:
    """That of the server which this process started at the address, if any."""
    server = _started.get(address)
    return server.token if server else None


def _release_servers() -> None:
    """A forked child that kept a server's standard input open would keep it running after its owner was killed."""
    for server in _started.values():
        assert server._process.stdin
        server._process.stdin.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_release_servers)
