#version 460
// Writes the depth of an alpha-masked or blended caster as the lamps' atlas holds it.

#include "../common/variant.glsl"
#include "../common/textures.glsl"
#define HELIODON_LAMP_CASTER
#include "../include/heliodon_shadows.glsl"

void main() {
    gl_FragDepth = stopsLight(pointColor()) ? heliodonLampDepth() : 1.0;
}
