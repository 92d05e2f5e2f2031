"""Furniture as a shop's suppliers send it: each piece in another format, and one file cut short."""

import io
import struct
import zipfile

from .glb import Glb
from .meshes import Mesh, disc, join, lathe, outline, slab
from .vectors import Vec, X, Y, around


def sofa() -> bytes:
    """A GLB, whose cloth has three variants."""
    glb = Glb("sofa")
    glb.json["nodes"][0].pop("rotation")
    colors = {"linen": "#e8e1d3", "moss": "#5d7052", "navy": "#26354f"}
    cloths = [glb.material(name, color, 0.9) for name, color in colors.items()]

    def pad(width: float, height: float, depth: float, at: Vec) -> Mesh:
        return slab(Vec(width, height, depth), 0.05, 0.04, 16).moved(at)

    cloth = pad(1.5, 0.14, 0.74, Vec(0, 0.15, 0)) + pad(1.5, 0.56, 0.14, Vec(0, 0.2, -0.33))
    for side in (-1, 1):
        cloth += pad(0.14, 0.44, 0.8, Vec(side * 0.76, 0.15, 0)) + pad(0.68, 0.15, 0.66, Vec(side * 0.345, 0.29, 0.07))
        cloth += pad(0.66, 0.42, 0.15, Vec()).turned(X, -10).moved(Vec(side * 0.345, 0.43, -0.16))
    legs = join(disc(0.025, 0.16, 0.004, 16).moved(Vec(x, 0, z)) for x in (-0.72, 0.72) for z in (-0.3, 0.3))
    glb.place("body", [(cloth, cloths[0]), (legs, glb.material("oak", "#9c7048", 0.5))])
    glb.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": name} for name in colors]}}
    mappings = [{"material": material, "variants": [i]} for i, material in enumerate(cloths)]
    glb.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    return glb.to_bytes()


def stool() -> bytes:
    """An OBJ and its materials in a ZIP."""
    leg = disc(0.016, 0.45, 0.004, 12).turned(X, -9).moved(Vec(0, 0.002, 0.17))
    parts = {
        "seat": disc(0.17, 0.035, 0.012, 36).moved(Vec(y=0.43)),
        "legs": join(leg.turned(Y, 120 * i) for i in range(3)),
    }
    lines, first = ["mtllib stool.mtl"], 1
    for name, mesh in parts.items():
        lines += ["v {:.4f} {:.4f} {:.4f}".format(*vertex.position.values()) for vertex in mesh.vertices]
        lines += ["vn {:.3f} {:.3f} {:.3f}".format(*vertex.normal.values()) for vertex in mesh.vertices]
        lines.append(f"usemtl {name}")
        lines += ["f " + " ".join(f"{first + i}//{first + i}" for i in triangle) for triangle in mesh.triangles]
        first += len(mesh.vertices)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("stool.obj"), "\n".join(lines).replace("-0.0000", "0.0000") + "\n")
        materials = "newmtl seat\nKd 0.8 0.32 0.14\nNs 200\nnewmtl legs\nKd 0.1 0.1 0.1\nNs 200\n"
        archive.writestr(zipfile.ZipInfo("stool.mtl"), materials)
    return file.getvalue()


def table() -> bytes:
    """An STL, which has no material, and lies far from the origin."""
    corners = [(0, 0), (0.22, 0), (0.22, 0.015), (0.03, 0.05), (0.03, 0.66), (0.38, 0.7), (0.38, 0.72), (0, 0.72)]
    mesh = lathe(outline(corners, 0.03, 2), 40).moved(around(3, 90, 1))
    faces = [[mesh.vertices[i].position.values() for i in triangle] for triangle in mesh.triangles]
    records = (struct.pack("<12x9f2x", *a, *b, *c) for a, b, c in faces)
    return struct.pack("<80xI", len(faces)) + b"".join(records)


def uploads() -> dict[str, bytes]:
    whole = sofa()
    return {"sofa.glb": whole, "stool.zip": stool(), "table.stl": table(), "armchair.glb": whole[:2000]}
