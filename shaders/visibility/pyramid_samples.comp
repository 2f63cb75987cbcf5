#version 460
// The depth pyramid of a multisampled picture.

#include <shared.glsl>

layout(set = 0, binding = 0) uniform sampler2DMS depthBuffer;

float farthest(ivec2 corner) {
    float least = 1.0;
    for (uint i = 0; i < PYRAMID_TEXEL * PYRAMID_TEXEL; i++) {
        ivec2 pixel = min(corner + ivec2(i % PYRAMID_TEXEL, i / PYRAMID_TEXEL), textureSize(depthBuffer) - 1);
        for (int s = 0; s < textureSamples(depthBuffer); s++) least = min(least, texelFetch(depthBuffer, pixel, s).r);
    }
    return least;
}

#include "pyramid.glsl"
