#version 460
// The sun's visibility at each pixel of a host's depth buffer.

#include "common/variant.glsl"
#include "common/shadows.glsl"

layout(set = 0, binding = 0, std140) uniform Mask {
    mat4 positionFromPixel;
    vec3 toSun;
    float emptyDepth;
    float depthStep;  // of a fixed-point depth buffer; 0 for floating point
    uint hasNormals;
} mask;
layout(set = 0, binding = 4) uniform sampler2D depthBuffer;
layout(set = 0, binding = 5) uniform sampler2D normalBuffer;

layout(location = 0) out vec4 light;

float depthAt(ivec2 offset) {
    return texelFetch(depthBuffer, clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(depthBuffer, 0) - 1), 0).r;
}

vec3 positionAt(vec2 offset, float depth) {
    vec4 position = mask.positionFromPixel * vec4(gl_FragCoord.xy + offset, depth, 1.0);
    return position.xyz / position.w;
}

// Depth is linear across a triangle's pixels, so the side whose next two pixels line up with this one is on
// this triangle. A pixel past the border repeats its neighbour, and lines up badly.
vec3 tangent(ivec2 axis, float depth, vec3 position) {
    float before = depthAt(-axis), after = depthAt(axis);
    float bendBefore = abs(2.0 * before - depthAt(-2 * axis) - depth), bendAfter = abs(2.0 * after - depthAt(2 * axis) - depth);
    float along = dot(gl_FragCoord.xy, vec2(axis)), end = dot(vec2(textureSize(depthBuffer, 0)), vec2(axis));
    bool useBefore = along > 2.0 && (bendBefore < bendAfter || along > end - 2.0);
    return normalize(positionAt(vec2(axis), useBefore ? 2.0 * depth - before : after) - position);
}

void main() {
    float depth = depthAt(ivec2(0));
    light = vec4(1.0);
    if (depth == mask.emptyDepth) return;

    vec3 position = positionAt(vec2(0.0), depth), normal;
    if (mask.hasNormals != 0) normal = texelFetch(normalBuffer, ivec2(gl_FragCoord.xy), 0).xyz;
    else normal = cross(tangent(ivec2(1, 0), depth, position), tangent(ivec2(0, 1), depth, position));
    normal = dot(normal, normal) > 0.0 ? normalize(normal) : mask.toSun;

    // How far the depth buffer's own rounding can move the point off its surface.
    float rounding = max(mask.depthStep, 2.4e-7 * depth) * (mask.emptyDepth == 0.0 ? 1.0 : -1.0);
    float slack = abs(dot(positionAt(vec2(0.0), depth + rounding) - position, normal)) + 4e-7 * length(position);
    light.rgb = heliodonSample(position, normal, slack).light;
}
