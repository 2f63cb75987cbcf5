#version 460
// Part of the lamps' atlas: the nearer to its lamp, the lighter.

layout(push_constant) uniform Patch {
    vec3 color;
    float octaves;        // how often a depth doubles from 0 to 1
    vec2 corner;          // the pixel of the atlas's first texel
    float texelsPerPixel;
} part;
layout(set = 0, binding = 0) uniform sampler2D atlas;

layout(location = 0) out vec4 color;

// What no caster covers.
const float DARKEST = 0.03;

void main() {
    vec2 uv = (gl_FragCoord.xy - part.corner) * part.texelsPerPixel / vec2(textureSize(atlas, 0));
    float nearness = 1.0 - exp2((textureLod(atlas, uv, 0.0).r - 1.0) * part.octaves);
    color = vec4(part.color * mix(DARKEST, 1.0, nearness * nearness * nearness), 1.0);
}
