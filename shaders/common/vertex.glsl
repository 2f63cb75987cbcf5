// A mesh's vertex and its instance's transform, with what the material does to them.

#include "material.glsl"

layout(location = 0) in vec3 meshPosition;
layout(location = 1) in vec3 meshNormal;
layout(location = 2) in vec4 meshUvs;
layout(location = 3) in vec4 meshColor;
layout(location = 4) in vec4 row0;
layout(location = 5) in vec4 row1;
layout(location = 6) in vec4 row2;

layout(location = 2) out vec4 uvs;
layout(location = 3) out vec4 vertexColor;

vec3 placeVertex() {
    vec3 position = meshPosition;
    if (DETAILED) {
        uvs = meshUvs;
        vertexColor = meshColor;
    }
    if (SWAYS) {
        float phase = material.windPhase + dot(position, vec3(0.785398, 0.0, 0.392699));
        position += material.sway * clamp(meshUvs.z, 0.0, 1.0) * (0.7 * sin(phase) + 0.3 * sin(3.0 * phase));
    }
    return vec4(position, 1.0) * mat3x4(row0, row1, row2);
}
