"""Installs conda-forge's OpenUSD, which Debian lacks, into the folder given."""

import asyncio
import shutil
import sys
from pathlib import Path

import rattler  # type: ignore[import-not-found]

# What the libraries for reading link and include. The rest is a gigabyte, for usdview.
_NEEDED = {"libgcc", "libpython", "libstdcxx", "openusd", "python", "tbb", "tbb-devel"}


async def install(folder: str) -> None:
    records = await rattler.solve(
        ["conda-forge"], ["openusd 25.11.*", "python 3.11.*"], virtual_packages=rattler.VirtualPackage.detect()
    )
    wanted = [record for record in records if record.name.normalized in _NEEDED]
    await rattler.install(wanted, "prefix", cache_dir="packages", show_progress=False)
    for licences in Path("packages").glob("*/info/licenses"):
        shutil.copytree(licences, Path("prefix/licences", licences.parts[1]))
    shutil.move("prefix", folder)


asyncio.run(install(sys.argv[1]))
