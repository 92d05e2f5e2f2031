// Finds what a ray hits, in the trees of ray_scene.h.
//
// lavapipe runs every branch for every lane, so there is one loop, in which each lane takes one step of its own kind.
#include "renderer/shaders/math.hlsli"

Buffer<uint4> ray_store : register(RAY_STORE);
Buffer<uint4> ray_frame : register(RAY_FRAME);

// vkd3d keeps integers in float variables, where a driver may take 0x80000000 for 0, and one NaN for another. So no
// constant here has those bits.
static const uint kInFrame = 0x40000000;
static const uint kLargest = 0x7F000000;

// A part's flags.
static const uint kOpaque = 1;
static const uint kTranslucent = 2;
static const uint kOneSided = 4;
static const uint kClear = 8;
static const uint kVolume = 16;
static const uint kSlab = 32;
static const uint kStraight = 64;
static const uint kNormals = 128;
static const uint kBlended = 256;
static const uint kMasked = 512;
static const uint kUnlit = 1024;
static const uint kAnyPart = kOpaque | kTranslucent;

struct Ray {
  float3 origin;
  float3 direction;  // Of unit length.
  float start;
  float end;
  float slack;  // Faces nearer each other than this, and than rounding, lie in one plane. Their ranks order them.
  uint after;   // Of those at `start`, only lower ranks than this count.
  uint fronts;  // It meets the fronts of parts that have one of these flags,
  uint backs;   // and likewise backs,
  uint culls;   // but no back of a part that has one of these.
};

Ray ray_along(float3 origin, float3 direction) {
  Ray ray = (Ray)0;
  ray.origin = origin;
  ray.direction = direction;
  ray.end = kFarAway;
  ray.after = kLargest;
  ray.fronts = ray.backs = kAnyPart;
  return ray;
}

struct Hit {
  float distance;
  uint part;  // Its row, or 0 if there is no hit.
  uint leaf;  // Its row, plus 1 for its second triangle.
  uint rank;
  float2 weights;  // Of the triangle's second and third corner.
  bool front;
  bool leaves_volume;  // The back of a volume lies in the same plane.
};

// The same ray, to find what is behind that.
Ray beyond(Ray ray, Hit hit) {
  ray.start = hit.distance;
  ray.after = hit.rank;
  return ray;
}

uint4 either_row(uint at) {
  bool in_frame = at >= kInFrame;
  uint4 framed = ray_frame.Load(in_frame ? at - kInFrame : 0);
  uint4 stored = ray_store.Load(in_frame ? 0 : at);
  return in_frame ? framed : stored;
}

// Of a mesh, and of any tree.
#ifdef DEFORMED_MESHES
#define MESH_ROW(at) either_row(at)
#else
#define MESH_ROW(at) ray_store.Load(at)
#endif
#ifdef MANY_MESHES
#define TREE_ROW(at) either_row(at)
#else
#define TREE_ROW(at) ray_store.Load(at)
#endif

// The ray in a mesh's space. Its distances are the world's.
struct Probe {
  float3 origin;
  float3 inverse;  // Of the direction.
  float3 x;        // Axes in which it runs along z.
  float3 y;
  float3 z;
};

float3 seen_by(Probe probe, uint4 corner) {
  float3 offset = asfloat(corner.xyz) - probe.origin;
  return float3(dot(probe.x, offset), dot(probe.y, offset), dot(probe.z, offset));
}

float3 inverse_of(float3 d) { return 1 / (abs(d) < 1e-20 ? 1e-20 : d); }

Probe probe_into(Ray ray, uint4 a, uint4 b, uint4 c, uint4 d) {
  float3x3 rows = float3x3(asfloat(a.xyz), asfloat(b.xyz), asfloat(c.xyz));
  float3 along = mul(rows, ray.direction);
  float scale = rsqrt(max(dot(along, along), 1e-36));
  float3 forward = along * scale;
  float3 across = abs(forward.x) > abs(forward.z) ? float3(-forward.y, forward.x, 0) : float3(0, -forward.z, forward.y);
  Probe probe;
  probe.origin = mul(rows, ray.origin) + asfloat(d.xyz);
  probe.inverse = inverse_of(along);
  probe.x = across;
  probe.y = cross(forward, across);
  probe.z = forward * scale;
  return probe;
}

float4 bytes_of(uint word) { return (float4)(int4)((word >> uint4(0, 8, 16, 24)) & 255); }

static const uint kMissed = kLargest;
static const int kRoundingSteps = 24;

