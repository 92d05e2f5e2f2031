"""Where Offstage's programs are, and the entry points that run them."""

import json
import os
import shutil
import signal
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit
from urllib.request import url2pathname

from offstage.errors import UnavailableError

_SERVER = "offstage-server"
_CARRIED = Path(__file__).with_name("programs") / "bin"  # In a platform wheel.


def _checkout_programs() -> str:
    """build/bin of the checkout that pip installed this package from, or nothing."""
    for distribution in metadata.distributions(name="offstage"):
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        if "dir_info" in origin:
            return str(Path(url2pathname(urlsplit(origin["url"]).path), "..", "..", "build", "bin").resolve())
    return ""


def find_server() -> str:
    program = (
        os.environ.get("OFFSTAGE_SERVER_PROGRAM")
        or shutil.which(_SERVER, path=_CARRIED)
        or shutil.which(_SERVER)
        or shutil.which(_SERVER, path=_checkout_programs())
    )
    if not program:
        raise UnavailableError(
            f"there is no {_SERVER} on PATH: install the wheel that tools/wheel builds, set OFFSTAGE_SERVER_PROGRAM to "
            f'build/bin/{_SERVER}, or use a running one with offstage.Client("HOST:PORT")'
        )
    return program


def run(name: str = "offstage") -> NoReturn:
    """Becomes the program of that name which lies beside the server."""
    try:
        program = shutil.which(name, path=Path(find_server()).resolve().parent)
    except UnavailableError as error:
        sys.exit(f"{name}: error: {error}")
    if not program or Path(program).resolve() == Path(sys.argv[0]).resolve():
        sys.exit(f"{name}: error: there is no such program beside {find_server()}")
    if sys.platform == "win32":
        sys.exit(subprocess.call([program, *sys.argv[1:]]))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
