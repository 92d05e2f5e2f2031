"""What a model holds."""

import time
from collections.abc import Iterable, MutableSequence
from typing import Any

from google.protobuf.message import Message

from offstage._assets import Uploads
from offstage._call import Call
from offstage._connection import Connection, cut_short
from offstage._retry import Retry
from offstage.errors import CancelledError, OffstageError
from offstage.v1.job_pb2 import RenderJob
from offstage.v1.model_pb2 import ModelInfo
from offstage.v1.service_pb2 import RenderRequest, RenderResponse


def inspect_job(connection: Connection, job: RenderJob, uploads: Uploads, timeout: float | None) -> dict[str, Any]:
    """Of its one object."""
    retry = Retry(connection, timeout)
    while True:
        call = Call(connection, "/offstage.v1.RenderService/Inspect", RenderResponse, retry.time_left())
        call.send([RenderRequest(job=job)])
        info = ModelInfo()
        try:
            while (response := call.receive()) is not None:
                if response.HasField("missing"):
                    call.send(RenderRequest(chunk=chunk) for chunk in uploads.chunks(response.missing.sha256))
                    call.finish_sending()
                info.MergeFrom(response.model)
            return _plain(info)
        except OffstageError:
            if call.failure is None:
                raise
        cut = isinstance(call.failure.error, CancelledError)
        time.sleep(retry.pause_after(cut_short() if cut else call.failure, accepted=False))


def _plain(message: Message) -> dict[str, Any]:
    """As the command prints it. Protobuf's own would quote large numbers."""

    def value_of(field: Any, value: Any) -> Any:
        if isinstance(value, MutableSequence):
            return [value_of(field, item) for item in value]
        if field.enum_type:
            return field.enum_type.values_by_number[value].name
        return _plain(value) if isinstance(value, Message) else value

    return {
        field.name: value_of(field, getattr(message, field.name))
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }


def same_scale(models: Iterable[dict[str, Any]]) -> list[float]:
    """The `fit_box` for a camera that gives all these inspected models one scale and one baseline."""
    boxes = [model["bounds"] for model in models]
    return [max((box["max"][axis] - box["min"][axis] for box in boxes), default=0.0) for axis in range(3)]
