"""The client of Offstage, a headless Direct3D 12 render service.

import offstage
frame = offstage.render("chair.glb")
frame.save("chair.png")
"""

from offstage._batch import Batch
from offstage._client import Client, frames, inspect, preview, render, session, write_dataset
from offstage._frame import Frame, FrameCamera, IdEntry
from offstage._inspect import same_scale
from offstage._job import JobOptions, Source, ViewOptions, load_job
from offstage._preview import Preview
from offstage._server import LocalServer
from offstage._stream import FrameStream, Session
from offstage._video import save_video
from offstage.errors import (
    AdapterNotFoundError,
    AssetError,
    CancelledError,
    DeadlineExceededError,
    DeviceHungError,
    DeviceLostError,
    FileAccessError,
    InternalError,
    InvalidAssetError,
    InvalidJobError,
    LimitExceededError,
    MissingAssetError,
    NoDisplayError,
    OffstageError,
    OffstageWarning,
    OutOfMemoryError,
    QueueFullError,
    RuleViolationError,
    StalledError,
    UnauthenticatedError,
    UnavailableError,
    UnsupportedByAdapterError,
    UnsupportedExtensionError,
)
from offstage.v1.job_pb2 import (
    Camera,
    Environment,
    Intrinsics,
    Light,
    Look,
    Material,
    Mesh,
    Object,
    ObjectChange,
    Orbit,
    Output,
    RenderJob,
    Transform,
    View,
)

__all__ = [
    "AdapterNotFoundError",
    "AssetError",
    "Batch",
    "Camera",
    "CancelledError",
    "Client",
    "DeadlineExceededError",
    "DeviceHungError",
    "DeviceLostError",
    "Environment",
    "FileAccessError",
    "Frame",
    "FrameCamera",
    "FrameStream",
    "IdEntry",
    "InternalError",
    "Intrinsics",
    "InvalidAssetError",
    "InvalidJobError",
    "JobOptions",
    "Light",
    "LimitExceededError",
    "LocalServer",
    "Look",
    "Material",
    "Mesh",
    "MissingAssetError",
    "NoDisplayError",
    "Object",
    "ObjectChange",
    "OffstageError",
    "OffstageWarning",
    "Orbit",
    "OutOfMemoryError",
    "Output",
    "Preview",
    "QueueFullError",
    "RenderJob",
    "RuleViolationError",
    "Session",
    "Source",
    "StalledError",
    "Transform",
    "UnauthenticatedError",
    "UnavailableError",
    "UnsupportedByAdapterError",
    "UnsupportedExtensionError",
    "View",
    "ViewOptions",
    "frames",
    "inspect",
    "load_job",
    "preview",
    "render",
    "same_scale",
    "save_video",
    "session",
    "write_dataset",
]
