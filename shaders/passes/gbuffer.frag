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
}
