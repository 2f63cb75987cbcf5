// The material of the instance being drawn. The including shader declares `factors`, from the instance's record.

#include "../resident/tables.glsl"
#include "packing.glsl"

layout(set = 1, binding = 0) readonly buffer Materials { Material materials[]; };

#define material materials[factors.w]

const int BASE_COLOR = 0, METALLIC_ROUGHNESS = 1, NORMAL = 2, OCCLUSION = 3, EMISSIVE = 4, MAPS = 5;

// What every pixel reads comes with the instance, which spares it the table.
vec4 baseColorFactor() {
    return vec4(unpackAlbedo(factors.x), unpackAlphaAndRoughness(factors.z).x);
}

vec2 metallicRoughnessFactors() {
    return vec2(unpackMetallic(factors.y), unpackAlphaAndRoughness(factors.z).y);
}
