#version 460
// Lists the lights that reach each cluster. A workgroup takes one column and row of the picture: its threads first
// share out the lights to find those that reach it at all, and then each takes a slice.

#include <shared.glsl>
#include "../common/view.glsl"
#include "../common/light.glsl"

layout(local_size_x = CLUSTER_SLICES) in;

layout(set = 0, binding = 1, std140) uniform Lens {
    mat3 axes;    // the view's right, up and back
    vec4 corners; // the top left and the bottom right; at depth 1, under perspective
} lens;
layout(set = 0, binding = 2) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 3) writeonly buffer Lists { uint lists[]; };

// Clusters overlap by this share of their size, which covers rounding and the samples round a pixel's centre.
const float OVERLAP = 0.03;
// Stands for no end.
const float FAR = 1e18;

shared uint candidates[MOST_LAMPS / LAMP_GROUP];

// In the view's space, with depth for z.
vec3 toView(vec3 v) {
    return v * lens.axes * vec3(1.0, 1.0, -1.0);
}

// A light's position, and its reach.
vec4 ball(uint light) {
    vec4 place = lights[light].place;
    return place.w > 0.0 ? vec4(toView(place.xyz - view.lightsEye), 1.0 / place.w) : vec4(0.0, 0.0, 0.0, 2.0 * FAR);
}

float spread(float depth) {
    return mix(1.0, depth, view.eye.w);
}

bool reachesColumn(vec4 light, vec2 low, vec2 high) {
    vec2 below = (low * spread(light.z) - light.xy) * inversesqrt(1.0 + low * low * view.eye.w);
    vec2 above = (light.xy - high * spread(light.z)) * inversesqrt(1.0 + high * high * view.eye.w);
    return max(max(below.x, below.y), max(above.x, above.y)) < light.w && light.w > 1.0 / FAR;
}

bool reachesBox(uint light, vec3 center, vec3 extent) {
    vec4 reach = ball(light), cone = lights[light].cone;
    vec3 offset = center - reach.xyz, gap = max(abs(offset) - extent, 0.0);
    // The cone against the ball round the box. A light that has none has a zero axis and passes.
    float scale = length(cone.xyz), cosine = -cone.w / max(scale, 1.0), sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    vec3 axis = -toView(cone.xyz) / max(scale, 1.0);
    float aside = cosine * length(cross(offset, axis)) - sine * dot(offset, axis);
    return dot(gap, gap) < reach.w * reach.w && aside <= length(extent);
}

void main() {
    const vec2 COUNTS = vec2(CLUSTER_COLUMNS, CLUSTER_ROWS);
    vec2 first = mix(lens.corners.xy, lens.corners.zw, (vec2(gl_WorkGroupID.xy) - OVERLAP) / COUNTS);
    vec2 last = mix(lens.corners.xy, lens.corners.zw, (vec2(gl_WorkGroupID.xy) + 1.0 + OVERLAP) / COUNTS);
    vec2 low = min(first, last), high = max(first, last);
    uint slice = gl_LocalInvocationID.x, groups = view.listStride - 1;

    for (uint group = slice; group < groups; group += CLUSTER_SLICES) {
        uint bits = 0, start = group * LAMP_GROUP, count = min(lights.length() - start, LAMP_GROUP);
        for (uint i = 0; i < count; i++) bits |= uint(reachesColumn(ball(start + i), low, high)) << i;
        candidates[group] = bits;
    }
    barrier();

    float near = sliceDepth(float(slice) - OVERLAP), far = sliceDepth(float(slice + 1) + OVERLAP);
    vec3 least = vec3(min(low * spread(near), low * spread(far)), near);
    vec3 most = vec3(max(high * spread(near), high * spread(far)), far);
    uint start = listStart(uvec3(gl_WorkGroupID.xy, slice)), count = 0;
    for (uint group = 0; group < groups; group++) {
        uint bits = 0;
        for (uint left = candidates[group]; left != 0; left &= left - 1) {
            uint i = findLSB(left);
            bits |= uint(reachesBox(group * LAMP_GROUP + i, 0.5 * (least + most), 0.5 * (most - least))) << i;
        }
        if (bits != 0) lists[start + ++count] = group << LAMP_GROUP | bits;
    }
    lists[start] = count;
}
