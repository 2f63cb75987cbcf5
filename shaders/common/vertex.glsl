// A mesh's vertex and its instance's record, with what the material does to them.

layout(location = 0) in vec3 meshPosition;
layout(location = 1) in vec3 meshNormal;
layout(location = 2) in vec4 meshUvs;
layout(location = 3) in vec4 meshColor;
layout(location = 4) in vec4 row0;
layout(location = 5) in vec4 row1;
layout(location = 6) in vec4 row2;
layout(location = 7) in uvec4 factors;

layout(location = 2) out vec2 uv;
layout(location = 3) out vec4 vertexColor;
layout(location = 4) flat out uvec4 instanceFactors;

#include "material.glsl"

layout(location = 6) out vec2 movedUvs[MAPS];

// Gusts travel along the mesh's x and z as waves 8 and 16 units long, which tile from chunk to chunk.
const vec3 WIND_WAVES = radians(360.0) * vec3(1.0 / 8.0, 0.0, 1.0 / 16.0);
// This share of the sway is a flutter, so many times faster.
const float FLUTTER = 0.3, FLUTTER_RATE = 3.0;

// Fragments don't do this, since on lavapipe 22 those that only help with derivatives read zeros from a table.
void moveUv(int slot) {
    vec4 u = material.uvRows[2 * slot], v = material.uvRows[2 * slot + 1];
    vec3 given = vec3(u.w == 0.0 ? meshUvs.xy : meshUvs.zw, 1.0);
    movedUvs[slot] = vec2(dot(u.xyz, given), dot(v.xyz, given));
}

// From the mesh's space to positions relative to the viewpoint's origin.
vec3 place(vec3 position, float windPhase) {
    if (SWAYS) {
        float phase = windPhase + dot(position, WIND_WAVES);
        position += material.sway * clamp(meshUvs.z, 0.0, 1.0) * mix(sin(phase), sin(FLUTTER_RATE * phase), FLUTTER);
    }
    return vec4(position, 1.0) * mat3x4(row0, row1, row2);
}

// Places the vertex, and passes on what its fragments need of the material.
vec3 placeVertex(float windPhase) {
    instanceFactors = factors;
    if (DETAILED) {
        uv = meshUvs.xy;
        vertexColor = meshColor;
    }
    if (MOVED_MAPS) {
        if (BASE_COLOR_MAP) moveUv(BASE_COLOR);
        if (METALLIC_ROUGHNESS_MAP) moveUv(METALLIC_ROUGHNESS);
        if (NORMAL_MAP) moveUv(NORMAL);
        if (OCCLUSION_MAP) moveUv(OCCLUSION);
        if (EMISSIVE_MAP) moveUv(EMISSIVE);
    }
    return place(meshPosition, windPhase);
}
