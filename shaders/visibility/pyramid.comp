#version 460
// The depth pyramid of a picture with one sample in each pixel.

#include <shared.glsl>

layout(set = 0, binding = 0) uniform sampler2D depthBuffer;

float farthest(ivec2 corner) {
    vec2 pixel = 1.0 / vec2(textureSize(depthBuffer, 0));
    vec4 least = vec4(1.0);
    for (int y = 1; y < PYRAMID_TEXEL; y += 2) {
        for (int x = 1; x < PYRAMID_TEXEL; x += 2) {
            least = min(least, textureGather(depthBuffer, vec2(corner + ivec2(x, y)) * pixel));
        }
    }
    return min(min(least.x, least.y), min(least.z, least.w));
}

#include "pyramid.glsl"
