"""The server's log and metrics."""

import datetime
import json
import os
import re
import shlex
import subprocess
import urllib.request
from pathlib import Path

import grpc
import offstage
import pytest
from offstage.v1.service_pb2 import RenderResponse
from samples import BOX, SQUARE_OBJ, eventually, png
from servers import PROGRAM, Relay, Server

HOSTILE = 'é "x" a=b\\\n{"level":"error"}\r\x1b[31m\x9b\u2028\u202e%s{}'


def headless():
    return {name: value for name, value in os.environ.items() if name != "XDG_RUNTIME_DIR"}


def events(server, message):
    return [entry for entry in map(json.loads, server.log().splitlines()) if entry["message"] == message]


def test_every_line_of_a_json_log_parses_and_a_job_can_be_followed():
    with Server("--log-format=json", "--inject-fault=out-of-memory:9", env=headless()) as server:
        with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
            render = channel.unary_stream(
                "/offstage.v1.RenderService/Render", offstage.RenderJob.SerializeToString, RenderResponse.FromString
            )
            job = {"objects": [{"shape": "BOX"}], "camera": {"width": 8, "height": 8}, "outputs": [{"kind": "ID"}]}
            call = render(offstage.RenderJob(**job, turntable=3), metadata=[("x-request-id", 'order "7"')])
            assert len(list(call)) == 4
            with pytest.raises(offstage.InvalidAssetError):
                offstage.Client(channel).render(HOSTILE, assets={HOSTILE: b"glTF"})
            with pytest.raises(offstage.OutOfMemoryError):
                offstage.Client(channel).render(BOX, size=9, outputs="id")

        [finished] = events(server, "job finished")
        assert finished["job"] == dict(call.initial_metadata())["offstage-job-id"]
        assert (finished["level"], finished["request"], finished["frames"]) == ("info", 'order "7"', 3)
        assert finished["seconds"] >= 0
        assert "127.0.0.1" in finished["peer"]
        time = datetime.datetime.strptime(finished["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
        assert abs(datetime.datetime.now(datetime.UTC) - time) < datetime.timedelta(minutes=10)

        started, failed = events(server, "job started"), events(server, "job failed")
        assert [entry["job"] for entry in started] == [finished["job"], *(entry["job"] for entry in failed)]
        assert len({entry["job"] for entry in started}) == 3
        assert started[1]["model"] == HOSTILE
        assert [(entry["level"], entry["reason"]) for entry in failed] == [
            ("info", "INVALID_ASSET"),
            ("error", "OUT_OF_MEMORY"),
        ]

        # gRPC's complaint about the port is an entry too.
        second = subprocess.run(
            [PROGRAM, "--log-format=json", "--quiet", f"--listen={server.address}"], capture_output=True, timeout=60
        )
        last = [json.loads(line) for line in second.stderr.splitlines()][-1]
        assert (second.returncode, last["level"], "in use" in last["error"]) == (1, "error", True)


def test_a_text_log_is_pairs_whatever_users_write_and_tries_share_a_request_id():
    with Server(env=headless()) as server, Relay([server], [("down", 30_000)]) as relay:
        with offstage.Client(relay.address) as client:
            assert len(list(client.frames(BOX, size=64, outputs="id", turntable=4))) == 4
            with pytest.raises(offstage.InvalidAssetError):
                client.render(HOSTILE, assets={HOSTILE: b"glTF"})
        lines = server.log().split("\n")[:-1]
    assert all(line.isprintable() for line in lines)
    entries = [dict(pair.split("=", 1) for pair in shlex.split(line)) for line in lines]
    assert all(list(entry)[:3] == ["time", "level", "message"] for entry in entries)
    first, resumed, bad = (entry for entry in entries if entry["message"] == "job started")
    assert first["request"] == resumed["request"] != bad["request"]
    assert (first["job"] != resumed["job"], resumed["first_frame"]) == (True, "1")
    assert bad["model"].startswith('é "x" a=b\\\\n{')


def test_a_client_that_is_cut_off_between_views_is_never_logged_as_finished():
    tries = 40  # gRPC reports the failed read and the cancellation in either order.
    with Server("--log-format=json", env=headless()) as server:
        for number in range(tries):
            with Relay([server]) as relay:
                client = offstage.Client(relay.address, retries=0)
                session = client.session(BOX, size=8, outputs="id")
            eventually(lambda n=number: len(events(server, "job failed") + events(server, "job finished")) > n)
            del session
            client.close()
        assert [entry["reason"] for entry in events(server, "job failed")] == ["CANCELLED"] * tries


# By Prometheus's own client library, which is Debian's package.
PARSE = """
import json, sys
from prometheus_client.parser import text_fd_to_metric_families
families = list(text_fd_to_metric_families(sys.stdin))
assert all(family.documentation and family.type != "unknown" for family in families)
print(json.dumps([[s.name, *s.labels.values(), s.value] for family in families for s in family.samples]))
"""


def scrape(address):
    """Samples by their name and labels' values."""
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{address}/metrics") as response:
        assert response.headers.get_content_type() == "text/plain"
        rows = json.loads(subprocess.check_output(["/usr/bin/python3", "-I", "-c", PARSE], input=response.read()))
    samples = {tuple(row[:-1]): row[-1] for row in rows}
    assert len(samples) == len(rows)
    return samples


def test_metrics_count_what_happened():
    model = SQUARE_OBJ.encode()
    arguments = ["--metrics-listen=127.0.0.1:0", "--job-memory=100", "--no-disk-cache"]
    with Server(*arguments) as server, offstage.Client(server.address) as client:
        address = server.announced("metrics")
        before = scrape(address)
        assert before["offstage_failures_total", "DEVICE_HUNG"] == before["offstage_jobs_total",] == 0

        list(client.frames(model, size=8, outputs="id", views=[{}] * 3))
        client.render(model, size=8, environment="sky", assets={"sky": png("white")})
        for _ in range(2):
            with pytest.raises(offstage.InvalidJobError):
                client.render(BOX, camera={"fov": 500})
        with client.session(model, size=8, outputs="id"):
            now = scrape(address)

        def resident():
            return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) << 10

        # The two readings are not taken at once, and a server that has just gone idle gives memory back.
        eventually(lambda: scrape(address)["process_resident_memory_bytes",] == pytest.approx(resident(), rel=0.05))
        assert resident() < 1 << 30, "with real descriptor heaps, Mesa 25's lavapipe holds about 6 GB"

    expected = {
        ("offstage_jobs_total",): 5,
        ("offstage_active_jobs",): 1,
        ("offstage_ready",): 1,
        ("offstage_frames_total",): 4,
        ("offstage_job_seconds_count",): 2,
        ("offstage_failures_total", "INVALID_JOB"): 2,
        ("offstage_uploads_total",): 2,
        ("offstage_uploaded_bytes_total",): len(model) + len(png("white")),
        ("offstage_imports_total", "model"): 1,
        ("offstage_memory_budget_bytes", "jobs"): 100 << 20,
        ("offstage_stage_seconds_count", "upload"): 2,
        ("offstage_stage_seconds_count", "import"): 3,
    }
    for stage in ["pose", "submit", "direct_queue", "compute_queue", "encode", "send"]:
        expected["offstage_stage_seconds_count", stage] = 4
        assert 0 < now["offstage_stage_seconds_sum", stage] < 600, stage
    assert {key: now[key] for key in expected} == expected
    assert sum(value for key, value in now.items() if key[0] == "offstage_failures_total") == 2
    assert now["offstage_cache_hits_total", "memory"] >= 2
    assert now["offstage_cache_misses_total", "memory"] >= 2
    assert now["offstage_memory_bytes", "jobs"] > 0 < now["offstage_memory_bytes", "gpu"]


def test_metrics_answer_and_show_the_queue_while_the_gpu_hangs():
    with Server("--metrics-listen=127.0.0.1:0", "--inject-fault=hang:9") as server:
        address = server.announced("metrics")
        with offstage.Client(server.address) as client, client.frames(BOX, size=9, outputs="id", turntable=20):
            eventually(lambda: scrape(address)["offstage_queue_depth", "frames"] == 1)
        taken = subprocess.run(
            [PROGRAM, "--listen=127.0.0.1:0", f"--metrics-listen={address}"], capture_output=True, text=True, timeout=60
        )
    assert (taken.returncode, taken.stdout, f"{address} for metrics" in taken.stderr) == (1, "", True)
