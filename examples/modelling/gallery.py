"""Still lifes that each show one family of glTF's features."""

import math

from . import textures
from .glb import Glb, Json, linear
from .meshes import Mesh, Vertex, ball, disc, grid, join, lathe, outline, surface, tube, vessel
from .vectors import Vec, X, Y, Z, around, cos, quaternion, sin, smoothstep


def gem(radius: float) -> Mesh:
    """A brilliant with flat facets, lying on one side."""
    rings = [(0, 0, 0), (1, 0.85, 0), (1, 0.9, 0), (0.6, 1.22, 0.5), (0, 1.22, 0.5)]
    points = [around(r * radius, 36 * (i + shift), h * radius) for r, h, shift in rings for i in range(11)]
    mesh = grid([[Vertex(point, Y, (0, 0)) for point in points[i : i + 11]] for i in range(0, len(points), 11)])
    facets = Mesh()
    for triangle in mesh.triangles:
        a, b, c = (points[i] for i in triangle)
        normal = (b - a).cross(c - a)
        if normal.dot(normal) > 1e-16:
            facets += Mesh([Vertex(point, normal.unit(), (0, 0)) for point in (a, b, c)], [(0, 1, 2)])
    return facets.turned(X, math.degrees(math.atan(0.85)))


def glass() -> Glb:
    """Transmission, volume, index of refraction and dispersion, before a patterned sweep that shows what they bend."""
    glb = Glb("glass")
    paper, ink = textures.rgb("#f1ebe0"), textures.rgb("#33506b")

    def lines(u: float, v: float) -> textures.Color:
        return textures.mix(paper, ink, smoothstep(0.055, 0.035, min(abs(u - 0.5), abs(v - 0.5))))

    def sweep(u: float, v: float) -> Vec:
        run = 0.66 * v
        bend = min(max(run - 0.27, 0), 0.04 * math.pi) / 0.08
        rise = 0.08 * (1 - math.cos(bend)) + max(run - 0.27 - 0.04 * math.pi, 0)
        return Vec(0.55 * (u - 0.5), rise, 0.18 - min(run, 0.27) - 0.08 * math.sin(bend))

    squares = {**glb.texture(textures.paint(64, lines)), "extensions": {"KHR_texture_transform": {"scale": [15, 18]}}}
    glb.place("sweep", [(surface(sweep, 1, 66), glb.material("paper", squares, 0.8, doubleSided=True))])

    def solid(name: str, thickness: float, roughness: float, tint: str = "#ffffff", **more: Json) -> int:
        volume = {"thicknessFactor": thickness, "attenuationColor": linear(tint), "attenuationDistance": thickness}
        clear = {"transmissionFactor": 1}
        return glb.material(
            name, "#ffffff", roughness, 0, KHR_materials_transmission=clear, KHR_materials_volume=volume, **more
        )

    bottle = outline([(0, 0), (0.058, 0), (0.058, 0.15), (0.017, 0.185), (0.017, 0.24), (0, 0.24)], 0.022, 6)
    stopper = (disc(0.021, 0.026, 0.004).moved(Vec(y=0.228)), glb.material("brass", "#f1cd84", 0.24, 1))
    glb.place("bottle", [(lathe(bottle), solid("amber", 0.06, 0.03, "#f0a030")), stopper], Vec(-0.16, 0, -0.02))
    glb.place("ball", [(ball(0.075, 64), solid("clear", 0.1, 0))], Vec(0.01, 0, 0.0))
    frosted = vessel([0, 0.09, 0.05, 0.035, 0], [0, 0, 0.1, 0.2, 0.2])
    glb.place("pebble", [(frosted, solid("frosted", 0.05, 0.35, "#7fd4c4"))], Vec(0.175, 0, -0.03))
    diamond = solid("diamond", 0.05, 0, KHR_materials_ior={"ior": 2.4}, KHR_materials_dispersion={"dispersion": 3})
    glb.place("gem", [(gem(0.042), diamond)], Vec(0.11, 0, 0.09), turn=-25)
    return glb


def cushion(u: float, v: float) -> Vec:
    pleat = abs(sin(180 * 12 * u)) ** 0.7 * 0.1 + 0.9
    dimple = 1 - 0.45 * math.exp(-((sin(180 * v) / 0.4) ** 2))
    return around(0.095 * sin(180 * v) * pleat, 360 * u, 0.05 - 0.058 * cos(180 * v) * dimple * pleat)


def trefoil(t: float) -> Vec:
    angle = 360 * t
    return Vec(sin(angle) + 2 * sin(2 * angle), 3.5 + cos(angle) - 2 * cos(2 * angle), -sin(3 * angle)) * 0.026


