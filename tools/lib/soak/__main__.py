"""Puts a private server under a mix of good, heavy, bad and cancelled jobs.

Fails if the server ends, a job's outcome or pixels differ from those it has alone, or it leaks: alone and
with no caches, or under a load that is long enough to judge.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import offstage

from soak import leaks, run, usage, workload

WARM_UP_MODELS = 400  # With fewer, the caches are still filling when the first quarter ends.
# They fill during the warm-up, and evict from then on.
SMALL_CACHES = ["--no-disk-cache", "--cache-size=16", "--gpu-cache-size=16"]


@contextlib.contextmanager
def server(options: list[str], log: Path) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    program = os.environ["OFFSTAGE_SERVER_PROGRAM"]
    command = [program, "--listen=127.0.0.1:0", *options]
    with log.open("a") as file, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file, text=True) as process:
        try:
            assert process.stdout
            address = process.stdout.readline().removeprefix("listening on ").strip()
            if not address:
                sys.exit(f"soak: the server did not start; see {log}")
            yield address, process
        finally:
            process.terminate()


def bad_exit(process: subprocess.Popen[str]) -> list[str]:
    return [f"the server's exit status was {process.returncode}"] if process.returncode != 0 else []


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/soak", description=__doc__)
    parser.add_argument("--clients", type=positive, default=32, help="each on its own connection (%(default)s)")
    parser.add_argument("--models", type=positive, default=1000, help="distinct good ones (%(default)s)")
    parser.add_argument("--frames", type=positive, default=150_000, help="of good jobs, in all (%(default)s)")
    parser.add_argument("--adapter", default="software", help="as the server's (%(default)s)")
    parser.add_argument("--sanitized", action="store_true", help="leave leaks to the server's own sanitizer")
    default_log = Path(__file__).parents[3] / "build/soak.log"
    parser.add_argument("--log", type=Path, default=default_log, help="gets the servers' log (build/soak.log)")
    parser.add_argument("options", nargs="*", help="more of the server's, after --")
    return parser.parse_args()


def describe(outcome: run.Outcome) -> None:
    for kind, count in sorted(outcome.jobs.items()):
        early = f", {outcome.cut_short:,} of them ended early" if kind == "cancelled" else ""
        print(f"{kind}: {count:,} jobs, {outcome.frames[kind]:,} frames{early}")
    for what in usage.ALLOWED_GROWTH:
        medians = ", ".join(f"{value:.0f}" for value in usage.quarters(outcome.samples, what))
        print(f"{what} by quarter: {medians}; peak {max(getattr(sample, what) for sample in outcome.samples):.0f}")


def report(problems: list[str], log: Path) -> int:
    print("\n".join([*problems[:20], f"FAILED: {len(problems)} problems; see {log}"]) if problems else "passed")
    return 1 if problems else 0


def main() -> int:
    arguments = parse_arguments()
    warnings.simplefilter("error", offstage.OffstageWarning)  # Such as an empty picture, which would prove nothing.
    options = [f"--adapter={arguments.adapter}", *arguments.options]
    turns = workload.plan(arguments.models, arguments.frames)
    arguments.log.write_text("")

    with (
        tempfile.TemporaryDirectory() as folder,  # Without a disk cache, each job would prefilter the studio.
        server([*leaks.NO_CACHES, f"--cache-dir={folder}", *options], arguments.log) as (address, process),
    ):
        samples, problems = leaks.play_rounds(address, process.pid)
        if not problems:
            steps = ", ".join(f"{what} {step:+.2f}" for what, step in leaks.growth_per_round(samples).items())
            print(f"growth in a round of {len(workload.leak_round(0))} jobs: {steps}", flush=True)
            # A sanitizer keeps what is freed, and reports leaks by the exit status.
            problems = [] if arguments.sanitized else leaks.complaints(samples)
        if problems:
            return report(problems, arguments.log)
        pictures = run.render_alone(address, turns)
    if problems := bad_exit(process):
        return report(problems, arguments.log)
    frames = [frame for job in pictures.values() for frame in job]
    print(f"alone: {len(pictures):,} jobs, {len(frames):,} frames, {len(set(frames)):,} of them distinct", flush=True)

    with server([*SMALL_CACHES, *options], arguments.log) as (address, process):
        started = time.monotonic()
        outcome = run.render_together(address, process.pid, turns, pictures, arguments.clients)
        print(f"together: {arguments.clients} clients, {time.monotonic() - started:.0f} s")
        problems = outcome.problems
        if process.poll() is None:
            with offstage.Client(address) as client:
                problems += run.leftovers(client)
                counters = client.info().counters
            print(f"server: {counters.model_imports:,} imports, {counters.asset_evictions:,} evictions")
        else:
            problems.insert(0, "the server ended during the soak")
    problems = bad_exit(process) + problems

    if outcome.jobs.total() == len(turns):
        describe(outcome)
        if arguments.models >= WARM_UP_MODELS and not arguments.sanitized:
            problems += usage.growth(outcome.samples)
        else:
            print(f"growth under load is not judged with fewer than {WARM_UP_MODELS} models, or under a sanitizer")
    return report(problems, arguments.log)


if __name__ == "__main__":
    sys.exit(main())
