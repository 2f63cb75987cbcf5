#version 460
// Takes linear light to the target: bloom, the tone curve and dithering.

#include "../common/variant.glsl"
#include "../common/noise.glsl"
#include "../common/tone.glsl"

layout(push_constant) uniform Finish {
    vec2 inverseSize;
    float mark;  // see tone.glsl
    float bloom;
    float step;  // between the target's values, if it is dithered
    float floor; // the least coverage: 1 unless the background is clear
} finish;
layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform sampler2D glow;

layout(location = 0) out vec4 color;

void main() {
    vec4 light = tamed(texelFetch(picture, ivec2(gl_FragCoord.xy), 0));
    float coverage = clamp(light.a, finish.floor, 1.0), unlit = unlitShare(light.a, finish.mark);
    color = vec4(light.rgb, coverage);
    if (!TONE_MAP) return;

    vec3 own = light.rgb / max(coverage, 1e-3), mapped = own;
    if (BLOOM) mapped = mix(own, textureLod(glow, gl_FragCoord.xy * finish.inverseSize, 0.0).rgb, finish.bloom);
    mapped = toneMap(mapped);
    // A step of sRGB is about twice the root of the light.
    mapped += (noiseAt(gl_FragCoord.xy, 0) - 0.5) * finish.step * 2.0 * sqrt(mapped);
    color.rgb = encode(max(mix(mapped, min(own, 1.0), unlit), 0.0) * coverage);
}
