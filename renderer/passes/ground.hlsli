// Where the floor and the scene's box are, as ground.h fills them.

cbuffer Ground : register(b1) {
  float3 box_center;
  float half_width;
  float half_height;
  float floor_level;
  float shadow_radius;
  float shadow_opacity;
};

static const float kGroundSize = 256;  // Texels across the floor's light, and across each height map.
