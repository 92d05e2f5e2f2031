"""The client's end of SharedMemory in service.proto."""

import contextlib
import mmap
import os
import secrets
import socket
import sys

from offstage.errors import InternalError
from offstage.v1.frame_pb2 import OutputData
from offstage.v1.job_pb2 import Output
from offstage.v1.service_pb2 import SharedMemory

_BYTES = 128 << 20


class MemoryOffer:
    """For one call. Where the system refuses, the server finds nothing, and sends pixels the usual way."""

    def __init__(self) -> None:
        self.message = SharedMemory(name=secrets.token_hex(16), secret=secrets.token_hex(16))
        self._memory: mmap.mmap | None = None
        self._socket: socket.socket | None = None
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                self._memory = mmap.mmap(-1, _BYTES, f"offstage-frames-{self.message.name}-{self.message.secret}")
            elif sys.platform == "linux":
                self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
                self._socket.bind(f"\0offstage-frames-{self.message.name}")
                self._socket.listen(8)

    def take(self, output: OutputData) -> bytes | bytearray:
        """A copy, after which the server may use its room again. That of an array can be written to."""
        copy = bytearray if output.format == Output.NPY else bytes
        with memoryview(self._memory or self._receive()) as view:
            data: bytes | bytearray = copy(view[output.shared_at : output.shared_at + output.size])
            view.cast("Q")[0] += 1
        return data

    def __del__(self) -> None:
        if self._socket:
            self._socket.close()

    def _receive(self) -> mmap.mmap:
        memory = None
        with contextlib.suppress(OSError):
            while sys.platform == "linux" and self._socket and not memory:
                with self._socket.accept()[0] as caller, contextlib.suppress(OSError):
                    caller.setblocking(False)
                    secret, files, _, _ = socket.recv_fds(caller, 32, 1)
                    try:
                        if files and secret == self.message.secret.encode():
                            memory = self._memory = mmap.mmap(files[0], _BYTES)
                    finally:
                        for file in files:
                            os.close(file)
        if not memory:
            raise InternalError("the server sent an output in memory that it has not shared")
        return memory
