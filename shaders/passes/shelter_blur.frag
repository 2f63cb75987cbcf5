#version 460
// Adds up the answers of four by four texels, which between them have asked every direction of the sky.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/onscreen.glsl"

layout(set = 0, binding = 1) uniform usampler2D gbuffer;
layout(set = 0, binding = 2) uniform usampler2D answers;

layout(location = 0) out uvec2 words;

// A space is fully open if it has this share of the sky, and closed if it has less than this.
const float OPEN_SHARE = 0.45, ENCLOSED_SHARE = 0.08, CORNER_DOUBT = 8.0, FEW_DIRECTIONS = 0.35;
// The way to the eye may lead out of a room, so a surface that faces the sky and sees none of it has at most this much.
const float HIDDEN_OPENNESS = 0.3;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    words = uvec2(texelFetch(answers, texel, 0).x, 0);
    if (words.x == 0) return;
    Surface s = unpackSurface(texelFetch(gbuffer, 2 * texel, 0), vec3(vec2(2 * texel) + 0.5, uintBitsToFloat(words.x)));
    if (s.sprite) s.faceNormal = view.forward;
    // At the picture's edges the four by four stay inside it.
    vec2 middle = clamp(vec2(texel), vec2(2.0), max(vec2(textureSize(answers, 0)) - 2.0, 2.0));
    vec4 sum = vec4(0.0);
    float total = 1e-20;
    for (int i = 0; i < 4; i++) {
        Quad quad = quadNear(answers, middle + vec2(i & 1, i >> 1) * 2.0 - 1.0, s);
        sum += quad.bytes * quad.weights;
        total += dot(quad.weights, vec4(1.0));
    }
    sum /= total;
    // A surface that faces no direction has as much of the sky as the space round it.
    const float PRIOR = 2e-3;
    float open = smoothstep(ENCLOSED_SHARE, OPEN_SHARE, sum.w), sky = (sum.x + PRIOR * open) / (sum.y + PRIOR);
    // Light that is found in a closed space's corner has most likely come through it.
    sky *= mix(pow(sum.z + 1e-10, CORNER_DOUBT), 1.0, min(sum.w / ENCLOSED_SHARE, 1.0));
    // One direction through a window stands for far more sky than the window holds, and would show as a patch.
    sky *= mix(sky / (sky + FEW_DIRECTIONS), 1.0, min(sum.w / (2.0 * ENCLOSED_SHARE), 1.0));
    open = min(open, HIDDEN_OPENNESS + 2.0 * sqrt(sky));
    words.y = packUnorm4x8(vec4(sqrt(sky), sum.z, sqrt(open), 0.0));
}
