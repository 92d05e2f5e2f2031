"""What Offstage raises. Each class stands for a machine-readable reason, the server's or the client's."""

import inspect
import warnings
from typing import Any

import grpc

from offstage._text import printable
from offstage.v1.error_pb2 import ErrorInfo, ErrorStatus


class OffstageWarning(UserWarning):
    """A frame was rendered, but may not be what was meant: it is empty, say, or a texture is a stand-in."""


def warn(message: str) -> None:
    """The warning points at the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(printable(message), OffstageWarning, stacklevel=level)


class OffstageError(Exception):
    """The base of every error. `reason` is stable, such as "INVALID_JOB"; the message is for people."""

    reason = "INTERNAL"

    def __str__(self) -> str:
        """Messages quote names from files, and end up on terminals."""
        return printable(super().__str__())


class InternalError(OffstageError):
    """The server or the client has a fault."""


class RuleViolationError(OffstageError):
    """A server in checked mode caught a misuse of Direct3D 12."""

    reason = "RULE_VIOLATION"


class InvalidJobError(OffstageError, ValueError):
    """A field of the job is wrong."""

    reason = "INVALID_JOB"


class LimitExceededError(OffstageError):
    """The job is beyond one of `ServerInfo.limits`, and retrying will not help."""

    reason = "LIMIT_EXCEEDED"


class AssetError(OffstageError):
    """Something is wrong with a model or an environment. Other files will still render."""


class InvalidAssetError(AssetError):
    """A file is damaged."""

    reason = "INVALID_ASSET"


class UnsupportedExtensionError(AssetError):
    """A model requires something that the server cannot read."""

    reason = "UNSUPPORTED_EXTENSION"


class MissingAssetError(AssetError):
    """A file that a model names is not there."""

    reason = "MISSING_ASSET"


class FileAccessError(AssetError):
    """The client could not read a file, or a model names one outside the folders that it may read."""

    reason = "FILE_ACCESS"


class AdapterNotFoundError(OffstageError):
    """The server could not open its adapter."""

    reason = "ADAPTER_NOT_FOUND"


class UnsupportedByAdapterError(OffstageError):
    """The adapter cannot do what was asked."""

    reason = "UNSUPPORTED_BY_ADAPTER"


class NoDisplayError(OffstageError):
    """A preview was asked of a server with no display."""

    reason = "NO_DISPLAY"


class OutOfMemoryError(OffstageError):
    """The server or its GPU ran out of memory."""

    reason = "OUT_OF_MEMORY"


class DeviceLostError(OffstageError):
    """The server's GPU failed with the job's frames on it."""

    reason = "DEVICE_LOST"


class DeviceHungError(OffstageError):
    """The server's GPU never finished one of the job's frames. Do not send the job again."""

    reason = "DEVICE_HUNG"


class QueueFullError(OffstageError):
    """The server has no room for the job at present."""

    reason = "QUEUE_FULL"


class StalledError(OffstageError):
    """The client sent or read nothing for longer than the server waits."""

    reason = "STALLED"


class UnauthenticatedError(OffstageError):
    """The bearer token is missing or wrong."""

    reason = "UNAUTHENTICATED"


class UnavailableError(OffstageError, ConnectionError):
    """The server could not be started or reached, is stopping, or went away."""

    reason = "UNAVAILABLE"

    def __str__(self) -> str:
        """What a private server printed last keeps its lines, indented so that none passes for a message of its own."""
        return "\n  ".join(map(printable, Exception.__str__(self).split("\n")))


class DeadlineExceededError(OffstageError, TimeoutError):
    """A `timeout` passed."""

    reason = "DEADLINE_EXCEEDED"


class CancelledError(OffstageError):
    """The call was cancelled, or its window or client was closed."""

    reason = "CANCELLED"


_BY_REASON = {kind.reason: kind for kind in (*OffstageError.__subclasses__(), *AssetError.__subclasses__())}
_BY_REASON[InternalError.reason] = InternalError  # AssetError has no reason of its own.


def error_for(reason: str, message: str) -> OffstageError:
    """A reason that this release has no class for gives a plain OffstageError that carries it."""
    error = _BY_REASON.get(reason, OffstageError)(message)
    error.reason = reason
    return error


def reported_error(call: grpc.RpcError) -> OffstageError | None:
    """The error that a server reported. None for one that gRPC or a proxy made, such as a failure to connect."""
    trailers: Any = call.trailing_metadata() or ()
    for key, value in trailers:
        if key == "grpc-status-details-bin" and isinstance(value, bytes):
            # The call's own details are gRPC's words if a proxy resets the stream after passing the status on.
            status = ErrorStatus.FromString(value)
            for detail in status.details:
                if detail.type_url.endswith("/google.rpc.ErrorInfo"):
                    return error_for(ErrorInfo.FromString(detail.value).reason, status.message)
    return None