// The children that the ray enters, nearest first: each one's distance, with its number in the lowest two bits.
uint4 entered(Probe probe, float start, float end, uint4 a, uint4 b, uint4 c, uint4 d) {
  float3 corner = (asfloat(a.xyz) - probe.origin) * probe.inverse;
  float3 stride = asfloat(b.xyz) * probe.inverse;
  uint3 first = probe.inverse < 0 ? d.xyz : c.xyz;
  uint3 last = first ^ c.xyz ^ d.xyz;
  // Floats order as their bits do, but among negative ones, which do not matter here. lavapipe's max() of floats takes
  // three instructions.
  int4 enter = max(max(asint(bytes_of(first.x) * stride.x + corner.x), asint(bytes_of(first.y) * stride.y + corner.y)),
                   max(asint(bytes_of(first.z) * stride.z + corner.z), asint(start)));
  int4 leave = min(min(asint(bytes_of(last.x) * stride.x + corner.x), asint(bytes_of(last.y) * stride.y + corner.y)),
                   min(asint(bytes_of(last.z) * stride.z + corner.z), asint(end)));
  uint4 numbers = uint4(0, 1, 2, 3);
  uint count = (a.w & 3) == 0 ? b.w : 0;
  uint4 keys = enter <= leave + kRoundingSteps && numbers < count ? (asuint(enter) & 0x7FFFFFFC) | numbers : kMissed;
  uint4 pairs = uint4(min(keys.xz, keys.yw), max(keys.xz, keys.yw));
  uint2 middle = uint2(max(pairs.x, pairs.y), min(pairs.z, pairs.w));
  return uint4(min(pairs.x, pairs.y), min(middle.x, middle.y), max(middle.x, middle.y), max(pairs.z, pairs.w));
}

// Where the ray meets the plane of a triangle, whose corners are in the probe's axes.
struct Meeting {
  bool inside;
  bool front;
  float distance;
  float2 weights;
};

// Two triangles work out the same two products for the edge that they share, and compare them, so no ray slips between
// (Woop, Benthin and Wald 2013). A compiler could fuse a subtraction, and round it differently for each.
Meeting meeting(float3 p, float3 q, float3 r) {
  float3 plus = float3(q.x * r.y, r.x * p.y, p.x * q.y);
  float3 minus = float3(q.y * r.x, r.y * p.x, p.y * q.x);
  float3 areas = abs(plus - minus);
  float whole = areas.x + areas.y + areas.z;
  Meeting m;
  m.front = all(plus <= minus);
  m.inside = m.front != all(plus >= minus);
  areas *= 1 / (whole + 1e-37);
  m.distance = dot(areas, float3(p.z, q.z, r.z));
  m.weights = areas.yz;
  return m;
}

// The stack's top is its first number, and all of it shifts. lavapipe turns a variable index into a branch for every
// element and lane, which took longer than all the rest.
#define CLEAR_ROW(i) stack[i] = 0;
#define SHIFT_ROW(i)                                                                                              \
  shifted = pushes ? uint4(carried, stack[i].xyz) : (pops ? uint4(stack[i].yzw, stack[i + 1].x) : stack[i]); \
  carried = stack[i].w;                                                                                           \
  stack[i] = shifted;

// lavapipe ends a shader's loops after 65,535 rounds in all, among eight threads that seldom keep in step. So a thread
// counts its own, and sends only the rays that it must once they pass this.
static const uint kTiringSteps = 8000;
static uint ray_steps = 0;

