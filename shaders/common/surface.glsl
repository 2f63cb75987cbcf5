// What shading needs to know about a point, and its 16 bytes in the G-buffer.

#include "packing.glsl"

struct Surface {
    vec3 position;
    vec3 normal;     // for shading
    vec3 faceNormal; // the triangle's own, on the viewer's side
    vec3 albedo;
    vec3 emissive;
    float metallic;
    float roughness;
    float occlusion;
    float slack;     // see heliodonSample; 0 if it doesn't receive shadows
    bool unlit;
};

// A length that takes no root.
float axisSum(vec3 v) {
    return abs(v.x) + abs(v.y) + abs(v.z);
}

// Octahedral coordinates from 0 to 1 (Cigolle and others, 2014).
vec2 foldNormal(vec3 n) {
    vec2 p = n.xy * (1.0 / axisSum(n));
    vec2 side = step(0.0, p) * 2.0 - 1.0;
    return 0.5 + 0.5 * (n.z < 0.0 ? (1.0 - abs(p.yx)) * side : p);
}

vec3 unfoldNormal(vec2 folded) {
    vec2 p = folded * 2.0 - 1.0;
    float z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(p + min(z, 0.0) * (step(0.0, p) * 2.0 - 1.0), z));
}

uvec4 packSurface(Surface s) {
    return uvec4(packAlbedo(s.albedo, s.slack),
                 packFields(vec3(foldNormal(s.normal), s.roughness), NORMAL_STEPS, NORMAL_SHIFTS),
                 packFields(vec3(foldNormal(s.faceNormal), s.occlusion), NORMAL_STEPS, NORMAL_SHIFTS),
                 packEmission(s.emissive, s.metallic) | (s.unlit ? UNLIT_BIT : 0));
}

Surface unpackSurface(uvec4 words, vec3 position) {
    vec3 shading = unpackFields(words.y, NORMAL_STEPS, NORMAL_SHIFTS);
    vec3 face = unpackFields(words.z, NORMAL_STEPS, NORMAL_SHIFTS);
    return Surface(position, unfoldNormal(shading.xy), unfoldNormal(face.xy), unpackAlbedo(words.x), unpackEmission(words.w),
                   unpackMetallic(words.w), shading.z, face.z, unpackSlack(words.x), (words.w & UNLIT_BIT) != 0);
}
