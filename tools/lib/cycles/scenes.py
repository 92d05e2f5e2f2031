"""The scenes that are compared. Each is a glTF file, which both renderers import for themselves."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from modelling import gallery, showroom, textures
from modelling.glb import Glb, linear
from modelling.meshes import Mesh, Vertex, ball, grid, join, lathe, outline
from modelling.vectors import Vec, X, Y, Z

from .panoramas import soft_box, sun

MATT: dict[str, Any] = {"KHR_materials_specular": {"specularFactor": 0}}


@dataclass(frozen=True)
class Scene:
    name: str
    model: Callable[[], Glb]
    environment: Callable[[], bytes] = soft_box
    intensity: float = 1
    eye: tuple[float, float, float] | None = None
    """By default the camera is fitted."""
    fov: float = 30
    differs: str = ""
    """Why the two renderers' materials do not agree, if they do not."""


def sheet(corner: Vec, across: Vec, down: Vec) -> Mesh:
    normal = down.cross(across).unit()
    return grid([[Vertex(corner + across * u + down * v, normal, (u, v)) for v in (0, 1)] for u in (0, 1)])


def inside_out(mesh: Mesh) -> Mesh:
    vertices = [Vertex(v.position, v.normal * -1, v.uv) for v in mesh.vertices]
    return Mesh(vertices, [(c, b, a) for a, b, c in mesh.triangles])


def table(name: str) -> Glb:
    glb = Glb(name)
    glb.place("table", [(sheet(Vec(-1, 0, -0.7), X * 2, Z * 1.6), glb.material("table", "#b8b8b8", 1, 0, **MATT))])
    return glb


def balls(name: str, *materials: Callable[[Glb], int]) -> Glb:
    glb = table(name)
    for index, material in enumerate(materials):
        glb.place("ball", [(ball(0.4, 64), material(glb))], Vec(0.9 * index - 0.45 * (len(materials) - 1), 0.002, 0))
    return glb


def paint(color: str, roughness: float, metallic: float = 0, **more: Any) -> Callable[[Glb], int]:
    return lambda glb: glb.material("paint", color, roughness, metallic, **more)


def glass(roughness: float = 0, tint: str = "#ffffff") -> Callable[[Glb], int]:
    volume = {"thicknessFactor": 0.5, "attenuationColor": linear(tint), "attenuationDistance": 0.5}
    return paint(
        "#ffffff", roughness, KHR_materials_transmission={"transmissionFactor": 1}, KHR_materials_volume=volume
    )


def matt() -> Glb:
    return balls("matt", paint("#e04030", 1, **MATT), paint("#f0f0f0", 1, **MATT))


def plastic() -> Glb:
    return balls("plastic", paint("#3060c0", 0.15), paint("#e0c040", 0.5))


def nested_glass() -> Glb:
    """A solid ball within a hollow one."""
    glb = table("nested glass")
    shell = ball(0.6, 64) + inside_out(ball(0.54, 64)).moved(Y * 0.06)
    glb.place("shell", [(shell, glass()(glb))], Y * 0.002)
    glb.place("core", [(ball(0.3, 64), glass(tint="#80c0f0")(glb))], Y * 0.3)
    return glb


def tumbler() -> Glb:
    """Cycles knows only interfaces with air, so the drink stands a little off the glass."""
    glb = table("tumbler")
    cup = lathe(outline([(0, 0), (0.4, 0), (0.45, 1), (0.41, 1), (0.37, 0.12), (0, 0.12)], 0.01))
    drink = lathe(outline([(0, 0.125), (0.365, 0.125), (0.39, 0.7), (0, 0.7)], 0.01))
    glb.place("tumbler", [(cup, glass()(glb)), (drink, glass(tint="#f0a030")(glb))], Y * 0.002)
    return glb