// The nearest hit. With `shadow`, any hit that lets no light through will do.
Hit trace(Ray ray, bool shadow) {
  static const uint kDone = kLargest;
  static const uint kNoChildren = 1;
  Hit hit = (Hit)0;
  hit.distance = ray.end;
  float nearest_exit = kFarAway;

  // A group is the children of a node that are still to come: the first one's item, above seven bits that hold their
  // numbers in order, and then a 1.
  uint4 stack[STACK_ROWS + 1];
  EACH_STACK_ROW(CLEAR_ROW)
  CLEAR_ROW(STACK_ROWS)
  uint depth = 0;
  uint group = kNoChildren;
#ifdef MANY_MESHES
  Probe probe = (Probe)0;
  float3 world_inverse = inverse_of(ray.direction);
  probe.origin = ray.origin;
  probe.inverse = world_inverse;
  uint at = kInFrame;
  uint first_part = 0;
  uint mesh_depth = 0;  // What is below this on the stack is of the upper tree.
#else
  Probe probe = probe_into(ray, ray_frame.Load(0), ray_frame.Load(1), ray_frame.Load(2), ray_frame.Load(3));
  uint at = ray_frame.Load(1).w;
  uint first_part = ray_frame.Load(2).w;
#endif
  float start_slack = ray.slack + 2e-6 * ray.start;
  if (ray.end <= 0) at = kDone;

  [loop] while (at != kDone) {
    ray_steps += 1;
    uint row = at == kDone ? 0 : at;
    uint4 a = TREE_ROW(row);
    uint4 b = TREE_ROW(row + 1);
    uint4 c = TREE_ROW(row + 2);
    uint4 d = TREE_ROW(row + 3);
    float slack = ray.slack + 2e-6 * hit.distance;
    uint4 keys = entered(probe, max(ray.start - start_slack, 0), hit.distance + slack, a, b, c, d);

    bool is_quad = (a.w & 3) == 1;
    uint part = first_part + PART_ROWS * ((b.w & 127) | (c.w & 127) << 7 | (d.w & 127) << 14);
    uint2 traits = ray_frame.Load(is_quad ? part : 0).xy;  // Flags and rank.
#ifndef CLEAR_PARTS
    if (shadow) traits = uint2(kOpaque, 1);
#endif
    uint back_rank =
        (traits.x & kVolume) != 0 ? traits.y & 0xFFFFFFF : traits.y;  // What a volume rests on comes first.
    float2 starts = max(ray.start + (uint2(traits.y, back_rank) < ray.after ? -start_slack : start_slack), 0);
    if (!is_quad || (traits.x & ray.fronts) == 0) starts.x = 2 * kFarAway;
    if (!is_quad || (traits.x & ray.backs) == 0 || (traits.x & ray.culls) != 0) starts.y = 2 * kFarAway;

    float3 p1 = seen_by(probe, b);
    float3 p2 = seen_by(probe, c);
    Meeting m = meeting(seen_by(probe, a), p1, p2);
    Meeting other = meeting(seen_by(probe, d), p2, p1);
    m.inside = m.inside && m.distance > (m.front ? starts.x : starts.y);
    other.inside = other.inside && other.distance > (other.front ? starts.x : starts.y);
    bool second = other.inside && !(m.inside && m.distance <= other.distance);
    if (second) m = other;
    uint rank = m.front ? traits.y : back_rank;
    if (m.inside && !m.front && (traits.x & kVolume) != 0) nearest_exit = min(nearest_exit, m.distance);
    bool taken =
        m.inside && m.distance < hit.distance + (rank > hit.rank && !shadow ? slack : (rank == hit.rank ? 0 : -slack));
    if (taken) {
      hit.distance = m.distance;
      hit.part = part;
      hit.leaf = row + (second ? 1 : 0);
      hit.rank = rank;
      hit.weights = m.weights;
      hit.front = m.front;
    }

    bool descends = keys.x != kMissed;
    uint order = keys.w != kMissed ? 4 | (keys.w & 3) : 1;
    order = keys.z != kMissed ? order << 2 | (keys.z & 3) : 1;
    order = keys.y != kMissed ? order << 2 | (keys.y & 3) : 1;
    uint children = ((row & ~kInFrame) >> 2) + (a.w >> 2);
    uint side = row & kInFrame;
    bool waiting = (group & 127) != kNoChildren;
#ifdef MANY_MESHES
    bool enters = (a.w & 3) == 2;
#else
    bool enters = false;
#endif
    bool goes_down = descends || enters;
    bool over = (!goes_down && !waiting && depth == 0) || (shadow && taken && (traits.x & kClear) == 0);
    bool pushes = goes_down && waiting;
    bool pops = !goes_down && !waiting && depth > 0;
    uint carried = group;
    group = pops ? stack[0].x : group;
    uint4 shifted;
    EACH_STACK_ROW(SHIFT_ROW)
    depth = depth + (pushes ? 1 : 0) - (pops ? 1 : 0);
#ifdef MANY_MESHES
    if (depth < mesh_depth) {
      probe.origin = ray.origin;
      probe.inverse = world_inverse;
      side = kInFrame;
      mesh_depth = 0;
    }
#endif
    at = side | (descends ? children + (keys.x & 3) : (group >> 7) + (group & 3)) << 2;
    group = descends ? children << 7 | order : (group & ~127u) | (group & 127) >> 2;
#ifdef MANY_MESHES
    if (enters) {
      probe = probe_into(ray, a, b, c, d);
      at = b.w;
      first_part = c.w;
      mesh_depth = depth;
      group = kNoChildren;
    }
#endif
    if (over) at = kDone;
    if (at == kDone) break;  // See filtering.hlsli.
  }
  hit.leaves_volume = nearest_exit <= hit.distance * 1.000002 + ray.slack;
  return hit;
}
