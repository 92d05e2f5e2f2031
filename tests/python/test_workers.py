"""A client in a simulator's loop and in a data loader's workers."""

import multiprocessing
import pickle
import subprocess
import sys
from pathlib import Path

import grpc
import offstage
import pytest
from samples import BOX, FRONT, SQUARE, SQUARE_OBJ, eventually, in_child


def box_seen(client, step=0):
    objects = [{"shape": "box", "transform": {"translation": (step / 16, 0, 0)}}]
    return client.render(objects, camera=FRONT, outputs="id", timeout=60).ids[0].box


def test_a_session_goes_on_after_a_refused_view(client):
    def move(x):
        return session.render(objects=[{"index": 0, "transform": {"translation": (x, 0, 0)}}])

    with client.session(f"# refusals\n{SQUARE_OBJ}".encode(), camera=FRONT, outputs="id") as session:
        before = client.info().counters.model_imports
        for step in range(3):
            for _ in range(2):
                with pytest.raises(offstage.InvalidJobError, match="translation"):
                    move(float("nan"))
            frame = move(step / 16)
            assert (frame.index, frame.view_index, frame.ids[0].box) == (step, step, (24 + step, 24, 16, 16))
        assert client.info().counters.model_imports == before
    eventually(lambda: client.info().counters.active_jobs == 0)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pickled_client_works_in_workers(client, method):
    assert box_seen(client) == SQUARE
    with multiprocessing.get_context(method).Pool(2) as pool:
        boxes = pool.starmap_async(box_seen, [(client, step) for step in range(6)]).get(120)
    assert boxes == [(24 + step, 24, 16, 16) for step in range(6)]
    pickle.loads(pickle.dumps(client)).close()
    assert box_seen(client) == SQUARE


def test_a_client_works_after_a_fork_and_closing_it_there_harms_no_one(client):
    def work():
        with client:
            return box_seen(client, 1), client.server.running

    assert box_seen(client) == SQUARE
    assert in_child(work) == ((25, 24, 16, 16), True)
    assert box_seen(client) == SQUARE


def test_a_session_and_a_stream_raise_after_a_fork_and_go_on_in_the_parent(client):
    options = {"size": 8, "outputs": "id"}
    with client.session(BOX, **options) as session, client.frames(BOX, turntable=3, **options) as stream:
        for action in (session.render, stream.__next__, client.info):
            error = in_child(action)
            assert isinstance(error, offstage.CancelledError) and "fork" in str(error)
        assert in_child(session.close) is None
        assert session.render().index == 0
        assert [frame.index for frame in stream] == [0, 1, 2]
    assert in_child(lambda: box_seen(client)) == SQUARE


def test_a_channel_of_ones_own_goes_to_no_other_process(client):
    with grpc.insecure_channel(client.address) as channel:
        own = offstage.Client(channel)
        assert "give Client an address" in str(in_child(own.info))
        with pytest.raises(TypeError, match="give it an address"):
            pickle.dumps(own)


def test_a_forked_child_does_not_keep_a_killed_programs_server_running():
    script = """import offstage, os, sys
server = offstage.LocalServer()
if os.fork() == 0:
    print(server.pid, flush=True)
    sys.stdin.read()
    os._exit(0)
os.kill(os.getpid(), 9)"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        status = Path(f"/proc/{int(program.stdout.readline())}/status")

        def ended():
            try:
                return "zombie" in status.read_text()
            except OSError:
                return True

        eventually(ended)
