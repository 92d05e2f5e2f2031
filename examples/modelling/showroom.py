"""A shop display: a table radio, a lamp on some books and a vase of eucalyptus, on a terrazzo plinth."""

from . import textures
from .glb import Glb, Part, linear
from .meshes import Mesh, ball, disc, join, lathe, leaf, outline, slab, surface, tube, vessel
from .vectors import Vec, X, Y, Z, around, cos, curve, sin


def plinth(glb: Glb, brass: int) -> list[Part]:
    """Its top is at height 0."""
    stone = glb.material("terrazzo", glb.texture(textures.terrazzo()), 0.38)
    return [
        (slab(Vec(0.86, 0.034, 0.48), 0.2, 0.005, 96).moved(Vec(y=-0.034)).mapped(0.34), stone),
        (slab(Vec(0.836, 0.016, 0.456), 0.188, 0.002, 96).moved(Vec(y=-0.049)), brass),
    ]


def knob(radius: float, height: float) -> Mesh:
    rim = outline([(radius * 1.12, 0), (radius * 1.12, 0.002), (radius * 0.9, 0.002)], 0.0006, 2)
    cap = outline([(radius, height - 0.003), (radius, height), (0, height)], 0.0015)
    grip = surface(lambda u, v: around(radius * (1 + 0.03 * cos(360 * 20 * u)), 360 * u, v * (height - 0.003)), 80, 1)
    return (lathe(rim, 32) + grip + lathe(cap, 32)).facing_front()


def frame(width: float, height: float, corner: float, thickness: float) -> Mesh:
    """A rounded bead around a rounded rectangle that is centred on the origin and faces +Z."""
    normals = [Vec(cos(45 * i), sin(45 * i)) for i in range(-1, 6)]
    bead = lathe([(Vec(corner) + n * thickness, n) for n in normals], 48, width - 2 * corner, height - 2 * corner)
    return bead.facing_front()


def radio(glb: Glb, brass: int) -> list[Part]:
    lacquer = glb.material(
        "teal lacquer",
        "#14707a",
        0.45,
        KHR_materials_clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.06},
    )
    wood = glb.material("walnut", glb.texture(textures.walnut()), 0.42)
    thread, gap = textures.rgb("#ecd9b0"), textures.rgb("#6b5433")
    cloth = glb.material(
        "speaker cloth",
        glb.texture(textures.paint(32, lambda u, v: textures.mix(gap, thread, textures.weave(u, v)))),
        0.85,
        normalTexture=glb.texture(textures.normal_map(32, lambda u, v: 0.14 * textures.weave(u, v))),
    )
    scale = glb.texture(textures.dial())
    face = glb.material("dial", scale, 0.2, emissiveTexture=scale, emissiveFactor=[0.22, 0.15, 0.06])
    chrome = glb.material("chrome", "#f2f3f5", 0.08, 1)
    red = glb.material("needle", "#d2452b", 0.4)

    middle, front = 0.098, 0.055
    body = slab(Vec(0.29, 0.11, 0.168), 0.036, 0.012, 40).facing_front().moved(Vec(0, middle, -front))
    panel = slab(Vec(0.262, 0.004, 0.14), 0.024, 0.001).facing_front().mapped(0.3).moved(Vec(0, middle, front - 0.002))
    speaker, tuner = Vec(-0.043, middle, front + 0.002), Vec(0.076, middle + 0.02, front + 0.002)
    grille = slab(Vec(0.146, 0.001, 0.11), 0.014, 0.0003, 16).facing_front().mapped(0.009).moved(speaker)
    needle = slab(Vec(0.002, 0.001, 0.036), 0.0008, 0.0003, 4).facing_front().moved(Vec(0, 0.009, 0.002)).turned(Z, -38)
    trim = [
        frame(0.262, 0.14, 0.024, 0.002).moved(Vec(0, middle, front + 0.001)),
        frame(0.146, 0.11, 0.014, 0.0018).moved(speaker),
        frame(0.068, 0.068, 0.034, 0.003).moved(tuner),
        disc(0.005, 0.005, 0.002, 16).facing_front().moved(tuner),
        *(knob(0.0125, 0.016).moved(Vec(tuner.x + x, middle - 0.04, tuner.z)) for x in (-0.019, 0.019)),
        *(disc(0.009, 0.016, 0.002, 16).moved(Vec(x, 0, z)) for x in (-0.1, 0.1) for z in (-0.033, 0.033)),
    ]
    keys = join(slab(Vec(0.022, 0.009, 0.018), 0.003, 0.002, 8).moved(Vec(0.025 * i, 0.18, 0.016)) for i in range(4))
    aerial = join(disc(r, h, 0.001, 12) for r, h in ((0.0032, 0.07), (0.0023, 0.135), (0.0015, 0.2)))
    aerial = (aerial + ball(0.004, 12).moved(Vec(y=0.198))).turned(Z, 14) + disc(0.008, 0.008, 0.003, 16)
    return [
        (body, lacquer),
        (panel, wood),
        (grille, cloth),
        (disc(0.034, 0.001, 0.0003, 32).facing_front().mapped(0.066).moved(tuner), face),
        (needle.moved(tuner), red),
        (join(trim), brass),
        (keys, glb.material("keys", "#efe6d2", 0.3)),
        (aerial.moved(Vec(0.09, 0.18, -0.03)), chrome),
    ]


