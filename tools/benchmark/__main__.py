"""Measures Offstage against F3D, pyrender, PyBullet and MuJoCo, in turn, on one adapter.

Models come from the folder in OFFSTAGE_CORPUS, and are otherwise generated. A missed target is no error.
"""

import argparse
import math
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmark import report
from benchmark.figures import MODES, WORKLOADS, Run
from benchmark.measure import Benchmark, Options
from benchmark.models import Models
from benchmark.task import RENDERERS, ROBOT_PEERS, BenchmarkError


def some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name.strip() for name in text.lower().split(",")]
        if unknown := [name for name in names if name not in choices]:
            raise argparse.ArgumentTypeError(f'"{unknown[0]}" is not one of {", ".join(choices)}')
        return [choice for choice in choices if choice in names]

    return parse


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
        return kind(text)

    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/bench", description=__doc__)
    add = parser.add_argument
    for name, choices in (("workloads", WORKLOADS), ("renderers", RENDERERS + ROBOT_PEERS), ("modes", MODES)):
        add(f"--{name}", type=some_of(choices), default=list(choices), help=f"some of {','.join(choices)} (all)")
    add("--rounds", type=positive(int), default=3, help="of each figure, whose median is reported (%(default)s)")
    add("--seconds", type=positive(float), default=1.5, help="of a round, which has 2 frames or more (%(default)s)")
    add("--thumbnails", type=positive(int), default=30, metavar="N", help="takes only the first N of the 30 models")
    add("--adapter", default="auto", help="Offstage's: auto, software, hardware or an index (%(default)s)")
    add("--egl-device", type=int, default=0, metavar="N", help="the peers' adapter, which must be the same (0)")
    add("--server-argument", action="append", default=[], metavar="ARGUMENT", help="one more for offstage-server")
    add("--out", type=Path, required=True, help="a folder for the report, its JSON and the pictures (build/bench)")
    add("--cache", type=Path, required=True, help="a folder for generated models and the renderers' warm caches")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    options = Options(
        renderers=args.renderers,
        modes=args.modes,
        rounds=args.rounds,
        seconds=args.seconds,
        thumbnails=args.thumbnails,
        adapter=args.adapter,
        egl_device=args.egl_device,
        server_arguments=tuple(args.server_argument),
        out=args.out.absolute(),
        cache=args.cache.absolute(),
    )
    corpus = os.environ.get("OFFSTAGE_CORPUS")
    run = Run(len(os.sched_getaffinity(0)), "corpus" if corpus else "generated")
    benchmark = Benchmark(options, Models(Path(corpus).absolute() if corpus else None, options.cache), run)
    for stale in ("report.md", "report.json"):
        (options.out / stale).unlink(missing_ok=True)
    failed = []
    for workload in args.workloads:
        try:
            benchmark.measure(workload)
        except BenchmarkError as error:
            print(f"bench: {workload}: {error}", file=sys.stderr)
            failed.append(workload)
            continue
        print(report.workload_text(workload, run), end="", flush=True)
        (options.out / "report.md").write_text(report.as_markdown(run), encoding="utf-8")
        (options.out / "report.json").write_text(report.as_json(run), encoding="utf-8")
    if run.results or run.growth:
        print(f"{report.summary_text(run)}The report, its JSON and the pictures are in {options.out}")
    if failed:
        raise BenchmarkError(f"these workloads failed, and have no figures: {', '.join(failed)}")


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
