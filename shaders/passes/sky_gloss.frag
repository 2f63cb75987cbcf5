#version 460
// Blurs a panorama by GGX's lobe, seen head on. The lobe's width doubles with each level, as a texel's does. Each sample
// reads a mipmap as wide as the gap to the next (Křivánek and Colbert, 2008).

#include <shared.glsl>
#include "../common/panorama.glsl"

layout(push_constant) uniform Level {
    uint width;
    uint number;
} level;
layout(set = 0, binding = 0) uniform sampler2D panorama;

layout(location = 0) out vec4 color;

const float GOLDEN_ANGLE = 2.399963;
// Narrow lobes have many texels, and need few samples.
const float FEWEST = 32.0, MOST = 384.0;

void main() {
    vec2 uv = gl_FragCoord.xy / vec2(level.width, level.width / 2);
    color = textureLod(panorama, uv, 0.0);
    if (level.number == 0) return;

    vec3 normal = panoramaDirection(uv), east = normalize(vec3(-normal.z, 0.0, normal.x));
    mat3 axes = mat3(east, cross(normal, east), normal);
    float alpha = float(ROUGHEST_WIDTH) / float(level.width), count = max(MOST * alpha, FEWEST);
    float texel = PANORAMA_SPAN.x / float(textureSize(panorama, 0).x);
    vec4 sum = vec4(0.0);
    for (float i = 0.5; i < count; i++) {
        float share = i / count, squared = (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share);
        float cosine = 2.0 * squared - 1.0, spread = squared * (alpha * alpha - 1.0) + 1.0;
        vec3 toward = axes * vec3(vec2(cos(i * GOLDEN_ANGLE), sin(i * GOLDEN_ANGLE)) * sqrt(max(1.0 - cosine * cosine, 0.0)), cosine);
        float gap = sqrt(2.0 * PANORAMA_SPAN.x / count) * spread / alpha;
        sum += vec4(textureLod(panorama, panoramaUv(toward), log2(gap / texel)).rgb, 1.0) * max(cosine, 0.0);
    }
    color = sum / sum.a;
}
