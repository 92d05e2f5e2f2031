"""Servers and commands of a test's own, and a relay that stands in for a network and a load balancer."""

import contextlib
import os
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

from samples import ADAPTER

PROGRAM = os.environ["OFFSTAGE_SERVER_PROGRAM"]


def command(*arguments, **options):
    """Runs the offstage command, which is built on the C++ client."""
    words = [Path(PROGRAM).with_name("offstage"), *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=120, **options)


class Server:
    def __init__(self, *arguments, listen="127.0.0.1:0", env=None):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        words = [PROGRAM, f"--listen={listen}", f"--adapter={ADAPTER}", *map(str, arguments)]
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=self._log, text=True, env=env)
        self.address = self.announced("listening")

    def announced(self, what):
        """The address in the next line of its standard output."""
        line = self.process.stdout.readline()
        assert line.startswith(f"{what} on "), self.log()
        return line.split()[-1]

    def log(self):
        """Its whole lines: the last may still be on its way."""
        return b"".join(Path(self._log.name).read_bytes().rpartition(b"\n")[:2]).decode()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.process.stdout.close()
        self._log.close()


class Relay:
    """Passes each connection to the next server in turn.

    The nth connection fails as `faults[n]` says: ("up" or "down", bytes) cuts it after that many have gone that way,
    and ("silence", bytes) passes nothing more after that many have come down, but keeps it open.
    """

    def __init__(self, servers, faults=()):
        self.connections = 0
        self._servers, self._faults = servers, list(faults)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                host, port = self._servers[self.connections % len(self._servers)].address.split(":")
                kind, count = self._faults.pop(0) if self._faults else (None, 0)
                self.connections += 1
                far = socket.create_connection((host, int(port)))
                self._sockets += [near, far]
                silent = threading.Event()
                for source, sink, kinds in [(near, far, ["up"]), (far, near, ["down", "silence"])]:
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    arguments = source, sink, count if kind in kinds else 1 << 60, kind == "silence", silent
                    threading.Thread(target=_pump, args=arguments, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for end in [self._listener, *self._sockets]:
            _shut(end)
            end.close()


def _shut(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


def _pump(source, sink, left, keep_open, silent):
    with contextlib.suppress(OSError):
        while left > 0 and (data := source.recv(min(left, 1 << 16))) and not silent.is_set():
            sink.sendall(data)
            left -= len(data)
    if keep_open:
        silent.set()
    else:
        _shut(source)
        _shut(sink)
