"""The examples of docs/robots.md."""

import re
import subprocess
import sys

import pytest
from samples import ROOT

SCRIPTS = re.findall("```python\n(.*?)```", (ROOT / "docs/robots.md").read_text(), re.DOTALL)
CHECKS = [
    "assert frame.index == 9 and 0.02 < (frame.depth > 0).mean() < 0.5",
    "assert len({view.tobytes() for view in batch.depth}) == 100",
    "assert frame.color[..., 3].mean() > 20 and np.ptp(frame.color[frame.color[..., 3] == 255, 0]) > 5",
]


@pytest.mark.parametrize(("script", "check"), list(zip(SCRIPTS, CHECKS, strict=True)), ids=["session", "batch", "mesh"])
def test_it_draws(script, check):
    subprocess.run([sys.executable, "-c", script + check], cwd=ROOT, check=True)
