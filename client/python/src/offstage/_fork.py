"""What a forked child has of its parent's channels and calls. Their sockets are still the parent's."""

import os
import time
import weakref

from offstage.errors import CancelledError

_SETTLING_SECONDS = 0.05  # gRPC's threads go on for a moment after a call has ended.


class _Process:
    def __init__(self) -> None:
        self.inherited: list[object] = []
        self.calls: weakref.WeakSet[CallUnderWay] = weakref.WeakSet()
        self.last_end = 0.0
        self.grpc_is_usable = True

    def before_fork(self) -> None:
        time.sleep(max(self.last_end + _SETTLING_SECONDS - time.monotonic(), 0))

    def after_fork_in_child(self) -> None:
        self.grpc_is_usable = self.grpc_is_usable and not self.calls


_process = _Process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_process.before_fork, after_in_child=_process.after_fork_in_child)


class CallUnderWay:
    """gRPC cannot ready itself for a fork during a call. Using it in the child may then hang or crash."""

    def __init__(self) -> None:
        _process.calls.add(self)

    def end(self) -> None:
        _process.calls.discard(self)
        _process.last_end = time.monotonic()


def check_grpc_is_usable() -> None:
    if not _process.grpc_is_usable:
        raise CancelledError(
            "this process was forked while a call, session, stream or preview was open, and gRPC cannot be used after "
            'such a fork: close them first, or start workers with the method "spawn"'
        )


def leave_alone(thing: object) -> None:
    """Keeps it from being collected, which would close or cancel it for the parent too."""
    _process.inherited.append(thing)


def check_owner(owner: int) -> None:
    if os.getpid() != owner:
        raise CancelledError(
            f"this session, stream or preview belongs to process {owner}, and cannot be used after a fork"
        )
