#version 460
// A caster whose material matters: it has holes, sways or lets light through.

#include "../common/variant.glsl"
#include "../common/vertex.glsl"
#include "region.glsl"

void main() {
    gl_Position = toClip(placeVertex(region.windPhase));
}
