#version 460
// Writes an opaque caster's depth as the lamps' atlas holds it.

#define HELIODON_LAMP_CASTER
#include "../include/heliodon_shadows.glsl"

void main() {
    gl_FragDepth = heliodonLampDepth();
}
