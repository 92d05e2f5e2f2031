"""Triangle meshes with smooth normals and rounded edges."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from .vectors import Vec, X, Y, around, cos, curve, sin


@dataclass(frozen=True, slots=True)
class Vertex:
    position: Vec
    normal: Vec
    uv: tuple[float, float]


@dataclass
class Mesh:
    vertices: list[Vertex] = field(default_factory=list)
    triangles: list[tuple[int, int, int]] = field(default_factory=list)

    def __add__(self, other: Mesh) -> Mesh:
        shift = len(self.vertices)
        shifted = [(a + shift, b + shift, c + shift) for a, b, c in other.triangles]
        return Mesh(self.vertices + other.vertices, self.triangles + shifted)

    def moved(self, offset: Vec) -> Mesh:
        return Mesh([replace(v, position=v.position + offset) for v in self.vertices], self.triangles)

    def turned(self, axis: Vec, degrees: float) -> Mesh:
        vertices = [
            Vertex(v.position.turned(axis, degrees), v.normal.turned(axis, degrees), v.uv) for v in self.vertices
        ]
        return Mesh(vertices, self.triangles)

    def facing_front(self) -> Mesh:
        """Its top turned towards +Z."""
        return self.turned(X, 90)

    def mapped(self, tile: float) -> Mesh:
        """Textured by projection along whichever axis each triangle faces most, with a tile centred on the origin."""
        places: dict[tuple[int, int], int] = {}
        mesh = Mesh()
        for triangle in self.triangles:
            facing = sum((self.vertices[i].normal for i in triangle), Vec())
            # The factors settle ties, which rounding would otherwise decide.
            sizes = [abs(facing.x) * 0.99, abs(facing.y) * 1.01, abs(facing.z)]
            axis = sizes.index(max(sizes))
            for index in triangle:
                if places.setdefault((index, axis), len(mesh.vertices)) == len(mesh.vertices):
                    p = self.vertices[index].position * (1 / tile)
                    u, v = [(p.z, -p.y), (p.x, p.z), (p.x, -p.y)][axis]
                    mesh.vertices.append(replace(self.vertices[index], uv=(u + 0.5, v + 0.5)))
            a, b, c = (places[index, axis] for index in triangle)
            mesh.triangles.append((a, b, c))
        return mesh


def join(meshes: Iterable[Mesh]) -> Mesh:
    return sum(meshes, Mesh())


def grid(rows: list[list[Vertex]]) -> Mesh:
    """Seen from the front, rows run left to right and are listed from the bottom."""
    mesh = Mesh([vertex for row in rows for vertex in row])
    width = len(rows[0])
    for i in range(len(mesh.vertices) - width):
        if (i + 1) % width:
            mesh.triangles += [(i, i + 1, i + width + 1), (i, i + width + 1, i + width)]
    return mesh


def surface(point: Callable[[float, float], Vec], columns: int, rows: int) -> Mesh:
    """Seen from the front, u runs from 0 at the left to 1, and v from 0 at the bottom."""

    def vertex(u: float, v: float) -> Vertex:
        step = 1e-4
        inner_u, inner_v = (min(max(t, 2 * step), 1 - 2 * step) for t in (u, v))  # Edges may be pinched to a point.
        across = point(inner_u + step, inner_v) - point(inner_u - step, inner_v)
        upwards = point(inner_u, inner_v + step) - point(inner_u, inner_v - step)
        return Vertex(point(u, v), across.cross(upwards).unit(), (u, 1 - v))

    return grid([[vertex(i / columns, j / rows) for i in range(columns + 1)] for j in range(rows + 1)])


# Points with their normals in the plane z = 0, at x >= 0, from the bottom up around the outside.
Profile = list[tuple[Vec, Vec]]


def outline(corners: list[tuple[float, float]], bevel: float, steps: int = 3) -> Profile:
    """Straight runs between corners, each rounded over `bevel`, or over half a run if that is less."""
    points = [Vec(x, y) for x, y in corners]

    def station(point: Vec, heading: Vec) -> tuple[Vec, Vec]:
        return point, Vec(heading.y, -heading.x).unit()

    profile = [station(points[0], points[1] - points[0])]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        back, ahead = (run.unit() * min(bevel, run.dot(run) ** 0.5 / 2) for run in (before - corner, after - corner))
        for t in (i / steps for i in range(steps + 1)):
            profile.append(station(corner + back * (1 - t) ** 2 + ahead * t**2, ahead * t - back * (1 - t)))
    return [*profile, station(points[-1], points[-1] - points[-2])]


def lathe(profile: Profile, segments: int = 48, width: float = 0, depth: float = 0) -> Mesh:
    """Turns a profile about Y. A width or depth puts straight runs between the quarters."""
    centres = [Vec(x * width / 2, 0, z * depth / 2) for x, z in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
    stations = [(360 * i / segments, Vec()) for i in range(segments + 1)]
    if width or depth:
        quarter = segments // 4
        stations = [(90 * (q + i / quarter), centres[q]) for q in range(4) for i in range(quarter + 1)]
        stations.append((360, centres[0]))

    def ring(index: int) -> list[Vertex]:
        p, n = profile[index]
        v = 1 - index / (len(profile) - 1)
        return [Vertex(around(p.x, a, p.y) + c, around(n.x, a, n.y), (a / 360, v)) for a, c in stations]

    mesh = grid([ring(index) for index in range(len(profile))])
    if width and depth and profile[0][0].x == 0:  # It starts and ends on the axis, which has opened into a rectangle.
        for (point, normal), order in ((profile[0], ((2, 1), (3, 0))), (profile[-1], ((3, 0), (2, 1)))):
            mesh += grid([[Vertex(centres[q] + point, normal, (0, 0)) for q in row] for row in order])
    return mesh


def disc(radius: float, height: float, bevel: float, segments: int = 48) -> Mesh:
    """It stands on the origin, as a slab and a ball do."""
    return lathe(outline([(0, 0), (radius, 0), (radius, height), (0, height)], bevel), segments)


def slab(size: Vec, corner: float, bevel: float, segments: int = 24) -> Mesh:
    profile = outline([(0, 0), (corner, 0), (corner, size.y), (0, size.y)], bevel)
    return lathe(profile, segments, size.x - 2 * corner, size.z - 2 * corner)


def ball(radius: float, segments: int = 48) -> Mesh:
    normals = [Vec(sin(a), -cos(a)) for a in (360 * i / segments for i in range(segments // 2 + 1))]
    return lathe([((normal + Y) * radius, normal) for normal in normals], segments)


def vessel(radii: list[float], heights: list[float], flutes: int = 0, depth: float = 0, rows: int = 24) -> Mesh:
    """A wall whose profile is a Bezier curve. Flutes are cut to `depth` times the radius, and fade out at both ends."""

    def point(u: float, v: float) -> Vec:
        ripple = depth * (cos(360 * flutes * u) - 1) / 2 * (1 - (2 * v - 1) ** 8)
        return around(curve(radii, v) * (1 + ripple), 360 * u, curve(heights, v))

    return surface(point, max(48, flutes * 6), rows)


def tube(path: Callable[[float], Vec], radius: float, steps: int, sides: int = 8, across: Vec = X) -> Mesh:
    """Along a path that never runs parallel to `across`."""

    def point(u: float, v: float) -> Vec:
        heading = (path(v + 1e-3) - path(v - 1e-3)).unit()
        return path(v) + heading.cross(across).unit().turned(heading, 360 * u) * radius

    return surface(point, sides, steps)


def leaf(length: float, width: float, curl: float, fold: float = 0.3, rows: int = 8) -> Mesh:
    """It grows up from the origin facing +Z, and bends towards -Z through `curl` degrees."""

    def point(u: float, v: float) -> Vec:
        along = (1 - cos(180 * v)) / 2
        side = (2 * u - 1) * width / 2 * sin(180 * v) * (0.7 + 0.3 * sin(180 * along))
        return Vec(side, along * length, fold * 4 * side * side / width).turned(X, -curl * along / 2)

    return surface(point, 4, rows)
