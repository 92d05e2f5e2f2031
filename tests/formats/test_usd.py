"""USD as text, and as Pixar's own Python package writes it."""

import offstage
import pytest
from pxr import Sdf, UsdUtils
from samples import SQUARE, png, write
from views import boxes, front, rgb

HEADER = '#usda 1.0\n(\nmetersPerUnit = 1\ndefaultPrim = "root"\ntimeCodesPerSecond = 10\n)\n'
FACE = """
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)]
"""
TEXTURED = f"""{HEADER}
def Xform "root" {{
  def Mesh "square" (prepend apiSchemas = ["MaterialBindingAPI"]) {{ {FACE}
    texCoord2f[] primvars:map = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
    rel material:binding = </root/paint>
  }}
  def Material "paint" {{
    token outputs:surface.connect = </root/paint/surface.outputs:surface>
    def Shader "surface" {{
      uniform token info:id = "UsdPreviewSurface"
      color3f inputs:diffuseColor.connect = </root/paint/texture.outputs:rgb>
      token outputs:surface
    }}
    def Shader "texture" {{
      uniform token info:id = "UsdUVTexture"
      asset inputs:file = @./maps/red oak.png@
      float2 inputs:st.connect = </root/paint/place.outputs:result>
      float3 outputs:rgb
    }}
    def Shader "place" {{
      uniform token info:id = "UsdPrimvarReader_float2"
      string inputs:varname = "map"
      float2 outputs:result
    }}
  }}
}}
"""


def moved(offset):
    return f'double3 xformOp:translate = {offset}\nuniform token[] xformOpOrder = ["xformOp:translate"]\n'


@pytest.fixture
def textured(tmp_path):
    write(tmp_path / "parts/maps/red oak.png", png((200, 100, 50)))
    return write(tmp_path / "parts/a.usda", TEXTURED)


@pytest.mark.parametrize("ending", ["usda", "usdc", "usd", "usdz"])
def test_each_packing_has_its_texture_from_both_clients(client, run, textured, ending):
    model = textured.with_name(f"b.{ending}")
    if ending == "usdz":
        UsdUtils.CreateNewUsdzPackage(str(textured), str(model))
        (model.parent / "maps/red oak.png").unlink()
    else:
        Sdf.Layer.FindOrOpen(str(textured)).Export(str(model))
    frame = front(client, model)
    assert boxes(frame) == [("square", SQUARE)] and rgb(frame, 32, 32) == (200, 100, 50) and not frame.warnings
    run("render", model, "-o", "out.png", "--size=8x8")

    model.write_bytes(model.read_bytes()[: model.stat().st_size // 2])
    with pytest.raises(offstage.InvalidAssetError, match="damaged or truncated"):
        front(client, model)


def test_references_and_instances_are_placed(client, tmp_path, textured):
    uses = "".join(
        f'def "at{x + 1}" (instanceable = true\nreferences = @parts/a.usda@) {{\n{moved((x, 0, 0))}}}\n'
        for x in (-1, 1)
    )
    frame = front(client, write(tmp_path / "all.usda", HEADER + uses))
    assert boxes(frame) == [("square", (8, 24, 16, 16)), ("square", (40, 24, 16, 16))]
    assert rgb(frame, 48, 32) == (200, 100, 50)


def test_a_layer_outside_the_folder_is_not_read(client, tmp_path, textured):
    for path in ("../parts/a.usda", textured):
        model = write(tmp_path / "own/all.usda", f'{HEADER}def "root" (references = @{path}@) {{\n}}')
        with pytest.raises(offstage.MissingAssetError, match=r"a\.usda.*--allow-read"):
            front(client, model)


def test_a_point_instancer_places_solids_in_their_display_colour(client, tmp_path):
    text = """def PointInstancer "root" {
      rel prototypes = [</root/cube>]
      int[] protoIndices = [0, 0]
      point3f[] positions = [(-1, 0, 0), (1, 1, 0)]
      def Cube "cube" {
        double size = 1
        color3f[] primvars:displayColor = [(0, 1, 0)]
      }
    }"""
    frame = front(client, write(tmp_path / "a.usda", HEADER + text))
    assert (rgb(frame, 16, 32), rgb(frame, 48, 16), frame.depth[32, 32]) == ((0, 255, 0), (0, 255, 0), 0)


def test_units_are_centimetres_unless_it_says_and_z_up_is_believed(client, tmp_path):
    text = f'\ufeff#usda 1.0\n(upAxis = "Z")\ndef Cube "cube" {{\ndouble size = 100\n{moved((0, 0, 100))}}}'
    assert boxes(front(client, write(tmp_path / "a.usda", text.replace("\n", "\r\n")))) == [("cube", (24, 8, 16, 16))]


def test_joints_and_blend_shapes_move_with_time(client, tmp_path):
    text = f"""def SkelRoot "root" (prepend apiSchemas = ["SkelBindingAPI"]) {{
      rel skel:skeleton = </root/bones>
      rel skel:animationSource = </root/moves>
      def Skeleton "bones" {{
        uniform token[] joints = ["hip"]
        uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
        uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
      }}
      def SkelAnimation "moves" {{
        uniform token[] joints = ["hip"]
        float3[] translations.timeSamples = {{0: [(0, 0, 0)], 20: [(0, 2, 0)]}}
        quatf[] rotations = [(1, 0, 0, 0)]
        half3[] scales = [(1, 1, 1)]
        uniform token[] blendShapes = ["wide"]
        float[] blendShapeWeights.timeSamples = {{0: [0], 20: [1]}}
      }}
      def Mesh "square" (prepend apiSchemas = ["SkelBindingAPI"]) {{ {FACE}
        int[] primvars:skel:jointIndices = [0] (interpolation = "constant")
        float[] primvars:skel:jointWeights = [1] (interpolation = "constant")
        uniform token[] skel:blendShapes = ["wide"]
        rel skel:blendShapeTargets = [</root/square/wide>]
        def BlendShape "wide" {{
          uniform vector3f[] offsets = [(2, 0, 0), (2, 0, 0)]
          uniform int[] pointIndices = [1, 2]
        }}
      }}
    }}"""
    model = write(tmp_path / "a.usda", HEADER + text)
    assert boxes(front(client, model)) == [("square", SQUARE)]
    assert boxes(front(client, model, time=1)) == [("square", (24, 8, 32, 16))]


def test_an_attribute_that_is_left_out_has_its_schemas_value(client, tmp_path):
    assert boxes(front(client, write(tmp_path / "a.usda", HEADER + 'def Cube "a" {\n}'))) == [("a", (16, 16, 32, 32))]


def test_what_is_left_out_is_named(client, tmp_path):
    model = write(tmp_path / "a.usda", HEADER + 'def Cube "a" {\n}\ndef BasisCurves "b" {\n}\ndef SphereLight "c" {\n}')
    with pytest.warns(offstage.OffstageWarning):
        warnings = " ".join(front(client, model).warnings)
    assert "BasisCurves are left out" in warnings and "1 light is left out" in warnings
