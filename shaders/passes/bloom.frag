#version 460
// One step of bloom, which halves a picture until it is tiny and doubles it back, taking in each size on the way
// (Bjørge, 2015).

#include "../common/variant.glsl"
#include "../common/tone.glsl"

layout(push_constant) uniform Step {
    vec2 inverseSize; // of the target
    float mark;       // in the first step, the picture's for unlit surfaces; otherwise 0
    float keeps;      // on the way up, the share of the target's own size; otherwise 0
} stage;
layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) out vec4 color;

// No few pixels glow as if they were brighter than this, so that a glint doesn't flash.
const float BRIGHTEST = 100.0;

vec3 tap(vec2 offset) {
    vec4 texel = textureLod(source, (gl_FragCoord.xy + offset) * stage.inverseSize, 0.0);
    if (stage.mark == 0.0) return texel.rgb;
    texel = tamed(texel);
    return texel.rgb * ((1.0 - unlitShare(texel.a, stage.mark)) / max(peak(texel.rgb) / BRIGHTEST, 1.0));
}

void main() {
    // In the target's pixels. The first step quarters the picture, and its taps tile that.
    float reach = stage.mark > 0.0 ? 0.25 : stage.keeps > 0.0 ? 1.0 : 0.5;
    vec3 mean = 0.25 * (tap(vec2(-reach)) + tap(vec2(reach)) + tap(vec2(-reach, reach)) + tap(vec2(reach, -reach)));
    color = vec4(mean, 1.0) * (1.0 - stage.keeps);
}
