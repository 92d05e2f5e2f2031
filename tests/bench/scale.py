"""Measures how a job's time and memory grow with its objects and its views. Run it with tools/python, on Linux."""

import argparse
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

import offstage

MODELS = 50


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Cost:
    """Seconds on the clock, and on the processor in the client and in the server."""

    def __init__(self, client):
        self._pid = client.server.pid
        self._start = self._now()

    def _now(self):
        return time.perf_counter(), time.process_time(), cpu_seconds(self._pid)

    def so_far(self):
        return [now - start for now, start in zip(self._now(), self._start, strict=True)]


def print_costs(name, small, large):
    print(f"{name:24}{'seconds':>10}{'client CPU':>12}{'server CPU':>12}")
    for count, (clock, client, server) in (small, large):
        print(f"{count:<24,}{clock:10.3f}{client:12.3f}{server:12.3f}")
    clock, client, server = (b / a if a else math.nan for a, b in zip(small[1], large[1], strict=True))
    print(f"{'ratio':24}{clock:10.1f}{client:12.1f}{server:12.1f}")


def vase(number):
    """An OBJ file of 96 triangles, different for each number."""
    sides, rings = 8, 7
    lines = []
    for ring in range(rings):
        radius = 0.25 + 0.15 * math.sin(number + ring * (0.6 + number / MODELS))
        for side in range(sides):
            angle = math.tau * side / sides
            lines.append(f"v {radius * math.sin(angle)} {ring / (rings - 1)} {radius * math.cos(angle)}")
    for ring in range(rings - 1):
        for side in range(sides):
            a, b = ring * sides + side + 1, ring * sides + (side + 1) % sides + 1
            lines.append(f"f {a} {b} {b + sides} {a + sides}")
    return "\n".join(lines).encode()


def measure_objects(client, args):
    assets = {f"vase{number}": vase(number) for number in range(MODELS)}

    def measure(count):
        side = math.ceil(math.sqrt(count))
        objects = [
            {"model": f"vase{i % MODELS}", "transform": {"translation": (i % side, 0, i // side)}} for i in range(count)
        ]
        costs = []
        for _ in range(1 + args.repeats):
            cost = Cost(client)
            frame = client.render(objects, assets=assets, size=args.size, outputs=["color", "id"])
            seen = sum(entry.pixels > 0 for entry in frame.ids)
            costs.append(cost.so_far())
        statistics = frame.statistics
        print(f"{count:,} objects: {seen:,} seen, {statistics.draws} draws, {statistics.triangles:,} triangles", end="")
        print(f"; pose {statistics.pose_ms:.1f} ms, record {statistics.record_ms:.1f} ms", end="")
        print(f", direct queue {statistics.direct_ms:.1f} ms, encode {statistics.encode_ms:.1f} ms")
        if args.picture:
            frame.save(args.picture)
        return count, [min(column) for column in zip(*costs[1:], strict=True)]

    print(f"One frame of {MODELS} models at {args.size}x{args.size}, colour and ids: best of {args.repeats} warm jobs.")
    print_costs("objects", measure(args.objects // 10), measure(args.objects))
    print(f"{client.info().counters.model_imports} models were imported.")


def measure_views(client, args):
    def measure(count):
        views = (
            {"camera": {"orbit": (i * 0.37, 60)}, "objects": [{"index": 0, "transform": {"euler": (i, 0, 0)}}]}
            for i in range(count)
        )
        memory = []
        cost = Cost(client)
        for frame in client.frames([{"shape": "box"}], size=32, outputs=["color", "depth"], views=views):
            if (frame.index + 1) % (count // 10) == 0:
                memory.append((resident_mb(os.getpid()), resident_mb(client.server.pid)))
        return cost.so_far(), memory

    print("Views of 32x32, colour and depth, each with its own camera and pose, from an iterator.")
    print(f"The shorter job's figures are the mean of {2 * args.repeats}.")
    measure(100)
    # The shorter job runs on both sides of the longer, so that a change in the machine's load reaches both.
    small = [measure(args.views // 10)[0] for _ in range(args.repeats)]
    large, memory = measure(args.views)
    small += [measure(args.views // 10)[0] for _ in range(args.repeats)]
    mean = [sum(column) / len(small) for column in zip(*small, strict=True)]
    print_costs("views", (args.views // 10, mean), (args.views, large))
    print("Resident MB after each tenth of the longer job:")
    for name, column in zip(("client", "server"), zip(*memory, strict=True), strict=True):
        print(f"{name:8}" + "".join(f"{megabytes:7.1f}" for megabytes in column))


def measure_command(client, args):
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "vase.obj")
        model.write_bytes(vase(0))
        command = [args.command, "render", model, "-o", Path(folder, "out.png"), "--server", client.address, "--json"]
        Path(folder, "token").write_text(client.token)
        command += ["--token-file", Path(folder, "token")]
        command += ["--size=32x32", "--ambient-occlusion=off", f"--turntable={args.views}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            # Each tenth's first line, since the command may have ended by its last.
            memory = [resident_mb(process.pid) for i, _ in enumerate(process.stdout) if i % (args.views // 10) == 0]
        if process.returncode != 0:
            raise SystemExit("the command failed")
    print(f"Resident MB of `offstage render --turntable {args.views}` at the start of each tenth:")
    print(f"{'command':8}" + "".join(f"{megabytes:7.1f}" for megabytes in memory))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=10_000, help="0 leaves that part out")
    parser.add_argument("--views", type=int, default=10_000, help="0 leaves that part out")
    parser.add_argument("--size", type=int, default=1024, help="of the picture of the objects")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--adapter", default="auto")
    parser.add_argument("--command", help="the offstage program, to measure its memory too")
    parser.add_argument("--picture", help="saves the picture of the objects")
    args = parser.parse_args()
    parts = [
        (measure_objects, args.objects),
        (measure_views, args.views),
        (measure_command, args.views and args.command),
    ]
    # A server for each, since memory that one part has freed would hide a leak in the next.
    for measure in [measure for measure, wanted in parts if wanted]:
        with offstage.Client.local(adapter=args.adapter) as client:
            print(f"\n{client.info().adapter.driver}, {os.cpu_count()} cores")
            measure(client, args)


if __name__ == "__main__":
    main()