def room(glb: Glb, window: bool) -> None:
    """Two metres each way, and open only where there is a window."""
    white, red, green = (glb.material("wall", color, 1, 0, **MATT) for color in ("#d8d8d8", "#c03030", "#30a040"))
    low, high = Vec(-1, 0, -1), Vec(1, 2, 1)
    walls = [
        sheet(low, X * 2, Z * 2),
        sheet(high, Z * -2, X * -2),
        sheet(low, Y * 2, X * 2),
        sheet(high, X * -2, Y * -2),
    ]
    left = [sheet(low, Z * 2, Y * (0.8 if window else 2))]
    if window:
        left.append(sheet(low + Y * 1.7, Z * 2, Y * 0.3))
    glb.place("room", [(join(walls), white), (join(left), red), (sheet(high, Y * -2, Z * -2), green)])
    glb.place("ball", [(ball(0.3), paint("#e0e0e0", 0.4)(glb))], Vec(-0.3, 0, -0.5))
    glb.place("mirror", [(ball(0.22), paint("#f0d090", 0.3, 1)(glb))], Vec(0.45, 0, -0.4))


def lamp_lit_room() -> Glb:
    glb = Glb("lamp-lit room")
    room(glb, window=False)
    strength = {"emissiveStrength": 12}
    lamp = glb.material("lamp", "#000000", 1, 0, emissiveFactor=[1, 0.9, 0.8], KHR_materials_emissive_strength=strength)
    glb.place("lamp", [(sheet(Vec(-0.3, 1.98, -0.1), Z * 0.6, X * 0.6), lamp)])
    return glb


def sunlit_room() -> Glb:
    glb = Glb("sunlit room")
    room(glb, window=True)
    return glb


def point_light() -> Glb:
    glb = balls("point light", paint("#e04030", 1, **MATT), paint("#f0f0f0", 1, **MATT))
    glb.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 6}]}}
    glb.node("lamp", Vec(-0.8, 1.5, 1), extensions={"KHR_lights_punctual": {"light": 0}})
    return glb


def veils() -> Glb:
    """Two blended sheets that cross, before a ball."""
    glb = balls("veils", paint("#f0f0f0", 1, **MATT))
    for color, lean in (("#e03030", 0.3), ("#3050e0", -0.3)):
        veil = glb.material("veil", color, 1, 0, doubleSided=True, **MATT)
        glb.json["materials"][veil]["alphaMode"] = "BLEND"
        glb.json["materials"][veil]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.4
        glb.place("veil", [(sheet(Vec(-0.7, 0.9, 0.6 - lean / 2), Vec(1.4, 0, lean), Y * -0.9), veil)])
    return glb


def terrazzo() -> Glb:
    return balls("terrazzo", lambda glb: glb.material("stone", glb.texture(textures.terrazzo(128)), 0.35))


# The root of a model is turned by 30 degrees.
INDOORS = (0.9 * math.sin(math.pi / 6), 1.1, 0.9 * math.cos(math.pi / 6))
COAT = {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.1}

SCENES = [
    Scene("matt", matt),
    Scene("plastic", plastic),
    Scene("plastic-in-sun", plastic, sun),
    Scene("polished-metal", lambda: balls("metal", paint("#f0f0f0", 0.05, 1), paint("#f5c870", 0.15, 1))),
    Scene("rough-metal", lambda: balls("metal", paint("#f0a080", 0.4, 1), paint("#e0e0e0", 0.8, 1))),
    Scene("clearcoat", lambda: balls("coat", paint("#b02020", 0.6, KHR_materials_clearcoat=COAT))),
    Scene("textured", terrazzo),
    Scene("point-light", point_light, intensity=0),
    Scene("blended", veils),
    Scene("solid-glass", lambda: balls("glass", glass(), glass(tint="#60c080"))),
    Scene("frosted-glass", lambda: balls("glass", glass(0.3))),
    Scene("nested-glass", nested_glass),
    Scene("drink", tumbler),
    Scene("lamp-lit-room", lamp_lit_room, intensity=0, eye=INDOORS, fov=90),
    Scene("sunlit-room", sunlit_room, sun, eye=INDOORS, fov=90),
    Scene("showroom", showroom.build),
    Scene("finishes", gallery.finishes, differs="Blender shows no thin film here, and has other sheen and anisotropy"),
]
