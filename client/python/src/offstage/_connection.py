"""What a client's calls share."""

import functools
import ipaddress
import re
import threading
from collections.abc import Callable
from typing import NamedTuple

import grpc

from offstage._server import LocalServer
from offstage.errors import (
    CancelledError,
    DeadlineExceededError,
    LimitExceededError,
    OffstageError,
    UnauthenticatedError,
    UnavailableError,
    reported_error,
)

Headers = tuple[tuple[str, str], ...]


class Failure(NamedTuple):
    error: OffstageError
    reported: bool = False  # By an Offstage server, and not by gRPC or a proxy.


def _is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _opener(
    address: str, credentials: grpc.ChannelCredentials | None, server_name: str | None, keepalive: float
) -> Callable[[], grpc.Channel]:
    options: list[tuple[str, int | str]] = [
        ("grpc.enable_http_proxy", int(not _is_loopback(address))),  # A proxy cannot reach it.
        ("grpc.use_local_subchannel_pool", 1),  # Or a new channel would take up the old connection.
        # Calls fail at once while gRPC waits to reconnect, which by default is for up to two minutes.
        ("grpc.initial_reconnect_backoff_ms", 250),
        ("grpc.max_reconnect_backoff_ms", 2000),
        ("grpc.min_reconnect_backoff_ms", 10_000),  # In fact, the time allowed to connect.
    ]
    if keepalive:
        milliseconds = round(1000 * min(max(keepalive, 1), 24 * 3600))
        for name in ("keepalive_time_ms", "keepalive_timeout_ms", "http2.ping_timeout_ms"):
            options.append((f"grpc.{name}", milliseconds))
        options.append(("grpc.http2.max_pings_without_data", 0))  # A frame may take minutes.
    if server_name:
        options.append(("grpc.ssl_target_name_override", server_name))
    if credentials is None:
        return functools.partial(grpc.insecure_channel, address, options)
    return functools.partial(grpc.secure_channel, address, credentials, options)


def _advice(message: str, tls: bool) -> str:
    """Of a mismatch in TLS, gRPC may say little more than that the other end hung up."""
    if re.search("refused|resol|DNS|timeout|timed out|unreachable|no such", message, re.IGNORECASE):
        return ""
    if not tls:
        return "; if it uses TLS, so must the client"
    return (
        "; check that it uses TLS, that its certificate is for this name and from a CA that the client trusts, "
        "and that it accepts the client's certificate if it asks for one"
    )


class Connection:
    def __init__(
        self,
        server: str | grpc.Channel,
        *,
        credentials: grpc.ChannelCredentials | None,
        server_name: str | None,
        token: str | None,
        retries: int,
        keepalive: float,
    ) -> None:
        self.headers: Headers = (("authorization", f"Bearer {token}"),) if token else ()
        self.retries = retries
        self.server: LocalServer | None = None
        self.closed = False
        self.answered = False
        """Whether an Offstage server has ever answered at this address."""
        self._tls = credentials is not None
        self._lock = threading.Lock()
        self._abandoned: list[grpc.Channel] = []  # Other calls may still be running on them.
        self._open: Callable[[], grpc.Channel] | None = None
        if isinstance(server, str):
            self._open = _opener(server, credentials, server_name, keepalive)
            self.address, self.channel = server, self._open()
        elif self._tls:
            raise ValueError("the TLS options cannot go with a channel, which has its own")
        else:
            self.address, self.channel = "the channel's address", server

    def check_open(self) -> None:
        if self.closed:
            raise CancelledError("the client is closed")

    def abandon(self, channel: grpc.Channel) -> None:
        """Later calls connect anew, so that a load balancer can choose another server."""
        with self._lock:
            if self._open and self.channel is channel and not self.closed and not self.server:
                self._abandoned.append(channel)
                self.channel = self._open()

    def close(self) -> None:
        with self._lock:
            self.closed = True
        if self._open:
            for channel in (*self._abandoned, self.channel):
                channel.close()

    def failure_of(self, call: grpc.RpcError) -> Failure:
        error = reported_error(call)
        if error is None:
            return Failure(self._unreported_error(call.code(), call.details() or call.code().name))
        self.answered = True
        return Failure(error, reported=True)

    def _unreported_error(self, code: grpc.StatusCode, message: str) -> OffstageError:
        server = f"the server at {self.address}"
        match code:
            case grpc.StatusCode.CANCELLED:
                return CancelledError(message)
            case grpc.StatusCode.RESOURCE_EXHAUSTED:
                return LimitExceededError(message)
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return DeadlineExceededError(message)
            case grpc.StatusCode.UNAUTHENTICATED | grpc.StatusCode.PERMISSION_DENIED:
                return UnauthenticatedError(f"{server} refused the client: {message}")
            case grpc.StatusCode.UNIMPLEMENTED:
                return UnavailableError(f"{server} does not offer this Offstage call")
        if obituary := self.server.obituary() if self.server else "":
            return UnavailableError(obituary)
        if code == grpc.StatusCode.UNAVAILABLE:
            advice = _advice(message, self._tls) if self._open and not self.answered else ""
            return UnavailableError(f"cannot reach {server}: {message}{advice}")
        # A proxy whose server has died resets the stream, or ends it with no status.
        return UnavailableError(f"the call to {server} broke off with gRPC status {code.name}: {message}")
