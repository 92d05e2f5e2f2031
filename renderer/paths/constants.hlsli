// One dispatch of the path tracer, as paths.cpp fills it.
cbuffer Paths : register(b1) {
  uint2 band_corner;
  uint2 band_size;
  uint first_path;  // 0 if the band starts afresh.
  uint end_path;    // How many each pixel has once this dispatch is done.
  uint paths;       // In all.
  uint bounces;
  float lens_radius;
  float focus;
  float sun_floor;  // The sky's luminance above this is a sun's.
  float brightest;  // The most exposed light that one bounced path may bring.
  uint first_emitter;
  uint emitter_count;
  uint skybox;
  uint denoised;
};
