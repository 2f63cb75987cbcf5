#version 460
// The sun's visibility at each pixel of a host's depth buffer.

#include "../common/variant.glsl"
#include "../common/shadows.glsl"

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

// In pixels' widths: how far depths may stray from a plane, and the bias where they stray further.
const float MOST_BEND = 0.1, CLEARANCE = 1.0;
// The rounding of a floating-point depth, as a share of it.
const float DEPTH_ROUNDING = 2.4e-7;
// In pixels' widths: gives the way to the eye a direction, even on the near plane.
const float NUDGE = 1e-6;

float depthAt(ivec2 offset) {
    return texelFetch(depthBuffer, clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(depthBuffer, 0) - 1), 0).r;
}

vec3 positionAt(vec2 offset, float depth) {
    vec4 position = mask.positionFromPixel * vec4(gl_FragCoord.xy + offset, depth, 1.0);
    return position.xyz / position.w;
}

// Depth is linear across a triangle's pixels, so the side whose next two pixels line up with this one is on
// this triangle. Returns the direction along that side, and in w the depth by which it fails to line up.
vec4 tangent(ivec2 axis, float depth, vec3 position) {
    float before = depthAt(-axis), after = depthAt(axis);
    float bendBefore = abs(2.0 * before - depthAt(-2 * axis) - depth), bendAfter = abs(2.0 * after - depthAt(2 * axis) - depth);
    float along = dot(gl_FragCoord.xy, vec2(axis)), end = dot(vec2(textureSize(depthBuffer, 0)), vec2(axis));
    bool useBefore = along > 2.0 && (bendBefore < bendAfter || along > end - 2.0);
    vec3 next = positionAt(vec2(axis), useBefore ? 2.0 * depth - before : after);
    return vec4(normalize(next - position), useBefore ? bendBefore : bendAfter);
}

void main() {
    float depth = depthAt(ivec2(0));
    light = vec4(1.0);
    if (depth == mask.emptyDepth) return;

    // One step of the depth buffer's rounding, toward the eye.
    float rounding = max(mask.depthStep, DEPTH_ROUNDING * depth), nearer = mask.emptyDepth == 0.0 ? 1.0 : -1.0;
    vec3 position = positionAt(vec2(0.0), depth), normal;
    vec3 roundingError = positionAt(vec2(0.0), depth + nearer * rounding) - position;
    float slack = HELIODON_ROUNDING * length(position), pixel = distance(positionAt(vec2(1.0, 0.0), depth), position);

    if (mask.hasNormals != 0) {
        normal = texelFetch(normalBuffer, ivec2(gl_FragCoord.xy), 0).xyz;
    } else {
        vec4 across = tangent(ivec2(1, 0), depth, position), down = tangent(ivec2(0, 1), depth, position);
        normal = cross(across.xyz, down.xyz);
        // A face under three pixels wide lines up on neither side. Its plane is unknown, so stand clear of it.
        float bend = (max(across.w, down.w) / rounding - 2.0) * length(roundingError);
        if (bend > MOST_BEND * pixel) {
            normal = mask.toSun;
            slack += CLEARANCE * pixel;
        }
    }
    normal = dot(normal, normal) > 0.0 ? normalize(normal) : mask.toSun;
    vec3 toEye = normalize(positionAt(vec2(0.0), mix(depth, 1.0 - mask.emptyDepth, 0.5)) - position + NUDGE * pixel * normal);
    slack += abs(dot(roundingError, normal));
    light.rgb = heliodonSample(position, normal, slack, heliodonPixel(normal, toEye, pixel)).light;
}
