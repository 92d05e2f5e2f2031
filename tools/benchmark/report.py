"""A run as Markdown tables, and as JSON."""

import json
from dataclasses import asdict

from benchmark.figures import DATASET, FIRST_BATCH, GROWTH, ROBOTS, SCENE, START, THUMBNAILS, TURNTABLE, Result, Run
from benchmark.targets import Verdict, judge

TITLES = {
    START: "Process start to first PNG, with an HDR environment and empty caches",
    FIRST_BATCH: "Process start to the last of the thumbnails, with empty caches",
    TURNTABLE: "Turntable, 1024x1024",
    THUMBNAILS: "Thumbnails of distinct models, 256x256",
    SCENE: "A million triangles in 2,000 objects, 1024x1024",
    DATASET: "Colour, depth and ids, 640x480",
    ROBOTS: "An arm and 16 objects, colour and depth, 128x128",
    GROWTH: "Ten times as much of one thing, with default settings",
}


def table(heading: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    lines = [heading, ["-" * width for width in widths], *rows]
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines) + "\n"


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def amount(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:.1%}" if unit == "%" else number(value) + unit


def spread(values: list[float]) -> str:
    return f"{number(min(values))} to {number(max(values))}"


def robots_text(results: dict[str, Result]) -> str:
    """Its renderers share a process, and only whole rounds are timed."""
    rows = [
        [name, mode, number(rate.per_second), spread(rate.rounds), str(rate.frames), amount(result.outline_match, "%")]
        for name, result in results.items()
        for mode, rate in result.rates.items()
    ]
    return f"## {TITLES[ROBOTS]}\n\n" + table(["Renderer", "Mode", "Views/s", "Range", "Views", "Depth match"], rows)


def growth_text(run: Run) -> str:
    def change(before: float, after: float) -> str:
        return f"{number(before)} to {number(after)} ({after / before:.1f}x)"

    rows = [
        [
            f"{small.count:,} to {large.count:,} {what}",
            change(1000 * small.first_seconds, 1000 * large.first_seconds),
            change(1000 * small.again_seconds, 1000 * large.again_seconds),
            change(small.peak_megabytes, large.peak_megabytes),
        ]
        for what, (small, large) in run.growth.items()
    ]
    return f"## {TITLES[GROWTH]}\n\n" + table(["From", "First job, ms", "Again, ms", "Peak MB"], rows) if rows else ""


def workload_text(workload: str, run: Run) -> str:
    if workload == GROWTH:
        return growth_text(run)
    results = run.results[workload]
    if workload == ROBOTS:
        return robots_text(results)
    starts, rates, stages, wholes = [], [], [], []
    stage_names: list[str] = []
    for name, result in results.items():
        if start := result.start:
            starts.append([name, number(start.seconds), spread(start.rounds), number(start.cpu_seconds)])
        for mode, rate in result.rates.items():
            times = map(number, (rate.median_ms, rate.p99_ms, rate.cpu_ms))
            size = number(rate.png_kilobytes) if rate.png_kilobytes else ""
            rates.append([name, mode, number(rate.per_second), spread(rate.rounds), str(rate.frames), *times, size])
            if rate.stages_ms:
                stage_names = [f"{stage} ms" for stage in rate.stages_ms]
                stages.append([name, mode, *map(number, rate.stages_ms.values()), amount(rate.gpu_share, "%")])
        warm_up = number(result.warm_up_seconds) if result.rates else ""
        match = amount(result.outline_match, "%")
        wholes.append([name, number(result.peak_megabytes), warm_up, ", ".join(result.outputs), match])
    return (
        f"## {TITLES[workload]}\n\n"
        + table(["Renderer", "Seconds", "Range", "CPU seconds"], starts)
        + table(["Renderer", "Mode", "Frames/s", "Range", "Frames", "Median ms", "99% ms", "CPU ms", "PNG kB"], rates)
        + table(["Server", "Mode", *stage_names, "Share of the GPU's rate"], stages)
        + table(["Renderer", "Peak MB", "Warm-up seconds", "Outputs", "Outline match"], wholes)
    )


def verdict_row(verdict: Verdict) -> list[str]:
    wanted, measured = (amount(value, verdict.unit) for value in (verdict.wanted, verdict.measured))
    outcome = "met" if verdict.met else "MISSED"
    return [verdict.target, verdict.against, wanted, measured, outcome, amount(verdict.by_cpu_time, "x")]


def summary_text(run: Run) -> str:
    renderers = [[name, identity.version, identity.adapter] for name, identity in run.identities.items()]
    return (
        f"## Targets for {'a software adapter' if run.software else 'an H100 or H200'}\n\n"
        f"{run.cores} cores, {run.models} models.\n\n"
        + table(["Renderer", "Version", "Adapter"], renderers)
        + table(["Target", "Against", "Wanted", "Measured", "Result", "By CPU time"], [*map(verdict_row, judge(run))])
    )


def as_markdown(run: Run) -> str:
    return summary_text(run) + "".join(workload_text(workload, run) for workload in run.results) + growth_text(run)


def as_json(run: Run) -> str:
    targets = [{**asdict(verdict), "met": verdict.met} for verdict in judge(run)]
    return json.dumps({**asdict(run), "software": run.software, "targets": targets}, indent=1) + "\n"
