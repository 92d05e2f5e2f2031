"""A potted flower whose skinned stem sways while a morph target opens its petals: the animation "bloom"."""

from .glb import Glb, Json, linear
from .meshes import Mesh, ball, disc, join, lathe, leaf, outline, tube
from .vectors import Vec, X, Y, Z, cos, quaternion, sin

SOIL, BONE, BONES = 0.085, 0.05, 4  # The height of the first joint, and the length and number of the bones above it.
SECONDS, KEYS = 4, 24


def petals(opening: float) -> Mesh:
    """From 0, a bud, to 1."""
    return join(
        leaf(length, 0.036, 110 * opening - 70, 0.4).turned(X, -45 - tilt * opening).turned(Y, 40 * i + shift)
        for length, tilt, shift in ((0.078, 22, 0), (0.062, 4, 20))
        for i in range(9)
    )


def add_stem(glb: Glb) -> list[int]:
    """Returns its joints, from the soil up."""
    joints = [glb.node("joint 0", Vec(y=SOIL))]
    for i in range(BONES):
        joints.append(glb.node(f"joint {i + 1}", Vec(y=BONE), joints[-1]))
    binds = ([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -SOIL - BONE * i, 0, 1] for i in range(len(joints)))
    skin = glb.add("skins", {"joints": joints, "inverseBindMatrices": glb.accessor(binds)})

    mesh = tube(lambda t: Vec(y=SOIL + BONE * BONES * t), 0.0036, 16, 10)
    for height, turn in ((0.02, 80), (0.05, -100), (0.09, 120)):
        mesh += leaf(0.105 - 0.3 * height, 0.04, 80).turned(X, -25).turned(Y, turn).moved(Vec(y=SOIL + height))
    primitive = glb.primitive(mesh, glb.material("stem", "#4f8f45", 0.5, doubleSided=True))
    levels = [min(max((v.position.y - SOIL) / BONE, 0), BONES) for v in mesh.vertices]
    lower = [min(int(level + 1e-6), BONES - 1) for level in levels]
    shares = [max(level - joint, 0) for level, joint in zip(levels, lower, strict=True)]
    primitive["attributes"]["JOINTS_0"] = glb.attribute(([joint, joint + 1, 0, 0] for joint in lower), "B")
    primitive["attributes"]["WEIGHTS_0"] = glb.attribute([1 - share, share, 0, 0] for share in shares)
    stem = glb.add("nodes", {"name": "stem", "mesh": glb.add("meshes", {"primitives": [primitive]}), "skin": skin})
    glb.json["scenes"][0]["nodes"].append(stem)  # A skinned mesh takes its place from its joints alone.
    return joints


def add_flower(glb: Glb, joint: int) -> int:
    """Returns the node with the petals, which rest open."""
    head = glb.node("head", parent=joint, rotation=quaternion(X, 42))
    glb.place("heart", [(ball(0.016, 24), glb.material("pollen", "#f2b01e", 0.8))], Vec(y=-0.004), parent=head)
    bloom, bud = petals(1), petals(0)
    nap = {"sheenColorFactor": linear("#ffd0d8"), "sheenRoughnessFactor": 0.6}
    primitive = glb.primitive(bloom, glb.material("petal", "#e0457b", 0.6, doubleSided=True, KHR_materials_sheen=nap))
    pairs = list(zip(bloom.vertices, bud.vertices, strict=True))
    target = {
        "POSITION": glb.attribute((b.position - a.position).values() for a, b in pairs),
        "NORMAL": glb.attribute((b.normal - a.normal).values() for a, b in pairs),
    }
    mesh = glb.add("meshes", {"primitives": [{**primitive, "targets": [target]}]})
    return glb.node("petals", parent=head, mesh=mesh)


def build() -> Glb:
    glb = Glb("sprout")
    pot = [(0, 0), (0.04, 0), (0.054, 0.072), (0.06, 0.072), (0.062, 0.098), (0.053, 0.098), (0.05, 0.07)]
    soil = disc(0.052, 0.01, 0.004).moved(Vec(y=SOIL - 0.009))
    clay, earth = glb.material("terracotta", "#c4673f", 0.75), glb.material("soil", "#33241b", 1)
    glb.place("pot", [(lathe(outline(pot, 0.003), 64), clay), (soil, earth)])
    joints = add_stem(glb)
    flower = add_flower(glb, joints[-1])

    phases = [360 * key / KEYS for key in range(KEYS + 1)]
    tracks = [(flower, "weights", glb.accessor([(1 + cos(phase)) / 2] for phase in phases))]
    for i, joint in enumerate(joints):
        tracks.append((joint, "rotation", glb.accessor(quaternion(Z, 8 * sin(phase - 35 * i)) for phase in phases)))
    times = glb.accessor([SECONDS * phase / 360] for phase in phases)
    animation: Json = {
        "name": "bloom",
        "samplers": [{"input": times, "output": output} for _, _, output in tracks],
        "channels": [{"sampler": i, "target": {"node": n, "path": path}} for i, (n, path, _) in enumerate(tracks)],
    }
    glb.add("animations", animation)
    return glb
