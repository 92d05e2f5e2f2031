import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "python"))
from fixtures import client, headless, run  # noqa: F401


@pytest.fixture
def write_step(tmp_path):
    def write(name="a.step", unit="MM"):
        program = Path(os.environ["OFFSTAGE_SERVER_PROGRAM"]).with_name("write_step")
        subprocess.run([program, tmp_path / name, unit], check=True, capture_output=True)
        return tmp_path / name

    return write
