#version 460
// A mesh as a camera sees it.

#include "../common/variant.glsl"
#include "../common/vertex.glsl"
#include "../common/view.glsl"

layout(location = 0) out vec3 vertexPosition;
layout(location = 1) out vec3 vertexNormal;
layout(location = 5) flat out uint facetNormal;

// The motion pass must find the very same depths.
invariant gl_Position;

void main() {
    vec3 position = placeVertex(view.windPhase);
    vertexPosition = position;
    // The cofactor matrix carries normals through any scale or shear.
    vec3 normal = meshNormal * mat3(cross(row1.xyz, row2.xyz), cross(row2.xyz, row0.xyz), cross(row0.xyz, row1.xyz));
    normal *= ((factors.z & MIRRORED_BIT) != 0 ? -1.0 : 1.0) / max(axisSum(normal), LEAST_FLOAT);
    vertexNormal = normal * inversesqrt(max(dot(normal, normal), LEAST_FLOAT));
    vec3 toEye = view.eye.xyz - position * view.eye.w;
    if (FACETED) facetNormal = packNormal(faceforward(normal, -toEye, normal));
    if (BLENDED) position += toEye * view.decalLift;
    gl_Position = view.clipFromPosition * vec4(position, 1.0);
    if (POINTS) gl_PointSize = 1.0;
}
