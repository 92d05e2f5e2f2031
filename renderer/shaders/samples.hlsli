// Reads a target of SAMPLES samples, which may be 1.
#if SAMPLES > 1
#define SAMPLED Texture2DMS
#define LOAD(source, pixel, i) source.Load(pixel, i)
#else
#define SAMPLED Texture2D
#define LOAD(source, pixel, i) source.Load(int3(pixel, 0))
#endif
