// The film of film.h, for a compute shader to write.
RWTexture2D<float4> film : register(FILM);
#ifdef UNLIT_FILM
RWTexture2D<float> unlit_film : register(UNLIT_FILM);
#endif
#ifdef LINEAR_FILM
RWTexture2D<float4> linear_film : register(LINEAR_FILM);
#endif

void write_film(uint2 pixel, float4 curved, float4 linear_color, float unlit) {
  film[pixel] = curved;
#ifdef LINEAR_FILM
  linear_film[pixel] = linear_color;
#endif
#ifdef UNLIT_FILM
  unlit_film[pixel] = unlit;
#endif
}