def books(glb: Glb) -> list[Part]:
    """Two, 0.05 high together."""
    pages = glb.material(
        "pages", "#efe7d6", 0.9, normalTexture=glb.texture(textures.normal_map(16, lambda _, v: 0.07 * sin(360 * v)))
    )
    parts = []
    for color, size, height, turn in (
        ("#27384f", Vec(0.19, 0.028, 0.14), 0, 0),
        ("#9db39a", Vec(0.17, 0.022, 0.125), 0.028, -14),
    ):
        board = slab(Vec(size.x, 0.0026, size.z), 0.002, 0.001, 8)
        spine = slab(Vec(0.007, size.y, size.z), 0.002, 0.0018, 8).moved(Vec(0.003 - size.x / 2))
        cover = board + board.moved(Vec(y=size.y - 0.0026)) + spine
        block = slab(size - Vec(0.008, 0.004, 0.008), 0.001, 0.0003, 4).mapped(0.0028).moved(Vec(y=0.002))
        for mesh, material in ((cover, glb.material("book cloth", color, 0.7)), (block, pages)):
            parts.append((mesh.turned(Y, turn).moved(Vec(y=height)), material))
    return parts


def lamp(glb: Glb, brass: int) -> list[Part]:
    bumps = textures.noise(12, 12, 5)
    copper = glb.material(
        "hammered copper",
        "#f2a384",
        0.2,
        1,
        normalTexture=glb.texture(textures.normal_map(128, lambda u, v: 0.004 * bumps(u, v))),
    )
    glow = glb.material("opal glass", "#fff4e0", 0.25, emissiveFactor=[0.5 * value for value in linear("#ffcf8f")])
    stem = outline([(0, 0), (0.047, 0), (0.047, 0.009), (0.007, 0.013), (0.006, 0.24)], 0.004)
    dome = surface(lambda u, v: around(0.098 * cos(90 * v), 360 * u, 0.232 + 0.082 * sin(90 * v)), 64, 16)
    edge = frame(0.196, 0.196, 0.098, 0.0025).turned(X, -90).moved(Vec(y=0.232))
    finial = ball(0.008, 16).moved(Vec(y=0.312))
    return [
        (lathe(stem) + edge + finial, brass),
        (dome, copper),
        (ball(0.036, 32).moved(Vec(y=0.178)) + disc(0.096, 0.002, 0.001).moved(Vec(y=0.233)), glow),
    ]


def sprig(length: float, lean: float, pairs: int) -> tuple[Mesh, Mesh]:
    """A stem that leans towards +Z, and its leaves."""

    def path(t: float) -> Vec:
        return Vec(0, length * t, length * curve([0, 0.05, lean], t))

    leaves = Mesh()
    for pair in range(pairs):
        t = 0.36 + 0.64 * pair / (pairs - 1)
        size = 0.062 - 0.03 * t
        blade = leaf(size, 0.8 * size, 30, 0.14, rows=12).turned(X, 26 * t - 68)
        for side in (0, 180):
            leaves += blade.turned(Y, 77 * pair + side).turned(X, 70 * lean * t).moved(path(t))
    return tube(path, 0.0014, 10, 6), leaves


def vase(glb: Glb) -> list[Part]:
    body = vessel([0.036, 0.095, 0.085, 0.006, 0.024], [0, 0.03, 0.15, 0.15, 0.215], flutes=22, depth=0.09)
    lip = lathe(outline([(0.0236, 0.213), (0.0255, 0.219), (0.02, 0.219), (0.016, 0.19), (0, 0.19)], 0.003))
    stems, leaves = Mesh(), Mesh()
    for length, lean, turn, pairs in ((0.25, 0.16, 20, 7), (0.2, 0.42, 95, 6), (0.18, 0.46, -80, 5)):
        stem, foliage = (mesh.turned(Y, turn).moved(Vec(y=0.17)) for mesh in sprig(length, lean, pairs))
        stems, leaves = stems + stem, leaves + foliage
    return [
        (body + lip, glb.material("coral glaze", "#d9603f", 0.24)),
        (stems, glb.material("stem", "#6e4a35", 0.7)),
        (leaves, glb.material("eucalyptus", "#62896b", 0.55, doubleSided=True)),
    ]


def dish(glb: Glb, brass: int) -> list[Part]:
    bowl = outline([(0, 0), (0.044, 0), (0.06, 0.016), (0.056, 0.017), (0.042, 0.005), (0, 0.005)], 0.008)
    return [
        (lathe(bowl), glb.material("black glaze", "#25282b", 0.3)),
        (ball(0.024, 40).moved(Vec(-0.014, 0.005, -0.008)), glb.material("steel", "#f2f3f5", 0.04, 1)),
        (ball(0.014, 32).moved(Vec(0.021, 0.005, 0.008)), brass),
    ]


def build() -> Glb:
    glb = Glb("showroom")
    brass = glb.material("brass", "#f1cd84", 0.24, 1)
    glb.place("plinth", plinth(glb, brass))
    glb.place("radio", radio(glb, brass), Vec(0.01, 0, 0.06), turn=-18)
    glb.place("books", books(glb), Vec(-0.265, 0, -0.02), turn=28)
    glb.place("lamp", lamp(glb, brass), Vec(-0.265, 0.05, -0.02))
    glb.place("vase", vase(glb), Vec(0.275, 0, -0.075))
    glb.place("dish", dish(glb, brass), Vec(0.255, 0, 0.12))
    return glb
