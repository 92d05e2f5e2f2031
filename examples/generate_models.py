#!/usr/bin/env python3
"""Writes the example models: showroom.glb, gallery/ and uploads/. It needs only Python's standard library."""

import argparse
from pathlib import Path

from modelling import gallery, shop, showroom, sprout

MODELS = {
    "showroom.glb": showroom.build,
    "gallery/glass.glb": gallery.glass,
    "gallery/finishes.glb": gallery.finishes,
    "gallery/lights.glb": gallery.lights,
    "gallery/sprout.glb": sprout.build,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent, help="default: this one")
    folder = parser.parse_args().folder
    files = {name: build().to_bytes() for name, build in MODELS.items()}
    files |= {f"uploads/{name}": data for name, data in shop.uploads().items()}
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        print(f"{path}: {path.write_bytes(data)} bytes")


if __name__ == "__main__":
    main()
