"""What every suite that renders from Python shares."""

import os

import offstage
import pytest
from samples import ADAPTER
from servers import command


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


@pytest.fixture
def run(client, tmp_path, tmp_path_factory):
    """The command, in the test's folder and through the shared server. It must end with `status`."""
    token = tmp_path_factory.mktemp("secret") / "token"
    token.write_text(client.token)

    def run(name, *arguments, status=0, **options):
        server = [] if name == "compare" else ["--server", client.address, "--token-file", token]
        ran = command(name, *server, *arguments, cwd=tmp_path, **options)
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran

    return run
