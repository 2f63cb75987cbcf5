#version 460
// A mesh as a camera sees it.

#include "../common/variant.glsl"
#include "../common/vertex.glsl"
#include "../common/view.glsl"

layout(location = 8) in vec2 slackAndNormalScale;

layout(location = 0) out vec4 positionAndSlack;
layout(location = 1) out vec3 vertexNormal;

// A blended surface is drawn this many pixels' widths nearer the eye, so that a decal wins over the surface that it
// lies in, however the rasteriser rounds the two.
const float DECAL_LIFT = 0.1;

void main() {
    vec3 position = placeVertex(view.windPhase);
    positionAndSlack = vec4(position, slackAndNormalScale.x);
    // The cofactor matrix carries normals through any scale or shear.
    mat3 cofactors = mat3(cross(row1.xyz, row2.xyz), cross(row2.xyz, row0.xyz), cross(row0.xyz, row1.xyz));
    vertexNormal = meshNormal * cofactors * slackAndNormalScale.y;
    vertexNormal *= inversesqrt(max(dot(vertexNormal, vertexNormal), 1e-30));
    if (BLENDED) position += (view.eye.xyz - position * view.eye.w) * (DECAL_LIFT * view.pixelSize);
    gl_Position = view.clipFromPosition * vec4(position, 1.0);
    if (POINTS) gl_PointSize = 1.0;
}
