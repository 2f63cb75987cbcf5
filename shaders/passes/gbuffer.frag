#version 460
// Stores an opaque surface for the lighting pass.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/fragment.glsl"

layout(location = 5) flat in uint facetNormal;

layout(location = 0) out uvec4 words;

void main() {
    float alpha;
    Surface s = readSurface(alpha);
    words = packSurface(s, FACETED ? uvec2(facetNormal) : uvec2(packNormal(s.normal), packNormal(s.faceNormal)));
    if (!DETAILED) words.xw = uvec2(factors.x, factors.y | (UNLIT ? UNLIT_BIT : 0));
}
