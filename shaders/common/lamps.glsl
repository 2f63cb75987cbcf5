// The lamps that reach a point, for surfaces and for fog alike.

#include "light.glsl"

layout(set = 0, binding = 6) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 7) readonly buffer Lists { uint lists[]; };

// A place in a cluster's list.
struct LampWalk {
    uint at;
    uint last;
    uint word;
};

const uint GROUP_BITS = (1u << LAMP_GROUP) - 1;

LampWalk lampsAt(vec2 uv, float depth) {
    uint start = listAt(uv, depth);
    return LampWalk(start, start + lists[start], 0);
}

bool hasLamp(LampWalk walk) {
    return (walk.word & GROUP_BITS) != 0 || walk.at < walk.last;
}

uint nextLamp(inout LampWalk walk) {
    if ((walk.word & GROUP_BITS) == 0) walk.word = lists[++walk.at];
    uint light = (walk.word >> LAMP_GROUP) * LAMP_GROUP + findLSB(walk.word);
    walk.word &= walk.word - 1;
    return light;
}

// The share of a light's colour that reaches a point unshadowed, as glTF defines it. `blur` is the point's size, within
// which the light grows no stronger.
float falloff(uint light, vec3 position, float blur, out vec3 toLamp) {
    float inverseReach = lights[light].inverseReach;
    toLamp = lights[light].position - (inverseReach > 0.0 ? position : vec3(0.0));
    float squared = max(dot(toLamp, toLamp), LEAST_FLOAT), share = squared * inverseReach * inverseReach;
    toLamp *= inversesqrt(squared);
    float cone = clamp(dot(lights[light].cone, vec4(toLamp, 1.0)), 0.0, 1.0);
    return inverseReach > 0.0 ? cone * cone * max(1.0 - share * share, 0.0) / max(squared, blur * blur) : 1.0;
}
