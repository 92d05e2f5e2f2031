"""Both clients, the C++ one by way of the command, when connections, servers and devices fail."""

import contextlib
import itertools
import json
import logging
import re
import socket
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import offstage
import pytest
from samples import BOX, ROOT, eventually, write
from servers import Relay, Server, command

CORNER = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
FRAME_BYTES = 32 * 32 * 4
TURNTABLE = {"camera": {"width": 32, "height": 32}, "outputs": [{"kind": "DEPTH"}], "turntable": 24}


@pytest.fixture(scope="module")
def servers():
    faults = ["--inject-fault=device-lost:31", "--inject-fault=hang:33", "--gpu-timeout=3"]
    with Server(*faults) as first, Server("--max-jobs=1") as second:
        yield first, second


def counters(server):
    with offstage.Client(server.address) as client:
        return client.info().counters


@contextlib.contextmanager
def kept_busy(server):
    """A session that takes a place until the event that this gives is set. An idle one would take none."""
    done = threading.Event()

    def work(session):
        with session:
            while not done.wait(0.02):
                session.render()

    with offstage.Client(server.address) as other, ThreadPoolExecutor(1) as pool:
        working = pool.submit(work, other.session(BOX, size=8, outputs="id"))
        try:
            yield done
        finally:
            done.set()
        working.result()


@pytest.fixture
def model(tmp_path):
    """One that no server has seen, and that takes three chunks."""
    return write(tmp_path / "corner.obj", f"# {uuid.uuid4()}\n" * 60_000 + CORNER)


def depths(frames):
    return [(frame.index, frame.data("depth", "npy")) for frame in frames]


@pytest.fixture(params=["python", "command"])
def render(request, model, tmp_path, caplog):
    """Gives (index, depth file) for each frame as it was delivered. `notes` are what the client said of retries."""
    caplog.set_level(logging.INFO, "offstage.retry")

    def by_python(address, retries=12, **job):
        caplog.clear()
        try:
            with offstage.Client(address, retries=retries) as client:
                return depths(client.frames(model, **{**TURNTABLE, **job}))
        finally:
            by_python.notes = caplog.messages

    def by_command(address, retries=12, **job):
        file = write(tmp_path / "job.json", json.dumps({"objects": [{"model": model.name}], **TURNTABLE, **job}))
        out = tmp_path / uuid.uuid4().hex
        ran = command("render", file, "-o", out / "{frame}.png", "--json", "--server", address, "--retries", retries)
        by_command.notes = [line for line in ran.stderr.splitlines() if "retrying" in line]
        if ran.returncode != 0:
            assert ran.returncode == 1, ran.stderr
            raise offstage.OffstageError(ran.stderr)
        lines = [json.loads(line) for line in ran.stdout.splitlines()]
        indices = [line.get("index", 0) for line in lines if line["type"] == "frame"]
        return [(index, (out / f"{index:06}.depth.npy").read_bytes()) for index in indices]

    return by_python if request.param == "python" else by_command


def test_a_batch_survives_cuts_in_uploads_and_frames_and_every_frame_comes_once(servers, client, model, render):
    expected = depths(client.frames(model, **TURNTABLE))
    assert len({data for _, data in expected}) > 10
    before = [counters(server).uploads for server in servers]
    # More cuts than the three strikes, since each frame starts the count again.
    faults = [("up", 1_500_000), *[("down", 5 * FRAME_BYTES)] * 4]
    with Relay([servers[0], servers[1]], faults) as relay:
        assert render(relay.address) == expected
        assert relay.connections == 6
    assert [counters(server).uploads for server in servers] == [count + 1 for count in before]


def test_chosen_frames_resume_too_and_a_frame_cut_between_its_parts_is_asked_for_again(servers, client, model, render):
    ranges = [{"first": 2, "count": 3}, {"first": 7, "count": 0}, {"first": 9, "count": 2}, {"first": 21}]
    with Relay(servers[:1], [("down", 4 * FRAME_BYTES)] * 2) as relay:
        frames = render(relay.address, frames=ranges)
    assert [index for index, _ in frames] == [2, 3, 4, 9, 10, 21, 22, 23]
    assert frames == depths(client.frames(model, **TURNTABLE, frames=ranges))

    large = {"camera": {"width": 1200, "height": 1000}, "turntable": 2}
    with Relay(servers[:1], [("down", 4_500_000)]) as relay:
        afar = relay.address.replace("127.0.0.1", "[::ffff:127.0.0.1]")  # So spelled, it is offered no shared memory.
        assert render(afar, **large) == depths(client.frames(model, **{**TURNTABLE, **large}))
        assert relay.connections == 2


def test_a_full_server_is_tried_again_with_growing_pauses_up_to_the_cap(servers, render):
    full = servers[1]
    with kept_busy(full) as done:
        before = counters(full).refused_jobs
        with pytest.raises(offstage.OffstageError, match=r"server is full.*gave up after 5 tries"):
            render(full.address, retries=4)
        assert counters(full).refused_jobs == before + 5
        pauses = [float(re.search(r"retrying in (\S+) s", note)[1]) for note in render.notes]
        assert [most / 2 <= pause <= most for pause, most in zip(pauses, [0.1, 0.2, 0.4, 0.8], strict=True)] == [
            True
        ] * 4

        def make_room():
            eventually(lambda: counters(full).refused_jobs >= before + 7)
            done.set()

        threading.Thread(target=make_room).start()
        assert len(render(full.address)) == 24


