// The words of the G-buffer. An instance's record holds its material's factors in the same form, so that a surface with
// no texture or vertex colour only copies them.

#ifndef PACKING_GLSL
#define PACKING_GLSL

// Each word's first three fields, as shifts and as greatest values. Normals have an even greatest value, so
// that the axes are exact.
const uvec3 COLOR_SHIFTS = uvec3(0, 8, 16), NORMAL_SHIFTS = uvec3(0, 11, 22);
const vec3 COLOR_STEPS = vec3(255.0), NORMAL_STEPS = vec3(2046.0, 2046.0, 1023.0);
// Emission is stored as this share of its square root.
const float EMISSIVE_SCALE = 0.25;
const uint METALLIC_STEPS = 127, UNLIT_BIT = 1u << 31;
// The bits of a float below its exponent.
const uint MANTISSA = 23;
// Just above the least float that every device keeps.
const float LEAST_FLOAT = 1.2e-38;

uint packFields(vec3 values, vec3 steps, uvec3 shifts) {
    uvec3 fields = uvec3(ivec3(clamp(values, 0.0, 1.0) * steps + 0.5)) << shifts;
    return fields.x | fields.y | fields.z;
}

vec3 unpackFields(uint word, vec3 steps, uvec3 shifts) {
    return vec3(ivec3(uvec3(word) >> shifts & (uvec3(steps) | 1))) / steps;
}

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

// The first two fields of a word.
uint packNormal(vec3 normal) {
    return packFields(vec3(foldNormal(normal), 0.0), NORMAL_STEPS, NORMAL_SHIFTS);
}

// The slack is rounded up to a power of two.
uint packAlbedo(vec3 albedo, float slack) {
    return packFields(sqrt(albedo), COLOR_STEPS, COLOR_SHIFTS) | (floatBitsToUint(slack) + (1 << MANTISSA) - 1) >> MANTISSA << 24;
}

vec3 unpackAlbedo(uint word) {
    vec3 root = unpackFields(word, COLOR_STEPS, COLOR_SHIFTS);
    return root * root;
}

float unpackSlack(uint word) {
    return uintBitsToFloat(word >> 24 << MANTISSA);
}

uint packEmission(vec3 emissive, float metallic) {
    return packFields(sqrt(emissive) * EMISSIVE_SCALE, COLOR_STEPS, COLOR_SHIFTS) | uint(int(metallic * METALLIC_STEPS + 0.5)) << 24;
}

vec3 unpackEmission(uint word) {
    return unpackAlbedo(word) / (EMISSIVE_SCALE * EMISSIVE_SCALE);
}

float unpackMetallic(uint word) {
    return float(int(word >> 24 & METALLIC_STEPS)) / METALLIC_STEPS;
}

// A record's third word: alpha, roughness, and whether its transform mirrors.
const uint ALPHA_STEPS = 65535, ROUGHNESS_STEPS = 1023, MIRRORED_BIT = 1u << 31;

uint packFinish(float alpha, float roughness, bool mirrored) {
    // An alpha that equals its cutoff must not round below it.
    return uint(ceil(alpha * ALPHA_STEPS)) | uint(roughness * ROUGHNESS_STEPS + 0.5) << 16 | (mirrored ? MIRRORED_BIT : 0);
}

vec2 unpackAlphaAndRoughness(uint word) {
    return vec2(ivec2(word & ALPHA_STEPS, word >> 16 & ROUGHNESS_STEPS)) / vec2(ALPHA_STEPS, ROUGHNESS_STEPS);
}

#endif
