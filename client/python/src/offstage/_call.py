"""gRPC's calls, with Offstage's errors."""

import os
import queue
import time
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import Message

from offstage._connection import Connection, Failure, Headers
from offstage._fork import CallUnderWay, leave_alone
from offstage._retry import Retry
from offstage.errors import CancelledError, OffstageError

Response = TypeVar("Response", bound=Message)


def _serialise(message: Message) -> bytes:
    return message.SerializeToString()


def ask(
    connection: Connection, method: str, request: Message, response: type[Response], timeout: float | None
) -> Response:
    """A call with one response. It is retried only briefly, since whoever asks wants to know how things stand now."""
    retry = Retry(connection, timeout)
    while True:
        under_way = CallUnderWay()
        try:
            call = connection.channel.unary_unary(method, _serialise, response.FromString)
            answer = call(request, timeout=retry.time_left(), metadata=connection.headers)
            connection.answered = True
            return answer
        except grpc.RpcError as error:
            failure = connection.failure_of(error)
        finally:
            under_way.end()
        time.sleep(retry.brief_pause_after(failure))


class _Outbox:
    """Requests on their way to gRPC's sending thread, which is where an upload reads its files."""

    def __init__(self) -> None:
        self.batches: queue.SimpleQueue[Iterable[Message] | None] = queue.SimpleQueue()
        self.failure: OffstageError | None = None
        self.stream: Any = None
        self.under_way = CallUnderWay()
        self._owner = os.getpid()

    def requests(self) -> Iterator[Message]:
        try:
            while (batch := self.batches.get()) is not None:
                yield from batch
        except OffstageError as error:
            self.failure = error
            self.stream.cancel()

    def cancel(self) -> None:
        if os.getpid() != self._owner:
            leave_alone(self)
            return
        self.stream.cancel()
        self.batches.put(None)
        self.under_way.end()


class Call(Generic[Response]):
    """A bidirectional call. Sending never blocks. Dropping the call cancels it."""

    def __init__(
        self,
        connection: Connection,
        method: str,
        response: type[Response],
        timeout: float | None,
        headers: Headers = (),
    ) -> None:
        self.channel = connection.channel
        self.failure: Failure | None = None
        """Why it ended, unless that was the caller's doing."""
        self._connection = connection
        self._outbox = _Outbox()
        try:
            start = self.channel.stream_stream(method, _serialise, response.FromString)
            self._outbox.stream = start(self._outbox.requests(), timeout=timeout, metadata=connection.headers + headers)
        except ValueError as error:
            self._outbox.under_way.end()
            raise CancelledError(f"the channel is closed: {error}") from None
        self.cancel = weakref.finalize(self, self._outbox.cancel)

    def send(self, requests: Iterable[Message]) -> None:
        self._outbox.batches.put(requests)

    def finish_sending(self) -> None:
        self._outbox.batches.put(None)

    def receive(self) -> Response | None:
        """None once the call has ended well."""
        try:
            response: Response | None = next(self._outbox.stream, None)
        except grpc.RpcError as error:
            own_doing = self._outbox.failure or not self.cancel.alive
            self.cancel()
            failure = self._connection.failure_of(error)
            self.failure = None if own_doing else failure
            raise self._outbox.failure or failure.error from None
        except BaseException:  # Interrupted: the response that was on its way is lost.
            self.cancel()
            raise
        if response is None:
            self.finish_sending()
            self._outbox.under_way.end()
        else:
            self._connection.answered = True
        return response
