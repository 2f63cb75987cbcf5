// The material of the instance being drawn. The including shader declares `factors`, from the instance's record.

#include "../resident/tables.glsl"

layout(set = 1, binding = 0) readonly buffer Materials { Material materials[]; };

#define material materials[factors.w]

// What every pixel reads comes with the instance, which spares it the table.
vec4 baseColorFactor() {
    return vec4(unpackUnorm2x16(factors.x), unpackUnorm2x16(factors.y));
}

vec2 metallicRoughnessFactors() {
    return unpackUnorm2x16(factors.z);
}
