#version 460
// Stores an opaque surface for the lighting pass.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/fragment.glsl"

layout(location = 0) out uvec4 words;

void main() {
    float alpha;
    words = packSurface(readSurface(alpha));
    if (!DETAILED) words.xw = uvec2(factors.x, factors.y | (UNLIT ? UNLIT_BIT : 0));
}
