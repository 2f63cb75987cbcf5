#version 460
// An opaque caster: positions only, and no fragment shader.

#include "region.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in mat3x4 rows;

void main() {
    gl_Position = toClip(vec4(position, 1.0) * rows);
}
