#version 460
// Marches each ray of the fog volume through the shadow maps. Layer i holds the light that is scattered toward the
// eye before its far side, and the share of what lies behind that survives.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/fog.glsl"
#include "../common/shadows.glsl"
#include "../common/packing.glsl"
#include "../common/lamps.glsl"
#include "../common/sky.glsl"
#include "../common/skylight.glsl"

layout(local_size_x = WORKGROUP_SIDE, local_size_y = WORKGROUP_SIDE) in;
layout(set = 0, binding = 11, rgba16f) uniform writeonly image2DArray volume;

// Fog scatters these amounts of sunlight evenly and forward, against a white matt surface, and this much of the sky's.
const float EVEN = 0.25, FORWARD = 0.3, SKY_SHARE = 0.25;
// The mean cosine of the forward part: enough for shafts to stand out toward the sun.
const float G = 0.45;
// Stands in for a ray's zero component, which would make 0 times infinity of a wall that it starts on.
const float NEARLY_ZERO = 1e-20;

// Part even and part forward (Henyey and Greenstein).
float phase(float cosine) {
    return EVEN + FORWARD * (1.0 - G * G) * pow(1.0 + G * G - 2.0 * G * cosine, -1.5);
}

// What the lamps scatter along `direction`'s opposite, from a stretch of a ray this long.
vec3 lamplight(vec2 uv, vec3 position, vec3 direction, float stretch) {
    vec3 sum = vec3(0.0);
    for (LampWalk walk = lampsAt(uv, position, stretch); hasLamp(walk);) {
        Ray ray = nextLamp(walk);
        if (ray.color != vec3(0.0)) sum += ray.color * lampVisibility(walk, ray, vec3(0.0), 0.0) * phase(dot(direction, ray.toLamp));
    }
    return sum * view.perLux * gain();
}

void main() {
    ivec3 size = imageSize(volume);
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, size.xy))) return;

    // The ray is start + depth * ray.
    vec3 onNearPlane = positionAt((vec2(cell) + 0.5) / (vec2(size.xy) * view.inverseSize), 1.0);
    vec3 direction = -towardEye(onNearPlane), ray = direction / dot(direction, view.forward);
    vec3 start = onNearPlane - ray * dot(onNearPlane, view.forward);
    vec3 perUnit = 1.0 / mix(ray, vec3(NEARLY_ZERO), equal(ray, vec3(0.0)));
    vec3 toMin = (view.fogMin.xyz - start) * perUnit, toMax = (view.fogMax.xyz - start) * perUnit;
    vec3 enters = min(toMin, toMax), leaves = max(toMin, toMax);
    float first = max(max(enters.x, enters.y), enters.z), last = min(min(leaves.x, leaves.y), leaves.z);

    // Neighbouring rays sample each layer at different depths, which filtering then averages.
    float jitter = (float(cell.x & 1) * 2.0 + float(cell.y & 1) + 0.5) / 4.0;
    if (TEMPORAL) jitter = fract(jitter + 0.618034 * float(view.turn));
    vec3 sunlight = view.sunlight * phase(dot(direction, view.toSun)) * gain(), ambient = SKY_SHARE * skyAmbient(view.up);
    vec4 fog = vec4(0.0, 0.0, 0.0, 1.0);
    for (int layer = 0; layer < size.z; layer++) {
        float from = max(fogDepth(float(layer) / float(size.z)), first);
        float to = min(fogDepth(float(layer + 1) / float(size.z)), last);
        if (from < to) {
            vec3 position = start + ray * mix(from, to, jitter);
            vec3 light = sunlight * (SHADOWED ? heliodonSunlightInAir(position) : vec3(1.0));
            uint way = (uint(cell.x & 1 | (cell.y & 1) << 1) + 4 * uint(layer) + 5 * view.turn) % (SKY_DIRECTIONS / 2) + SKY_DIRECTIONS / 2;
            light += ambient * (SKY_SHADOW ? skyInAir(position, way) : 1.0);
            if (LAMPLIT) light += lamplight((vec2(cell) + 0.5) / vec2(size.xy), position, direction, length(ray) * (to - from));
            float survives = exp(-view.fogDensity * length(ray) * (to - from));
            fog = vec4(fog.rgb + fog.a * (1.0 - survives) * light, fog.a * survives);
        }
        imageStore(volume, ivec3(cell, layer), fog);
    }
}
