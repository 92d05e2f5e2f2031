"""Two servers behind a real HAProxy, with the configuration that is shipped."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import offstage
import pytest
from soak import models

ROOT = Path(__file__).resolve().parents[2]
HAPROXY = shutil.which("haproxy") or "/usr/sbin/haproxy"
FRAMES, SIZE = 200, 32


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Cluster:
    def __init__(self, stack, folder, cache):
        self.token = secrets.token_hex(16)
        self.token_file = folder / "token"
        self.token_file.write_text(self.token)
        arguments = [f"--cache-dir={cache}", "--drain-timeout=600", f"--token-file={self.token_file}"]
        self.servers = [
            stack.enter_context(offstage.Client.local(adapter="software", arguments=arguments)) for _ in range(2)
        ]
        self.log = folder / "haproxy.log"
        with socket.create_server(("127.0.0.1", 0)) as listener, self.log.open("w") as log:
            self.address = f"127.0.0.1:{listener.getsockname()[1]}"
            environment = {f"OFFSTAGE_SERVER_{n}": server.address for n, server in enumerate(self.servers, 1)}
            environment["OFFSTAGE_LISTEN"] = f"fd@{listener.fileno()}"
            command = [HAPROXY, "-f", ROOT / "deploy/haproxy.cfg"]
            proxy = subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()], stdout=log, stderr=log)
        stack.enter_context(proxy)
        stack.callback(proxy.kill)
        stack.callback(lambda: print(self.log.read_text()))

    def client(self, **options):
        return offstage.Client(self.address, token=self.token, **options)

    def busy_and_idle(self):
        busy, idle = sorted(self.servers, key=lambda server: -server.info().counters.active_jobs)
        assert [server.info().counters.active_jobs for server in (busy, idle)] == [1, 0]
        return busy, idle


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def cluster(tmp_path, cache):
    with contextlib.ExitStack() as stack:
        yield Cluster(stack, tmp_path, cache)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "pebble.glb"
    path.write_bytes(models.glb(*models.pebble(1, 8), models.pattern(1, 64)))
    return path


@pytest.fixture(scope="module")
def turntable(model, cache):
    """The frames that a server gives when nothing goes wrong."""
    with offstage.Client.local(adapter="software", arguments=[f"--cache-dir={cache}"]) as client:
        pictures = [frame.png for frame in client.frames(model, size=SIZE, turntable=FRAMES)]
    assert len(set(pictures)) == FRAMES
    return pictures


def assert_it_took_over(survivor):
    counters = survivor.info().counters
    assert counters.uploads == 1
    assert 0 < counters.frames <= FRAMES - 10


def test_the_python_client_gets_every_frame_once_when_its_server_is_killed(cluster, model, turntable):
    frames = []
    with cluster.client() as client:
        for frame in client.frames(model, size=SIZE, turntable=FRAMES):
            frames.append(frame)
            if len(frames) == 10:
                victim, survivor = cluster.busy_and_idle()
                os.kill(victim.server.pid, signal.SIGKILL)
    assert [frame.index for frame in frames] == list(range(FRAMES))
    assert [frame.png for frame in frames] == turntable
    assert_it_took_over(survivor)


def test_the_command_gets_every_frame_once_when_its_server_is_killed(cluster, model, turntable, tmp_path):
    command = [os.environ["OFFSTAGE_PROGRAM"], "render", model, "-o", tmp_path / "out/frame.png", "--json"]
    command += [f"--server={cluster.address}", f"--size={SIZE}x{SIZE}", f"--turntable={FRAMES}"]
    command += [f"--token-file={cluster.token_file}"]
    indices = []
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout:
            indices.append(json.loads(line)["index"])
            if len(indices) == 10:
                victim, survivor = cluster.busy_and_idle()
                os.kill(victim.server.pid, signal.SIGKILL)
    assert process.returncode == 0
    assert indices == list(range(FRAMES))
    assert [file.read_bytes() for file in sorted((tmp_path / "out").glob("*.png"))] == turntable
    assert_it_took_over(survivor)


def test_ranges_of_one_batch_go_to_both_servers(cluster, model, turntable, tmp_path):
    half = FRAMES // 2
    options = ["-o", tmp_path / "out/frame.png", f"--size={SIZE}x{SIZE}", f"--turntable={FRAMES}"]
    options += ["--server", cluster.address, "--token-file", cluster.token_file]
    command = [os.environ["OFFSTAGE_PROGRAM"], "render", model, *options]
    halves = [subprocess.Popen([*command, "--frames", frames]) for frames in (f"0-{half - 1}", f"{half}-")]
    assert [each.wait() for each in halves] == [0, 0]
    assert [server.info().counters.frames for server in cluster.servers] == [half, half]
    files = sorted(tmp_path.glob("out/*.png"))
    assert [file.read_bytes() for file in files] == turntable


@pytest.mark.parametrize("other", ["info", "inspect"])
def test_other_calls_do_not_take_a_renders_turn(cluster, model, other):
    with cluster.client(retries=0) as client:
        for _ in range(4):
            client.info() if other == "info" else client.inspect(model)
            client.render(model, size=SIZE)
    assert [server.info().counters.frames for server in cluster.servers] == [2, 2]


def test_quick_calls_are_not_cut_short(cluster, model):
    """They can be over before the client has closed its side."""
    with cluster.client(retries=0) as client:
        for _ in range(200):
            assert client.inspect(model)["triangles"] > 0
            assert client.render(model, size=8).png


def test_a_refusal_comes_through_in_the_servers_own_words(cluster, model):
    with offstage.Client(cluster.address, retries=0) as stranger:
        for _ in range(10):
            with pytest.raises(offstage.UnauthenticatedError, match="needs a token"):
                stranger.render(model, size=SIZE)


def test_a_draining_server_keeps_its_job_and_gets_no_more(cluster, model):
    with cluster.client(retries=0) as client, client.session(model, size=SIZE) as running:
        picture = running.render().png
        draining, other = cluster.busy_and_idle()
        os.kill(draining.server.pid, signal.SIGTERM)
        name = ["first", "second"][cluster.servers.index(draining)]
        eventually(lambda: f"servers/{name} is DOWN" in cluster.log.read_text())
        assert 'info: "not serving"' in cluster.log.read_text()
        assert running.render().png == picture
        assert [client.render(model, size=SIZE).png for _ in range(4)] == [picture] * 4
        assert other.info().counters.frames == 4

        os.kill(other.server.pid, signal.SIGKILL)
        eventually(lambda: "has no server available" in cluster.log.read_text())
        with pytest.raises(offstage.UnavailableError):
            client.render(model, size=SIZE)
        with pytest.raises(offstage.UnavailableError, match="no server behind the proxy is ready"):
            client.info()


def test_a_200_mb_model_renders_through_round_robin(cluster, tmp_path):
    quadrants = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    square = np.array([(2 * u - 1, 1 - 2 * v, 0) for u, v in corners]), corners, np.array([(0, 2, 1), (0, 3, 2)])
    texture = models.png(quadrants.repeat(4096, 0).repeat(4096, 1))
    path = tmp_path / "large.glb"
    unlit = "KHR_materials_unlit"
    size = path.write_bytes(models.glb(*square, texture, {"extensions": {unlit: {}}}, extensionsUsed=[unlit]))
    assert size > 200_000_000

    camera = {"width": 32, "height": 32, "eye": (0, 0, 5), "target": (0, 0, 0), "ortho_height": 2}
    with cluster.client(retries=0) as client:
        for _ in range(3):
            color = client.render(path, camera=camera, look={"tonemap": "none"}).color
            assert color[8::16, 8::16, :3].tolist() == quadrants.tolist()
    path.unlink()
    counters = [server.info().counters for server in cluster.servers]
    assert sorted(each.frames for each in counters) == [1, 2]
    assert [each.uploaded_bytes for each in counters] == [size, size]
