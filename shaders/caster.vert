#version 460
// An opaque caster: positions only, and no fragment shader.

layout(location = 0) in vec3 position;
layout(location = 1) in mat3x4 clipRows;

void main() {
    gl_Position = vec4(vec4(position, 1.0) * clipRows, 1.0);
}
