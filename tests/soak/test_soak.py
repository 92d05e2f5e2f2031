"""A short soak, and that the soak's checks can fail."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import offstage
import pytest
from soak import leaks, models, run, usage, workload

LIBRARY = Path(__file__).resolve().parents[2] / "tools/lib"
SANITIZED = ["--sanitized"] if "ASAN_OPTIONS" in os.environ else []


def soak(tmp_path, *arguments):
    command = [sys.executable, "-m", "soak", "--log", tmp_path / "log", *SANITIZED, *arguments]
    environment = {**os.environ, "PYTHONPATH": f"{LIBRARY}:{os.environ['PYTHONPATH']}"}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_short_soak_passes(tmp_path):
    result = soak(tmp_path, "--models=8", "--frames=240", "--", "--checked")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "good: 80 jobs, 240 frames" in result.stdout
    assert "bad: 8 jobs, 0 frames" in result.stdout
    assert "growth in a round of 18 jobs" in result.stdout


@pytest.mark.skipif(bool(SANITIZED), reason="the sanitizer holds on to what is freed")
def test_a_server_that_keeps_every_model_fails_it(tmp_path):
    # From outside, a cache that never fills is a leak.
    result = soak(tmp_path, "--models=1", "--frames=20", "--", "--cache-size=1024")
    assert result.returncode == 1
    assert "a leak: memory_mib grows" in result.stdout


def test_a_server_that_refuses_good_jobs_fails_it(tmp_path):
    result = soak(tmp_path, "--models=1", "--frames=20", "--", "--max-jobs=4")
    assert result.returncode == 1
    assert "(good): " in result.stdout


def test_wrong_outcomes_are_problems():
    *alone, other = [(models.png(np.full((2, 2, 4), level, np.uint8)),) for level in (0, 1, 2, 9)]
    job = workload.good_job(0, 3)
    good, late = workload.Turn("good", job), workload.Turn("cancelled", job, timeout=1)
    bad = workload.Turn("bad", workload.bad_job(0))
    deadline = offstage.DeadlineExceededError()
    assert run.judge(good, alone, None, alone) == ""
    spoilt = [alone[0], other, alone[2]]
    assert run.judge(good, spoilt, None, alone) == "frame 1 differs from the solo render in 4 pixels, by up to 8"
    assert run.judge(good, alone[:2], None, alone) == "2 frames came, not 3"
    assert "DeadlineExceeded" in run.judge(good, alone[:2], deadline, alone)
    assert run.judge(late, alone[:2], deadline, alone) == ""
    assert "differ" in run.judge(late, [other], deadline, alone)
    assert run.judge(bad, [], offstage.InvalidAssetError(), []) == ""
    assert "expected INVALID_ASSET" in run.judge(bad, [], offstage.OffstageError(), [])
    assert "expected INVALID_ASSET" in run.judge(bad, [other], None, [])


@pytest.mark.parametrize(("leak_per_frame", "complaints"), [(0, 0), (256, 1)])
def test_a_leak_is_told_from_a_warm_up(leak_per_frame, complaints):
    def sample(progress):
        leaked = leak_per_frame * 150_000 * progress / usage.MIB
        return usage.Usage(progress, 300 * min(1, progress * 5) + leaked, 50, 40)

    assert len(usage.growth([sample(step / 100) for step in range(101)])) == complaints


@pytest.mark.parametrize("leaking", [None, "memory_mib", "descriptors", "threads"])
def test_a_leak_in_every_round_is_told_from_a_few_large_steps(leaking):
    def sample(index):
        held = dict.fromkeys(leaks.ALLOWED_PER_ROUND, 100 + 20 * (index // 4))
        return usage.Usage(0, **{what: value + 2 * index * (what == leaking) for what, value in held.items()})

    complaints = leaks.complaints([sample(index) for index in range(leaks.ROUNDS)])
    assert [complaint.split()[2] for complaint in complaints] == ([leaking] if leaking else [])


def test_memory_includes_child_processes():
    before = usage.measure(os.getpid(), 0)
    hold = "held = b'x' * (64 << 20); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        during = usage.measure(os.getpid(), 0)
        child.communicate(b"\n")
    assert during.memory_mib - before.memory_mib >= 64
