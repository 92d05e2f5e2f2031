"""The places where a job names an asset. It follows proto/job_names.cpp."""

from collections.abc import Iterator

from google.protobuf.message import Message

from offstage.v1.job_pb2 import RenderJob, View

BUILT_IN = ("studio", "product", "soft", "daylight", "dramatic")
_TEXTURES = ("base_color_texture", "metallic_roughness_texture", "emissive_texture")


def named_fields(job: RenderJob) -> Iterator[tuple[Message, str]]:
    """Each is a message and one of its fields. Empty names and built-in environments are skipped."""
    yield from ((item, "model") for item in job.objects if item.model)
    yield from ((item.mesh, "texture") for item in job.objects if item.mesh.texture)
    scenes: list[RenderJob | View] = [job, *job.views]
    for scene in scenes:
        for item in scene.objects:
            for material in (item.material, *item.materials) if item.HasField("material") else item.materials:
                yield from ((material, field) for field in _TEXTURES if getattr(material, field))
        if scene.environment.image not in ("", *BUILT_IN):
            yield scene.environment, "image"
        if scene.look.background_image:
            yield scene.look, "background_image"
