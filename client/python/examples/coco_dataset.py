"""Renders views of objects scattered on a floor, with their boxes and masks in COCO's format."""

import argparse
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import offstage

SIZE = 0.3  # Of each shape, in metres.


def random_views(objects: list[dict[str, Any]], count: int, seed: int) -> Iterator[dict[str, Any]]:
    """Each moves the camera and the light, and deals the objects onto a grid, where they do not overlap."""
    rng = random.Random(seed)
    side = math.ceil(math.sqrt(len(objects))) + 1
    cells = [((x - (side - 1) / 2) * 0.5, (z - (side - 1) / 2) * 0.5) for x in range(side) for z in range(side)]
    for index in range(count):
        changes = []
        for number, (x, z) in enumerate(rng.sample(cells, len(objects))):
            height = SIZE / 2 if "shape" in objects[number] else 0
            transform = {"translation": (x, height, z), "euler": (0, rng.uniform(0, 360), 0)}
            changes.append({"index": number, "transform": transform})
        yield {
            "name": f"{index:06}",
            "camera": {"orbit": (rng.uniform(0, 360), rng.uniform(35, 75), rng.uniform(0.5, 0.8) * side)},
            "environment": {"rotation": rng.uniform(0, 360)},
            "objects": changes,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("models", type=Path, nargs="*", help="more objects, up to 0.4 m wide and standing on y = 0")
    parser.add_argument("--views", type=int, default=200)
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--server", metavar="HOST:PORT", help="by default a private one")
    args = parser.parse_args()
    width, height = args.size

    colors = {"box": (0.8, 0.2, 0.1), "sphere": (0.1, 0.3, 0.8), "cylinder": (0.9, 0.7, 0.1)}
    objects: list[dict[str, Any]] = [
        {"shape": shape, "size": SIZE, "label": shape, "material": {"base_color": color}}
        for shape, color in colors.items()
        for _ in range(2)
    ]
    objects += [{"model": model, "label": model.stem} for model in args.models]
    floor = {"shape": "plane", "size": 50, "material": {"base_color": (0.3, 0.3, 0.3)}}
    with offstage.Client(args.server) if args.server else offstage.Client.local() as client:
        count = client.write_dataset(
            [*objects, floor],  # It has no label, so it is not annotated.
            args.output,
            "coco",
            size=(width, height),
            camera={"intrinsics": (width, width, (width - 1) / 2, (height - 1) / 2), "target": (0, 0, 0)},
            look={"background": "#C8D2DC"},
            outputs=["color", "id.png"],
            views=random_views(objects, args.views, args.seed),
        )
    print(f"{count} images and their annotations are in {args.output}")


if __name__ == "__main__":
    main()
