"""Renders views of objects scattered on a floor, with their boxes in COCO's format."""

import argparse
import json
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
    floor = {"shape": "plane", "size": 50, "label": "floor", "material": {"base_color": (0.3, 0.3, 0.3)}}
    categories = {label: number for number, label in enumerate(sorted({item["label"] for item in objects}), 1)}

    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    with offstage.Client(args.server) if args.server else offstage.Client.local() as client:
        for frame in client.frames(
            [*objects, floor],
            size=(width, height),
            camera={"intrinsics": (width, width, (width - 1) / 2, (height - 1) / 2), "target": (0, 0, 0)},
            look={"background": "#C8D2DC"},
            outputs=["color", "id.png"],
            views=random_views(objects, args.views, args.seed),
        ):
            name = f"images/{frame.view_name}.png"
            frame.save(args.output / name)
            frame.save(args.output / f"ids/{frame.view_name}.png", "id")
            images.append({"id": frame.index + 1, "file_name": name, "width": width, "height": height})
            for entry in frame.ids[: len(objects)]:
                if entry.box:
                    annotations.append(
                        {
                            "id": len(annotations) + 1,
                            "image_id": frame.index + 1,
                            "category_id": categories[entry.label],
                            "bbox": entry.box,
                            "area": entry.pixels,
                            "iscrowd": 0,
                            "instance_id": entry.id,  # Its value in the picture under ids/.
                        }
                    )

    coco = {
        "info": {"description": "Rendered by Offstage"},
        "images": images,
        "annotations": annotations,
        "categories": [{"id": number, "name": label} for label, number in categories.items()],
    }
    args.output.mkdir(parents=True, exist_ok=True)
    (args.output / "annotations.json").write_text(json.dumps(coco), encoding="utf-8")
    print(f"{len(images)} images and {len(annotations)} boxes are in {args.output}")


if __name__ == "__main__":
    main()
