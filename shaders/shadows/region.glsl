// The region of a shadow map that is being drawn.

layout(push_constant) uniform Region {
    mat4 clipFromPosition;
    float windPhase;
} region;

vec4 toClip(vec3 position) {
    return region.clipFromPosition * vec4(position, 1.0);
}