def test_an_idle_session_gives_up_its_place_and_still_works(servers, render):
    with offstage.Client(servers[1].address) as other, other.session(BOX, size=8, outputs="id") as session:
        first = session.render()
        assert len(render(servers[1].address, retries=100, turntable=2)) == 2
        assert session.render().files == first.files


def test_a_bad_job_is_sent_once_and_one_that_loses_the_device_three_times(servers, render):
    def calls(words, **job):
        before = counters(servers[0]).failed_jobs
        with pytest.raises(offstage.OffstageError, match=words):
            render(servers[0].address, turntable=0, **job)
        return counters(servers[0]).failed_jobs - before

    assert calls("fov", camera={"fov": 500}) == 1
    assert calls("gave up after 3 tries", camera={"width": 31, "height": 8}) == 3
    assert calls("hung the GPU", camera={"width": 33, "height": 8}) == 1
    assert render.notes == []


def test_an_address_that_never_answered_is_not_retried_at_length(render):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(offstage.OffstageError, match=f"cannot reach the server at {address}.*refused"):
            render(address)
    assert render.notes == []


def test_a_job_leaves_a_server_that_is_stopping(servers, render):
    with Server() as stopping, offstage.Client(stopping.address) as other, other.session(BOX, size=8, outputs="id"):
        stopping.process.terminate()
        eventually(lambda: "stopping" in stopping.log())
        with Relay([stopping, servers[0]]) as relay:
            assert len(render(relay.address)) == 24
        assert stopping.process.poll() is None
    assert len(render.notes) == 1
    assert "the server is stopping" in render.notes[0]


def orbits():
    return ({"name": str(number), "camera": {"orbit": (7 * number, 60)}} for number in itertools.count())


@pytest.mark.parametrize("options", [{"frames": range(40)}, {"turntable": 3, "frames": [1, range(20, 50), 100]}])
def test_views_from_an_endless_iterator_resume(servers, client, options):
    def frames_of(client):
        frames = client.frames(BOX, size=32, outputs="depth", views=orbits(), **options)
        return [(f.index, f.view_index, f.view_name, f.step, f.data("depth", "npy")) for f in frames]

    with Relay(servers[:1], [("down", 9 * FRAME_BYTES)] * 3) as relay, offstage.Client(relay.address) as far:
        assert frames_of(far) == frames_of(client)
        assert relay.connections == 4


def test_a_session_outlives_its_server(client, model):
    views = list(itertools.islice(orbits(), 4))
    options = {"size": 32, "outputs": "depth"}
    with Server() as first, offstage.Client(first.address) as far, far.session(model, **options) as session:
        frames = [session.render(view) for view in views[:2]]
        first.kill()
        with Server(listen=first.address):
            frames += [session.render(view) for view in views[2:]]
            assert far.info().counters.frames == 2
            with pytest.raises(offstage.InvalidJobError, match=r"views\[2\].*fov.*after 2 earlier ones"):
                session.render(camera={"fov": 500})
    assert depths(frames) == depths(client.frames(model, views=views, **options))


def test_keepalive_notices_a_server_that_falls_silent(servers, client):
    with (
        Relay(servers[:1], [("silence", 5 * FRAME_BYTES)]) as relay,
        offstage.Client(relay.address, keepalive=1) as far,
    ):
        assert depths(far.frames(BOX, timeout=30, **TURNTABLE)) == depths(client.frames(BOX, **TURNTABLE))
        assert relay.connections == 2


def test_a_timeout_or_closing_ends_the_retries(servers):
    with offstage.Client(servers[1].address, retries=1000) as far, kept_busy(servers[1]):
        with pytest.raises(offstage.DeadlineExceededError):
            far.render(BOX, timeout=0.5)
        with offstage.Client(servers[1].address, retries=0) as impatient, pytest.raises(offstage.QueueFullError):
            impatient.render(BOX)
        waiting = offstage.Client(servers[1].address, retries=1000)
        threading.Timer(0.3, waiting.close).start()
        with pytest.raises(offstage.CancelledError, match="closed"):
            waiting.render(BOX)


def test_a_batch_gets_through_a_server_with_room_for_one_job(tmp_path):
    models = [tmp_path / f"{number}.json" for number in range(6)]
    for model in models:
        model.write_text('{"objects": [{"shape": "BOX"}], "turntable": 16, "outputs": [{"kind": "DEPTH"}]}')
    with Server("--max-jobs=1") as server:
        options = ["--server", server.address, "--retries", 3, "--size", "256x256"]
        result = command("render", *models, "-o", f"{tmp_path}/out/", *options)
    assert result.returncode == 0, result.stderr
    assert len(list(tmp_path.glob("out/*.npy"))) == 6 * 16


def test_every_reason_has_a_class_of_its_own():
    reasons = re.findall(r'return "([A-Z_]+)"', (ROOT / "common/error.cpp").read_text())
    assert len(reasons) >= 20
    for reason in reasons:
        kind = type(offstage.errors.error_for(reason, ""))
        assert kind.__name__ == reason.title().replace("_", "") + "Error"
        assert getattr(offstage, kind.__name__) is kind
    assert offstage.errors.error_for("OF_A_LATER_RELEASE", "").reason == "OF_A_LATER_RELEASE"
