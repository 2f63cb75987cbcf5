#version 460
// Copies a picture into part of another.

layout(push_constant) uniform Inset {
    ivec2 corner;
} inset;
layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) out vec4 color;

void main() {
    color = texelFetch(picture, ivec2(gl_FragCoord.xy) - inset.corner, 0);
}
