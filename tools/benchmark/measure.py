"""Runs the workloads. Renderers take turns within each round, so a change in the machine's load reaches them all."""

import math
import os
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import offstage

from benchmark import cameras, glb, growth, pictures, robots
from benchmark.figures import (
    DATASET,
    FIRST_BATCH,
    GROWTH,
    PNG,
    ROBOTS,
    SCENE,
    START,
    THUMBNAILS,
    Result,
    Run,
    Start,
    summarise,
)
from benchmark.models import Models, world_points
from benchmark.process import Process
from benchmark.task import OFFSTAGE_DEFAULT, RENDERERS, Batch, Setup, Shot, Timing

LEAST_FRAMES = 2


@dataclass(frozen=True)
class Options:
    renderers: list[str]
    modes: list[str]
    rounds: int
    seconds: float
    thumbnails: int
    adapter: str
    egl_device: int
    server_arguments: tuple[str, ...]
    out: Path
    cache: Path

    @property
    def budget(self) -> float:
        """A renderer that has spent this many seconds on one figure sits out its later rounds."""
        return 2 * self.rounds * self.seconds


class Benchmark:
    def __init__(self, options: Options, models: Models, run: Run) -> None:
        self._options = options
        self._models = models
        self._run = run

    def measure(self, workload: str) -> None:
        if workload == ROBOTS:
            return self._robots()
        folder = self._options.out / workload
        folder.mkdir(parents=True, exist_ok=True)
        if workload == GROWTH:
            return self._growth()
        results = {name: Result() for name in self._options.renderers if name in RENDERERS}
        for name in results:
            for stale in (folder / name).glob("[0-9][0-9]-*.png"):
                stale.unlink()
        if workload == START:
            self._starts(START, [framed(self._models.bottle())], 1024, results)
        elif workload == FIRST_BATCH:
            with tempfile.TemporaryDirectory() as copies:
                self._starts(FIRST_BATCH, list(map(framed, self._unseen_thumbnails(Path(copies)))), 256, results)
        elif workload == THUMBNAILS:
            self._thumbnails(results)
        else:
            self._orbit(workload, results)

        folders = [folder / name for name in results]
        for kept, result in zip(folders, results.values(), strict=True):
            result.outputs = sorted({file.stem.partition("-")[2] for file in kept.glob("*.png")})
            result.outline_match = pictures.outline_match(kept, folders[0])
        pictures.sheet(folders).save(self._options.out / f"{workload}.png")
        self._run.results[workload] = results

    def _starts(self, workload: str, shots: list[Shot], side: int, results: dict[str, Result]) -> None:
        samples: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for _ in range(self._options.rounds):
            for name, result in results.items():
                if sum(seconds for seconds, _ in samples[name]) > self._options.budget:
                    continue
                progress(workload, name, "starting")
                setup = replace(self._setup(name, side, side), one_picture=len(shots) == 1)
                with tempfile.TemporaryDirectory() as empty:
                    began = time.perf_counter()
                    with self._start(workload, setup, Path(empty)) as process:
                        process.run(Batch(shots, True, self._options.out / workload / name))
                        samples[name].append((time.perf_counter() - began, process.usage.cpu_seconds()))
                        result.peak_megabytes = max(result.peak_megabytes, process.usage.peak_bytes() / 1e6)
                        self._run.identify(name, process.identity())
        for name, result in results.items():
            seconds, cpu_seconds = zip(*samples[name], strict=True)
            result.start = Start(median(seconds), list(seconds), median(cpu_seconds))

    def _orbit(self, workload: str, results: dict[str, Result]) -> None:
        if workload == SCENE:
            model, width, height, elevation = self._models.million_triangles(), 1024, 1024, 50.0
        elif workload == DATASET:
            model, width, height, elevation = self._models.table_top(), 640, 480, 35.0
        else:
            model, width, height, elevation = self._models.bottle(), 1024, 1024, cameras.ELEVATION
        orbit = cameras.fit(world_points(model), width / height, 36, elevation)

        def turn(frames: int) -> list[Shot]:
            return [Shot(model, camera) for camera in orbit.cameras(frames)]

        with self._warm(workload, width, height, turn(1), results) as processes:
            frames = {
                (name, mode): self._frames_for_a_round(process, turn, mode == PNG)
                for name, process in processes.items()
                for mode in self._options.modes
            }
            self._rounds(workload, processes, lambda name, mode: turn(frames[name, mode]), results)

    def _frames_for_a_round(self, process: Process, turn: Callable[[int], list[Shot]], png: bool) -> int:
        """Ever longer batches finish the warming up, and say how many frames fill the time."""
        frames = 1
        while (seconds := process.run(Batch(turn(frames), png), timed=False).arrivals[-1]) < self._options.seconds / 5:
            frames *= 3
        return max(LEAST_FRAMES, math.ceil(frames / seconds * self._options.seconds))

    def _unseen_thumbnails(self, folder: Path) -> list[Path]:
        """Other names and other hashes each time, so that every model is read, decoded and uploaded again."""
        for old in folder.iterdir():
            old.unlink()
        models = self._models.thumbnails()[: self._options.thumbnails]
        stamp = uuid.uuid4().hex
        copies = [folder / f"{model.stem}-{stamp}.glb" for model in models]
        for model, copy in zip(models, copies, strict=True):
            copy.write_bytes(glb.stamped(model, stamp))
        return copies

    def _thumbnails(self, results: dict[str, Result]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            first = list(map(framed, self._unseen_thumbnails(Path(folder))))

            def unseen(*_: str) -> list[Shot]:
                return list(map(Shot, self._unseen_thumbnails(Path(folder)), (shot.camera for shot in first)))

            with self._warm(THUMBNAILS, 256, 256, first, results) as processes:
                self._rounds(THUMBNAILS, processes, unseen, results)

    def _growth(self) -> None:
        for what, pair in growth.pairs(self._models).items():
            costs = []
            for job in pair:
                folder = self._options.out / GROWTH / f"{job.count}-{what}"
                setup = self._setup(OFFSTAGE_DEFAULT, job.side, job.side)
                caches = self._filled_caches(GROWTH, setup, framed(job.model))
                with self._start(GROWTH, setup, caches) as process:  # So that the driver has compiled its shaders.
                    process.run(Batch([framed(job.model)], False), timed=False)
                progress(GROWTH, OFFSTAGE_DEFAULT, folder.name)
                with self._start(GROWTH, setup, caches) as process:
                    costs.append(growth.cost(job, pair[0], process, self._options.rounds, folder))
                    self._run.identify(OFFSTAGE_DEFAULT, process.identity())
            self._run.growth[what] = costs

    def _rounds(
        self,
        workload: str,
        processes: dict[str, Process],
        shots: Callable[[str, str], list[Shot]],
        results: dict[str, Result],
    ) -> None:
        timings: dict[tuple[str, str], list[Timing]] = defaultdict(list)
        for number in range(self._options.rounds):
            for mode in self._options.modes:
                for name, process in processes.items():
                    if sum(timing.arrivals[-1] for timing in timings[name, mode]) > self._options.budget:
                        continue
                    progress(workload, name, f"{mode}, round {number + 1}")
                    timings[name, mode].append(process.run(Batch(shots(name, mode), mode == PNG)))
        for (name, mode), rounds in timings.items():
            results[name].rates[mode] = summarise(rounds, self._run.software)
        for name, process in processes.items():
            results[name].peak_megabytes = process.usage.peak_bytes() / 1e6

    @contextmanager
    def _warm(
        self, workload: str, width: int, height: int, shots: list[Shot], results: dict[str, Result]
    ) -> Iterator[dict[str, Process]]:
        """A process for each renderer that has drawn these shots, and saved their pictures."""
        with ExitStack() as stack:
            processes = {}
            for name, result in results.items():
                setup = replace(self._setup(name, width, height), ground_truth=workload == DATASET)
                caches = self._filled_caches(workload, setup, shots[0])
                progress(workload, name, "warming up")
                began = time.perf_counter()
                processes[name] = stack.enter_context(self._start(workload, setup, caches))
                processes[name].run(Batch(shots, True, self._options.out / workload / name), timed=False)
                result.warm_up_seconds = time.perf_counter() - began
                self._run.identify(name, processes[name].identity())
            yield processes

    def _filled_caches(self, workload: str, setup: Setup, shot: Shot) -> Path:
        """Another process prefilters the environment, so that this counts in no warm figure, such as peak memory."""
        caches = self._options.cache / setup.renderer
        filled = caches / f"{setup.environment.name}.filled"
        if not filled.exists():
            progress(workload, setup.renderer, "filling its caches, which later runs keep")
            with self._start(workload, setup, caches) as process:
                process.run(Batch([shot], False))
            filled.touch()
        return caches

    def _setup(self, name: str, width: int, height: int) -> Setup:
        adapter, arguments = self._options.adapter, self._options.server_arguments
        return Setup(name, width, height, self._models.environment(), adapter=adapter, server_arguments=arguments)

    def _start(self, workload: str, setup: Setup, caches: Path) -> Process:
        return Process(setup, caches, self._options.egl_device, self._options.out / workload / f"{setup.renderer}.log")

    def _robots(self) -> None:
        options = self._options
        options.out.mkdir(parents=True, exist_ok=True)
        os.environ["MUJOCO_EGL_DEVICE_ID"] = str(options.egl_device)
        if options.adapter == "software":
            os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
        with offstage.Client.local(adapter=options.adapter, arguments=options.server_arguments) as client:
            self._run.results[ROBOTS] = robots.measure(
                options.renderers, client, options.rounds, options.seconds, options.out / "robots.png", self._run
            )


def framed(model: Path) -> Shot:
    return Shot(model, cameras.fit(world_points(model), 1, 1).cameras(1)[0])


def progress(workload: str, renderer: str, step: str) -> None:
    print(f"{time.strftime('%X')} {workload}: {renderer}: {step}", file=sys.stderr, flush=True)
