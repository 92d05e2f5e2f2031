"""Textures worked out pixel by pixel, as PNG files. All but the dial repeat seamlessly."""

import math
import random
import struct
import zlib
from collections.abc import Callable, Sequence

from .vectors import Vec, cos, sin, smoothstep

Color = Sequence[float]  # Red, green and blue as a file stores them, from 0 to 255.


def rgb(code: str) -> Color:
    return tuple(bytes.fromhex(code.removeprefix("#")))


def mix(first: Color, second: Color, share: float) -> Color:
    return [a + (b - a) * share for a, b in zip(first, second, strict=True)]


def png(rows: list[list[Color]]) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 2, 0, 0, 0)
    lines = b"".join(b"\0" + bytes(round(value) for pixel in row for value in pixel) for row in rows)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(lines, 9)) + chunk(b"IEND", b"")


def paint(size: int, color: Callable[[float, float], Color]) -> bytes:
    return png([[color((x + 0.5) / size, (y + 0.5) / size) for x in range(size)] for y in range(size)])


def normal_map(size: int, height: Callable[[float, float], float]) -> bytes:
    """From heights in units of the tile's width."""

    def color(u: float, v: float) -> Color:
        step = 0.5 / size
        across, down = height(u + step, v) - height(u - step, v), height(u, v + step) - height(u, v - step)
        return [127.6 + 127.3 * value for value in Vec(-across, down, 2 * step).unit().values()]

    return paint(size, color)


def noise(columns: int, rows: int, seed: int) -> Callable[[float, float], float]:
    """Smooth values from 0 to 1, on a lattice that repeats with the tile."""
    chance = random.Random(seed).random
    lattice = [[chance() for _ in range(columns)] for _ in range(rows)]

    def value(u: float, v: float) -> float:
        x, y = math.floor(u * columns), math.floor(v * rows)
        s, t = smoothstep(0, 1, u * columns - x), smoothstep(0, 1, v * rows - y)
        above, below = (
            row[x % columns] * (1 - s) + row[(x + 1) % columns] * s
            for row in (lattice[y % rows], lattice[(y + 1) % rows])
        )
        return above * (1 - t) + below * t

    return value


def terrazzo(size: int = 512) -> bytes:
    chance = random.Random(11).random
    rows = [[rgb("#e6dfd3")] * size for _ in range(size)]
    stones = [rgb(code) for code in ("#cf7f5c", "#d9b48a", "#f7f3ec", "#7d9a93", "#bfb6a8", "#55595b", "#e3c9ae")]
    for count, radius in ((900, 1.5), (190, 4), (46, 10)):
        for _ in range(count):
            x, y, stone = int(chance() * size), int(chance() * size), stones[int(chance() * len(stones))]
            start = chance() * 360
            angles = [start + 72 * side + 40 * chance() for side in range(5)]
            edges = [(cos(angle), sin(angle), radius * (0.4 + 0.8 * chance())) for angle in angles]
            reach = range(-math.ceil(2.5 * radius), math.ceil(2.5 * radius) + 1)
            for dy in reach:
                row = rows[(y + dy) % size]
                for dx in reach:
                    inside = min(distance - dx * nx - dy * ny for nx, ny, distance in edges) + 0.5
                    if inside > 0:
                        row[(x + dx) % size] = mix(row[(x + dx) % size], stone, min(inside, 1))
    return png(rows)


def walnut() -> bytes:
    """The grain runs along u."""
    drift, fibres, tone = noise(2, 5, 1), noise(5, 128, 2), noise(1, 7, 3)
    dark, light = rgb("#4a2a17"), rgb("#9a6338")

    def color(u: float, v: float) -> Color:
        ring = (14 * v + 2.6 * drift(u, v)) % 1
        growth = smoothstep(0, 0.25, ring) * (1 - 0.6 * ring) * smoothstep(1, 0.9, ring)
        return mix(dark, light, round(40 * (0.36 * growth + 0.3 * fibres(u, v) + 0.34 * tone(u, v))) / 40)

    return paint(256, color)


def weave(u: float, v: float) -> float:
    """The height, from 0 to 1, of a plain weave with two threads each way."""
    warp = abs(sin(360 * u)) ** 0.6 * (0.62 + 0.38 * sin(360 * v) * math.copysign(1, sin(360 * u)))
    weft = abs(sin(360 * v)) ** 0.6 * (0.62 - 0.38 * sin(360 * u) * math.copysign(1, sin(360 * v)))
    return float(max(warp, weft))


def dial() -> bytes:
    """A round tuning scale that fills the tile."""
    face, ink, red = rgb("#f6e9cb"), rgb("#2b2622"), rgb("#d2452b")

    def color(u: float, v: float) -> Color:
        def within(distance: float) -> float:
            return smoothstep(0.006, -0.006, distance)

        radius, angle = 2 * math.hypot(u - 0.5, v - 0.5), math.degrees(math.atan2(u - 0.5, 0.5 - v))
        tick = round(angle / 7.5)
        major = tick % 4 == 0
        sideways = abs(sin(angle - 7.5 * tick)) * radius - (0.018 if major else 0.008)
        marks = within(max(sideways, radius - 0.88, (0.66 if major else 0.76) - radius)) if abs(tick) <= 20 else 0
        band = within(abs(radius - 0.55) - 0.025) * smoothstep(151, 149, abs(angle))
        return mix(mix(face, ink, marks), red, band)

    return paint(256, color)
