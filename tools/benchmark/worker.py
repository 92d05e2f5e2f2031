"""A renderer's process. It reads a Setup, then answers each Batch with a Timing, and None with its Identity."""

import os
import pickle
import sys
import time

from benchmark.renderers import Renderer, open_renderer
from benchmark.task import Batch, BenchmarkError, Timing


def run(renderer: Renderer, batch: Batch) -> Timing:
    timing = Timing()
    start = time.perf_counter()
    for number, frame in enumerate(renderer.render(batch.shots, batch.png)):
        timing.arrivals.append(frame.ready - start)
        for stage, milliseconds in frame.stages.items():
            timing.stages[stage] = timing.stages.get(stage, 0) + milliseconds
        for kind, png in frame.pngs.items():
            timing.png_bytes += len(png)
            if batch.keep:
                (batch.keep / f"{number:02}-{kind}.png").write_bytes(png)
    if len(timing.arrivals) != len(batch.shots):
        raise BenchmarkError(f"{len(batch.shots)} frames were asked for, and {len(timing.arrivals)} came")
    timing.arrivals.sort()
    return timing


def main() -> None:
    # What a library prints goes to the log, and not among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests = sys.stdin.buffer
    assert hasattr(requests, "peek")
    renderer = open_renderer(pickle.load(requests))
    while requests.peek():
        batch = pickle.load(requests)
        pickle.dump(run(renderer, batch) if batch else renderer.identity(), answers)
        answers.flush()


if __name__ == "__main__":
    main()
