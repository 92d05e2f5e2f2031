"""Offstage, through its Python client and gRPC."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import offstage
from offstage.v1.job_pb2 import Camera, Output, RenderJob, View

from benchmark.renderers import Frame
from benchmark.task import FOV, OFFSTAGE, Identity, Setup, Shot

STAGES = ("pose", "record", "direct", "compute", "encode")


class Offstage:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._kinds = ["color", "depth", "id"] if setup.ground_truth else ["color"]
        self._client = offstage.Client.local(adapter=setup.adapter, arguments=setup.server_arguments)
        self._jobs = ThreadPoolExecutor(min(16, 2 * len(os.sched_getaffinity(0))))

    def identity(self) -> Identity:
        info = self._client.info()
        return Identity(f"{info.version}, {info.adapter.driver}", info.adapter.name, info.adapter.software)

    def render(self, shots: list[Shot], png: bool) -> Iterator[Frame]:
        """Each model is a job, and several jobs are sent at once."""
        groups = [list(group) for _, group in groupby(shots, lambda shot: shot.model)]
        if len(groups) == 1:
            yield from self._render_model(shots, png)
        else:
            for frames in self._jobs.map(lambda group: list(self._render_model(group, png)), groups):
                yield from frames

    def _render_model(self, shots: list[Shot], png: bool) -> Iterator[Frame]:
        job = RenderJob(
            camera=Camera(width=self._setup.width, height=self._setup.height, fov=FOV),
            views=[View(camera=Camera(eye=shot.camera.eye, target=shot.camera.target)) for shot in shots],
            outputs=[Output(kind=kind.upper(), format="PNG" if png else "NPY") for kind in self._kinds],
            id_mode=RenderJob.PER_NODE,
        )
        job.objects.add(model=str(shots[0].model))
        job.environment.image = str(self._setup.environment)
        if self._setup.renderer == OFFSTAGE:
            job.look.ambient_occlusion = False
        for frame in self._client.frames(job):
            stages = {stage: getattr(frame.statistics, f"{stage}_ms") for stage in STAGES}
            if png:
                yield Frame(pngs=dict(zip(self._kinds, map(bytes, frame.files), strict=True)), stages=stages)
            else:
                yield Frame({kind: getattr(frame, kind) for kind in self._kinds}, stages=stages)
