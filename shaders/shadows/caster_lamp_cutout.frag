#version 460
// Writes the depth of an alpha-masked or blended caster as the lamps' atlas holds it.

#include "../common/variant.glsl"
#include "../common/textures.glsl"
#define HELIODON_LAMP_CASTER
#include "../include/heliodon_shadows.glsl"

// A blended surface stops a lamp's light from this alpha up.
const float OPAQUE = 0.9;

void main() {
    vec4 color = pointColor();
    gl_FragDepth = isCutOut(color) || (BLENDED && color.a < OPAQUE) ? 1.0 : heliodonLampDepth();
}
