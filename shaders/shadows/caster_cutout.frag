#version 460
// Cuts the holes in an alpha-masked caster, or for the sky in a blended one.

#include "../common/variant.glsl"
#include "../common/textures.glsl"

void main() {
    if (!stopsLight(pointColor())) discard;
}
