"""A real server whose decoder crashes or hangs when a model's name says so."""

import contextlib
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import offstage
import pytest
from samples import ADAPTER, BOX, FRONT, eventually


@pytest.fixture
def unruly(tmp_path):
    built = Path(os.environ["OFFSTAGE_SERVER_PROGRAM"])
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib").symlink_to(built.parent.parent / "lib")
    (tmp_path / "bin" / "offstage-decoder").symlink_to(built.with_name("unruly_decoder"))
    program = shutil.copy(built, tmp_path / "bin")
    with offstage.Client.local(adapter=ADAPTER, program=program) as client:
        yield client


def living():
    """The parent of every process that has not ended."""
    parents = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, parent = file.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(file.parent.name)] = int(parent)
    return parents


def decoders(client):
    parents = living()
    return {process for process, parent in parents.items() if parents.get(parent) == client.server.pid}


def render(client, name):
    return client.render([{"model": name}], assets={name: name.encode()}, size=8, timeout=120)


def draws(client):
    return client.render(BOX, camera=FRONT, outputs=["depth"]).depth[32, 32] > 0


def test_a_crash_or_a_hang_harms_no_other_job_and_cancelling_kills_the_decoder(unruly):
    with ThreadPoolExecutor() as pool, offstage.Client(unruly.address) as other:
        hung = pool.submit(render, other, "hang")
        eventually(lambda: decoders(unruly))
        with pytest.raises(offstage.InvalidAssetError, match="its decoder crashed"):
            render(unruly, "crash")
        assert draws(unruly)
        assert not hung.done() and len(decoders(unruly)) == 1
    assert hung.exception()
    eventually(lambda: not decoders(unruly))
    assert draws(unruly)


def test_a_decoder_ends_with_a_killed_server(unruly):
    with ThreadPoolExecutor() as pool, offstage.Client(unruly.address) as other:
        pool.submit(render, other, "hang")
        eventually(lambda: decoders(unruly))
        [decoder] = decoders(unruly)
        os.kill(unruly.server.pid, signal.SIGKILL)
        eventually(lambda: decoder not in living())
