"""gRPC's calls, with Offstage's errors."""

import queue
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import Message

from offstage._server import LocalServer
from offstage.errors import CancelledError, OffstageError, UnavailableError, error_from_call

Response = TypeVar("Response", bound=Message)


def _serialise(message: Message) -> bytes:
    return message.SerializeToString()


@dataclass
class Connection:
    channel: grpc.Channel
    address: str
    server: LocalServer | None = None
    closed: bool = False

    def check_open(self) -> None:
        if self.closed:
            raise CancelledError("the client is closed")

    def error(self, failure: grpc.RpcError) -> OffstageError:
        error = error_from_call(failure)
        if error.reason == "UNIMPLEMENTED":
            return UnavailableError(f"the server at {self.address} does not offer this Offstage call")
        if not isinstance(error, UnavailableError):
            return error
        obituary = self.server.obituary() if self.server else ""
        return UnavailableError(obituary or f"cannot reach the server at {self.address}: {error}")

    def ask(self, method: str, request: Message, response: type[Response], timeout: float | None) -> Response:
        self.check_open()
        try:
            return self.channel.unary_unary(method, _serialise, response.FromString)(request, timeout=timeout)
        except grpc.RpcError as failure:
            raise self.error(failure) from None


class _Outbox:
    """Requests on their way to gRPC's sending thread, which is where an upload reads its files."""

    def __init__(self) -> None:
        self.batches: queue.SimpleQueue[Iterable[Message] | None] = queue.SimpleQueue()
        self.failure: OffstageError | None = None
        self.stream: Any = None

    def requests(self) -> Iterator[Message]:
        try:
            while (batch := self.batches.get()) is not None:
                yield from batch
        except OffstageError as error:
            self.failure = error
            self.stream.cancel()

    def cancel(self) -> None:
        self.stream.cancel()
        self.batches.put(None)


class Call(Generic[Response]):
    """A bidirectional call. Sending never blocks. Dropping the call cancels it."""

    def __init__(self, connection: Connection, method: str, response: type[Response], timeout: float | None) -> None:
        connection.check_open()
        self._connection = connection
        self._outbox = _Outbox()
        start = connection.channel.stream_stream(method, _serialise, response.FromString)
        self._outbox.stream = start(self._outbox.requests(), timeout=timeout)
        self.cancel = weakref.finalize(self, self._outbox.cancel)

    def send(self, requests: Iterable[Message]) -> None:
        self._outbox.batches.put(requests)

    def finish_sending(self) -> None:
        self._outbox.batches.put(None)

    def receive(self) -> Response | None:
        """None once the call has ended well."""
        try:
            response: Response | None = next(self._outbox.stream, None)
        except grpc.RpcError as failure:
            self.cancel()
            raise self._outbox.failure or self._connection.error(failure) from None
        except BaseException:  # Interrupted: the response that was on its way is lost.
            self.cancel()
            raise
        if response is None:
            self.finish_sending()
        return response
