// Linear, and clamped at the edges. Several lookups share it.
SamplerState smooth_filter : register(SMOOTH_FILTER);
