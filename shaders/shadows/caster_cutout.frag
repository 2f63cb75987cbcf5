#version 460
// Cuts the holes in an alpha-masked caster, or under a lamp in a blended one.

#include "../common/variant.glsl"
#include "../common/textures.glsl"

// A blended surface stops a lamp's light from this alpha up.
const float OPAQUE = 0.9;

void main() {
    vec4 color = pointColor();
    if (isCutOut(color) || (BLENDED && color.a < OPAQUE)) discard;
}
