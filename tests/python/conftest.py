import os

import offstage
import pytest
from samples import ADAPTER


@pytest.fixture(scope="session", autouse=True)
def headless(tmp_path_factory):
    """No server here has a display, or touches the user's cache."""
    os.environ.pop("DISPLAY", None)
    os.environ.pop("WAYLAND_DISPLAY", None)
    cache = os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache"))
    os.environ.setdefault("MESA_SHADER_CACHE_DIR", cache)
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def client(headless):
    with offstage.Client.local(adapter=ADAPTER, arguments=["--checked"]) as client:
        yield client
