"""What a client's calls share."""

import os
import re
import threading
import weakref
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import grpc

from offstage._credentials import Tls
from offstage._fork import check_grpc_is_usable, leave_alone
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


def cut_short() -> Failure:
    """What a cancellation means when it was not the caller's."""
    return Failure(UnavailableError("the server, or a proxy before it, cut the call short"))


_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_LOOPBACK = rf"(?:localhost|127(?:\.{_OCTET}){{3}}|\[::1\])(?::[0-9]+)?"
_THIS_MACHINE = re.compile(rf"unix(?:-abstract)?:.*|(?:dns:///|dns:|ipv4:|ipv6:)?{_LOOPBACK}")


def stays_on_this_machine(address: str) -> bool:
    """By its spelling alone: a name is never looked up. It follows client/lib/address.h."""
    return _THIS_MACHINE.fullmatch(address) is not None


@dataclass(frozen=True)
class Settings:
    """All that another process needs to connect likewise."""

    tls: Tls | None
    server_name: str | None
    token: str | None = field(repr=False)
    retries: int
    keepalive: float
    private: bool = False
    """No other server will take this one's place."""


def _open(address: str, settings: Settings) -> grpc.Channel:
    options: list[tuple[str, int | str]] = [
        ("grpc.enable_http_proxy", int(not stays_on_this_machine(address))),  # A proxy cannot reach it.
        ("grpc.use_local_subchannel_pool", 1),  # Or a new channel would take up the old connection.
        # Calls fail at once while gRPC waits to reconnect, which by default is for up to two minutes.
        ("grpc.initial_reconnect_backoff_ms", 250),
        ("grpc.max_reconnect_backoff_ms", 2000),
        ("grpc.min_reconnect_backoff_ms", 10_000),  # In fact, the time allowed to connect.
    ]
    if settings.keepalive:
        milliseconds = round(1000 * min(max(settings.keepalive, 1), 24 * 3600))
        for name in ("keepalive_time_ms", "keepalive_timeout_ms", "http2.ping_timeout_ms"):
            options.append((f"grpc.{name}", milliseconds))
        options.append(("grpc.http2.max_pings_without_data", 0))  # A frame may take minutes.
    if settings.server_name:
        options.append(("grpc.ssl_target_name_override", settings.server_name))
    if settings.tls is None:
        return grpc.insecure_channel(address, options)
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(*settings.tls), options)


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


def _close_all(channels: list[grpc.Channel], owner: int) -> None:
    if os.getpid() != owner:
        leave_alone(channels)
        return
    for channel in channels:
        channel.close()


class Connection:
    """Each process that has it, by a fork or a pickle, opens a channel of its own."""

    def __init__(self, server: str | grpc.Channel, settings: Settings) -> None:
        self.settings = settings
        self.headers: Headers = (("authorization", f"Bearer {settings.token}"),) if settings.token else ()
        self.address = server if isinstance(server, str) else "the channel's address"
        self.server: LocalServer | None = None
        self.closed = False
        self.answered = False
        """Whether an Offstage server has ever answered at this address."""
        self._borrowed = None if isinstance(server, str) else server
        if self._borrowed and settings.tls:
            raise ValueError("the TLS options cannot go with a channel, which has its own")
        self._maker = os.getpid()
        self._lock = threading.Lock()
        self._channel: grpc.Channel | None = None
        self._opened: list[grpc.Channel] = []  # Calls may still be running on those that were abandoned.
        _connections.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._borrowed:
            raise TypeError("a Client over a channel of your own cannot be pickled: give it an address")
        return Connection, (self.address, self.settings), {"closed": self.closed}

    @property
    def channel(self) -> grpc.Channel:
        check_grpc_is_usable()
        with self._lock:
            self.check_open()
            if self._borrowed:
                if os.getpid() != self._maker:
                    raise CancelledError("a channel of your own cannot be used after a fork: give Client an address")
                return self._borrowed
            if self._channel is None:
                if self.server and not self._opened:
                    # At exit this runs before the server is stopped. gRPC would complain of a channel still open.
                    weakref.finalize(self, _close_all, self._opened, os.getpid())
                self._channel = _open(self.address, self.settings)
                self._opened.append(self._channel)
            return self._channel

    def check_open(self) -> None:
        if self.closed:
            raise CancelledError("the client is closed")

    def abandon(self, channel: grpc.Channel) -> None:
        """Later calls connect anew, so that a load balancer can choose another server."""
        with self._lock:
            if self._channel is channel and not self.settings.private:
                self._channel = None

    def close(self) -> None:
        with self._lock:
            self.closed = True
        _close_all(self._opened, os.getpid())

    def start_afresh(self) -> None:
        """In a forked child, where the thread that held the lock may be gone."""
        leave_alone(self._opened)
        self._lock, self._channel, self._opened = threading.Lock(), None, []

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
            advice = "" if self._borrowed or self.answered else _advice(message, self.settings.tls is not None)
            return UnavailableError(f"cannot reach {server}: {message}{advice}")
        # A proxy whose server has died resets the stream, or ends it with no status.
        return UnavailableError(f"the call to {server} broke off with gRPC status {code.name}: {message}")


_connections: weakref.WeakSet[Connection] = weakref.WeakSet()


def _after_fork() -> None:
    for connection in _connections:
        connection.start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
