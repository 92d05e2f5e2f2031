"""Renders a thumbnail of each model in a folder, and carries on past those that fail."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import offstage

MODELS = {
    *(".glb", ".gltf", ".obj", ".ply", ".stl", ".zip", ".fbx", ".dae", ".zae", ".3ds", ".off", ".3mf", ".amf"),
    *(".step", ".stp", ".usd", ".usda", ".usdc", ".usdz", ".urdf"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="searched with its subfolders")
    parser.add_argument("output", type=Path, help="gets chairs/a.glb.png for chairs/a.glb")
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--server", metavar="HOST:PORT", help="by default a private one")
    args = parser.parse_args()
    models = sorted(path for path in args.models.rglob("*") if path.suffix.lower() in MODELS)
    if not models:
        parser.error(f"there are no models in {args.models}")

    with offstage.Client(args.server) if args.server else offstage.Client.local() as client:

        def thumbnail(model: Path) -> bool:
            try:
                frame = client.render(model, size=args.size, environment={"ground_shadow": 0.6})
            except (offstage.AssetError, offstage.LimitExceededError) as error:
                print(f"{error.reason}: {error}", file=sys.stderr)
                return False
            frame.save(args.output / f"{model.relative_to(args.models)}.png")
            return True

        # While one model is drawn, the next are uploaded and imported.
        with ThreadPoolExecutor(4) as pool:
            done = sum(pool.map(thumbnail, models))

    print(f"{done} of {len(models)} thumbnails are in {args.output}")
    return 0 if done == len(models) else 1


if __name__ == "__main__":
    sys.exit(main())
