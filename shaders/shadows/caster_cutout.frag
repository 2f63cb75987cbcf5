#version 460
// Cuts the holes in an alpha-masked caster.

#include "../common/variant.glsl"
#include "../common/textures.glsl"

void main() {
    if (isCutOut(pointColor())) discard;
}