def finishes() -> Glb:
    """Clearcoat, sheen, iridescence and anisotropy. The paint has the variants "red" and "blue"."""
    glb = Glb("finishes")
    stone = glb.material("plinth", "#d9d4cb", 0.7)

    def exhibit(name: str, mesh: Mesh, material: int, at: Vec) -> int:
        stand = disc(0.095, at.y, 0.004, 64).moved(Vec(y=-at.y))
        return glb.place(name, [(mesh, material), (stand, stone)], at)

    grain = textures.noise(64, 64, 7)
    flakes = glb.texture(textures.normal_map(128, lambda u, v: 0.002 * grain(u, v)))
    flakes["extensions"] = {"KHR_texture_transform": {"scale": [6, 3]}}
    coat = {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.02}
    paints = {
        name: glb.material(f"{name} paint", color, 0.4, 0.85, normalTexture=flakes, KHR_materials_clearcoat=coat)
        for name, color in (("red", "#c4121f"), ("blue", "#1748b8"))
    }
    painted = exhibit("clearcoat", ball(0.07, 64), paints["red"], Vec(-0.17, 0.03, 0.1))
    glb.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": name} for name in paints]}}
    mappings = [{"material": material, "variants": [i]} for i, material in enumerate(paints.values())]
    primitive = glb.json["meshes"][glb.json["nodes"][painted]["mesh"]]["primitives"][0]
    primitive["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}

    nap = {"sheenColorFactor": linear("#b99cf0"), "sheenRoughnessFactor": 0.45}
    velvet = glb.material("velvet", "#2c1259", 0.9, KHR_materials_sheen=nap)
    exhibit("sheen", surface(cushion, 96, 24), velvet, Vec(0.07, 0.03, 0.15))

    film = {"iridescenceFactor": 1, "iridescenceIor": 1.8, "iridescenceThicknessMaximum": 380}
    anodised = glb.material("anodised", "#9a9aa0", 0.16, 1, KHR_materials_iridescence=film)
    exhibit("iridescence", tube(trefoil, 0.019, 120, 20, Z), anodised, Vec(-0.07, 0.13, -0.09))

    steel = glb.material("brushed steel", "#dfe1e4", 0.25, 1, KHR_materials_anisotropy={"anisotropyStrength": 0.85})
    tin = [(0, 0), (0.066, 0), (0.066, 0.1), (0.069, 0.1), (0.069, 0.125), (0.012, 0.128), (0.014, 0.15), (0, 0.15)]
    exhibit("anisotropy", lathe(outline(tin, 0.004), 96), steel, Vec(0.17, 0.1, -0.05))
    return glb


def lights() -> Glb:
    """A spot light, a point light and their shadows in a small rotunda. Render it with a dim environment."""
    glb = Glb("lights")
    plaster = glb.material("plaster", "#e9e4da", 0.8)
    steps = disc(0.36, 0.018, 0.003, 96).moved(Vec(y=-0.036)) + disc(0.335, 0.018, 0.003, 96).moved(Vec(y=-0.018))
    shaft = vessel([0.015, 0.016, 0.012], [0, 0.1, 0.2], rows=4)
    column = shaft + disc(0.022, 0.01, 0.003, 24) + disc(0.02, 0.01, 0.003, 24).moved(Vec(y=0.192))
    columns = join(column.moved(around(0.15, 30 + 60 * i)) for i in range(6))
    ring = outline([(0.15, 0.2), (0.178, 0.2), (0.178, 0.222), (0.122, 0.222), (0.122, 0.2), (0.15, 0.2)], 0.003)
    glb.place("rotunda", [(steps + columns + lathe(ring, 96), plaster)])
    glb.place("orb", [(ball(0.035), glb.material("brass", "#f1cd84", 0.3, 1))])

    lamps = [
        {"type": "point", "color": linear("#ffb866"), "intensity": 0.3},
        {
            "type": "spot",
            "color": linear("#7fa8ff"),
            "intensity": 2.2,
            "spot": {"innerConeAngle": 0.25, "outerConeAngle": 0.42},
        },
    ]
    glb.json["extensions"] = {"KHR_lights_punctual": {"lights": lamps}}
    glb.node("lantern", Vec(y=0.17), extensions={"KHR_lights_punctual": {"light": 0}})
    boom = glb.node("boom", rotation=quaternion(Y, -60))
    glb.node(
        "moon", Vec(0, 0.7, 0.7), boom, rotation=quaternion(X, -43), extensions={"KHR_lights_punctual": {"light": 1}}
    )
    return glb
