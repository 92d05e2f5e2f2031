"""Generates offstage.v1 from the repository's proto folder whenever the package is built, or this file is run.

With OFFSTAGE_PROGRAMS, a folder that tools/wheel makes, the wheel carries it and is for this platform alone.
"""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).resolve().parent
PROTO = HERE.parent.parent / "proto"

# What protoc's --python_out writes, less its demand for a protobuf runtime as new as itself. That would tie users to
# whichever protoc pip fetched for the build, in environments where other packages hold protobuf back.
MODULE = """\
# Generated from {file}.
from google.protobuf import descriptor_pool as _descriptor_pool
from google.protobuf.internal import builder as _builder
{imports}
DESCRIPTOR = _descriptor_pool.Default().AddSerializedFile({descriptor!r})
_builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())
_builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
"""


def module_name(proto_file: str) -> str:
    return proto_file.removesuffix(".proto") + "_pb2"


def write_if_changed(path: Path, content: bytes) -> None:
    """Another program may be importing it."""
    if path.exists() and path.read_bytes() == content:
        return
    partial = path.with_name(f"{path.name}.{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)


def generate() -> None:
    out = HERE / "src"
    files = sorted(path.relative_to(PROTO).as_posix() for path in PROTO.glob("offstage/v1/*.proto"))
    with tempfile.TemporaryDirectory() as folder:
        descriptors = Path(folder, "descriptors")
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I."]
        subprocess.run([*protoc, f"--pyi_out={folder}", f"-o{descriptors}", *files], cwd=PROTO, check=True)
        for file in FileDescriptorSet.FromString(descriptors.read_bytes()).file:
            imports = "".join(f"__import__({module_name(name).replace('/', '.')!r})\n" for name in file.dependency)
            text = MODULE.format(file=file.name, imports=imports, descriptor=file.SerializeToString())
            name = module_name(file.name)
            write_if_changed(out / f"{name}.py", text.encode())
            types = b"# mypy: disable-error-code=type-arg\n"  # For protoc's bare Mapping.
            write_if_changed(out / f"{name}.pyi", types + Path(folder, f"{name}.pyi").read_bytes())


class GenerateStubs(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not (HERE / "PKG-INFO").exists():  # A source distribution has them already.
            generate()
        if programs := os.environ.get("OFFSTAGE_PROGRAMS"):
            glibc = platform.libc_ver()[1].replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-manylinux_{glibc}_{platform.machine()}")
            build_data["force_include"][programs] = "offstage/programs"
            build_data["shared_scripts"][str(HERE / "scripts/offstage-server")] = "offstage-server"


if __name__ == "__main__":
    generate()
