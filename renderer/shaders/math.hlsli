// Constants and small functions that every shader may use.
static const float kPi = 3.14159265;
static const float kLargestHalf = 65000;
static const float kFarAway = 1e30;

float max3(float3 v) { return max(v.x, max(v.y, v.z)); }
float min3(float3 v) { return min(v.x, min(v.y, v.z)); }
float square(float x) { return x * x; }
float luminance(float3 color) { return dot(color, float3(0.2126, 0.7152, 0.0722)); }

// A vector of no length stays so, where normalize() would give NaN.
float3 unit(float3 v) { return v * rsqrt(max(dot(v, v), 1e-36)); }

float3 from_srgb(float3 level) { return level <= 0.04045 ? level / 12.92 : pow((max(level, 0) + 0.055) / 1.055, 2.4); }
