"""The client of Offstage, a headless Direct3D 12 render service.

import offstage
frame = offstage.render("chair.glb")
frame.save("chair.png")
"""

from offstage._client import Client, frames, preview, render
from offstage._frame import Frame, FrameCamera, IdEntry
from offstage._job import JobOptions, Source, ViewOptions, load_job
from offstage._preview import Preview
from offstage._server import LocalServer
from offstage._stream import FrameStream, Session
from offstage.errors import (
    AdapterNotFoundError,
    AssetError,
    CancelledError,
    DeadlineExceededError,
    DeviceLostError,
    FileAccessError,
    InvalidAssetError,
    InvalidJobError,
    LimitExceededError,
    MissingAssetError,
    NoDisplayError,
    OffstageError,
    OffstageWarning,
    OutOfMemoryError,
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
    "Camera",
    "CancelledError",
    "Client",
    "DeadlineExceededError",
    "DeviceLostError",
    "Environment",
    "FileAccessError",
    "Frame",
    "FrameCamera",
    "FrameStream",
    "IdEntry",
    "Intrinsics",
    "InvalidAssetError",
    "InvalidJobError",
    "JobOptions",
    "Light",
    "LimitExceededError",
    "LocalServer",
    "Look",
    "Material",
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
    "RenderJob",
    "Session",
    "Source",
    "Transform",
    "UnavailableError",
    "UnsupportedByAdapterError",
    "UnsupportedExtensionError",
    "View",
    "ViewOptions",
    "frames",
    "load_job",
    "preview",
    "render",
]
