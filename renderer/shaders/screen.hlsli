// The vertex shader of a full-screen pass: one triangle that covers the viewport, at the far plane.

struct ScreenPoint {
  float4 position : SV_Position;
  float2 uv : UV;  // From (0, 0) at the top left to (1, 1).
};

ScreenPoint vertex_main(uint vertex : SV_VertexID) {
  ScreenPoint result;
  result.uv = float2(vertex == 1 ? 2.0 : 0.0, vertex == 2 ? 2.0 : 0.0);
  result.position = float4(result.uv.x * 2 - 1, 1 - result.uv.y * 2, 0, 1);
  return result;
}
