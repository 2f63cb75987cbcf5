// The lamps that reach a point, for surfaces and for fog alike.

#include "light.glsl"

layout(set = 0, binding = 6) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 7) readonly buffer Lists { uint lists[]; };

// The way through the list of a point's cluster.
struct LampWalk {
    vec3 position;
    float size; // of the point, within which a light grows no stronger
    uint at;
    uint last;
    uint word;
    vec4 settings;
};

// One light, as that point sees it.
struct Ray {
    uint light;
    vec3 offset; // from the lamp
    vec3 toLamp;
    vec3 color;  // unshadowed, as glTF defines it
};

const uint GROUP_BITS = (1u << LAMP_GROUP) - 1;

// `uv` runs from 0 to 1 over the picture.
LampWalk lampsAt(vec2 uv, vec3 position, float size) {
    uint start = listAt(uv, dot(position, view.forward));
    return LampWalk(position, size, start, start + lists[start], 0, LAMP_SHADOWS ? heliodonLampSettings() : vec4(0.0));
}

bool hasLamp(LampWalk walk) {
    return (walk.word & GROUP_BITS) != 0 || walk.at < walk.last;
}

Ray nextLamp(inout LampWalk walk) {
    if ((walk.word & GROUP_BITS) == 0) walk.word = lists[++walk.at];
    uint light = (walk.word >> LAMP_GROUP) * LAMP_GROUP + findLSB(walk.word);
    walk.word &= walk.word - 1;

    vec4 place = lights[light].place, color = lights[light].color;
    vec3 offset = walk.position + view.lightsEye - place.xyz;
    float squared = max(dot(offset, offset), LEAST_FLOAT), share = squared * place.w * place.w;
    Ray ray = Ray(light, offset, -offset * inversesqrt(squared), color.rgb);
    ray.color *= max(1.0 - share * share, 0.0) / max(squared, walk.size * walk.size);
    if (color.w > 0.0) {
        float cone = clamp(dot(lights[light].cone, vec4(ray.toLamp, 1.0)), 0.0, 1.0);
        ray.color *= cone * cone;
    }
    if (place.w == 0.0) {
        if (LAMP_SHADOWS) offset = walk.position + view.lampMapsEye - heliodonLamps[light].position;
        ray = Ray(light, offset, place.xyz, color.rgb);
    }
    return ray;
}

// The share of it that arrives. See heliodonLamplight.
float lampVisibility(LampWalk walk, Ray ray, vec3 normal, float slack) {
    return LAMP_SHADOWS ? heliodonLamplightFrom(ray.light, walk.settings, ray.offset, normal, slack, walk.size) : 1.0;
}
