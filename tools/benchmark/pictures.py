"""The saved pictures: whether they show the same thing, and a sheet of them side by side."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from benchmark.task import BenchmarkError

PANEL = 512  # Pixels across each renderer's column.
HEADING = 28
GREY = (200, 200, 200)


def outline(file: Path) -> NDArray[np.bool_]:
    """Where a colour picture has any alpha. An empty picture would be fast and prove nothing."""
    covered = np.asarray(Image.open(file).getchannel("A")) > 0
    if not covered.any():
        raise BenchmarkError(f"{file} is empty")
    return covered


def outline_match(folder: Path, reference: Path) -> float:
    """Pixels that both cover, as a share of those that either does: the median over the pictures."""
    pairs = ((outline(file), outline(reference / file.name)) for file in folder.glob("*-color.png"))
    return float(np.median([(ours & theirs).sum() / (ours | theirs).sum() for ours, theirs in pairs]))


def viewable(file: Path) -> Image.Image:
    picture = Image.open(file)
    if file.stem.endswith("color"):
        return Image.alpha_composite(Image.new("RGBA", picture.size, GREY), picture)
    values = np.asarray(picture).astype(np.int64)
    if file.stem.endswith("id"):
        return Image.fromarray((np.multiply.outer(values, (97, 57, 181)) % 256).astype(np.uint8))
    hit = values[values > 0]
    return Image.fromarray(np.where(values, np.interp(values, (hit.min(), hit.max()), (255, 60)), 0).astype(np.uint8))


def sheet(folders: list[Path]) -> Image.Image:
    """A column for each renderer's folder."""
    columns = [[viewable(file) for file in sorted(folder.glob("*.png"))] for folder in folders]
    most = max(map(len, columns))
    across = 1 if most <= 3 else 4
    width = PANEL // across
    height = width * columns[0][0].height // columns[0][0].width
    page = Image.new("RGB", ((PANEL + 8) * len(folders), HEADING + height * math.ceil(most / across)), "white")
    for number, (folder, pictures) in enumerate(zip(folders, columns, strict=True)):
        left = (PANEL + 8) * number
        ImageDraw.Draw(page).text((left + 4, 4), folder.name, "black", font_size=18)
        for place, picture in enumerate(pictures):
            row, column = divmod(place, across)
            page.paste(picture.resize((width, height)), (left + column * width, HEADING + row * height))
    return page
