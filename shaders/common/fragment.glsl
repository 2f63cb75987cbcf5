// Reads the surface under a fragment of a mesh.

#include "textures.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 vertexNormal;

// A vector whose squared length is less has no direction: single precision would make infinity of it.
const float TINY = 1e-30;
// An interpolated normal shorter than this says little, and may flip, so the triangle's own takes over.
const float SHORT_NORMAL = 0.2;
// A normal map may not tilt a normal into the surface.
const float LEAST_MAPPED_Z = 0.01;

// The temporal filter averages over a pixel, so under it a texture can be read this many levels finer.
const float TEMPORAL_BIAS = -0.75;

vec4 read(sampler2D map, int slot) {
    return TEMPORAL ? texture(map, uvOf(slot), TEMPORAL_BIAS) : texture(map, uvOf(slot));
}

// Tilts a normal by the normal map, in a tangent frame found from derivatives.
vec3 applyNormalMap(vec3 normal, vec3 dx, vec3 dy) {
    vec2 at = uvOf(NORMAL), uvDx = dFdx(at), uvDy = dFdy(at);
    vec3 texel = read(normalMap, NORMAL).xyz * 2.0 - 1.0;
    // No normal points straight in, so this is a map with two channels.
    if (texel.z == -1.0) texel.z = sqrt(max(1.0 - dot(texel.xy, texel.xy), 0.0));
    float turn = sign(uvDx.x * uvDy.y - uvDy.x * uvDx.y) * (gl_FrontFacing ? 1.0 : -1.0);
    vec3 tangent = (dx * uvDy.y - dy * uvDx.y) * turn, bitangent = (dx * uvDy.x - dy * uvDx.x) * turn;
    tangent -= normal * dot(normal, tangent);
    if (dot(tangent, tangent) < TINY) return normal;
    tangent = normalize(tangent);
    vec3 across = cross(normal, tangent);
    across *= sign(dot(across, bitangent));
    return normalize((tangent * texel.x + across * texel.y) * material.normalScale + normal * max(texel.z, LEAST_MAPPED_Z));
}

// Its normals are left at any length, since the G-buffer keeps only their directions.
Surface readSurface(out float alpha) {
    Surface s;
    s.pixel = gl_FragCoord.xyz;
    s.position = position;
    s.slack = unpackSlack(factors.x);
    s.unlit = UNLIT;
    s.sprite = SPRITE;

    // Scaled to about unit length, so that the cross product neither underflows nor overflows.
    float scale = gl_FragCoord.w * view.pixelsPerUnit;
    vec3 dx = dFdx(s.position) * scale, dy = dFdy(s.position) * scale;
    vec3 toEye = view.eye.xyz - s.position * view.eye.w, face = cross(dx, dy);
    // Derivatives across a line are noise.
    face = FACELESS ? vertexNormal : faceforward(face, -toEye, face);
    // A sprite stands for something round, whose shadow is cast by a copy turned to the sun.
    s.faceNormal = SPRITE ? view.toSun : dot(face, face) > TINY ? face : toEye;
    float shortfall = max(SHORT_NORMAL - axisSum(vertexNormal), 0.0);
    s.faceNormal /= axisSum(s.faceNormal);
    vec3 normal = (gl_FrontFacing ? vertexNormal : -vertexNormal) + s.faceNormal * shortfall;
    s.normal = dot(normal, normal) > TINY && !SPRITE ? normal : s.faceNormal;
    if (NORMAL_MAP) s.normal = applyNormalMap(normalize(s.normal), dx, dy);

    vec4 color = untexturedColor();
    if (BASE_COLOR_MAP) color *= read(baseColorMap, BASE_COLOR);
    s.albedo = color.rgb;
    alpha = color.a;

    vec2 metalRough = metallicRoughnessFactors();
    if (METALLIC_ROUGHNESS_MAP) metalRough *= read(metallicRoughnessMap, METALLIC_ROUGHNESS).bg;
    s.metallic = metalRough.x;
    s.roughness = metalRough.y;
    s.occlusion = OCCLUSION_MAP ? mix(1.0, read(occlusionMap, OCCLUSION).r, material.occlusionStrength) : 1.0;
    s.emissive = EMITS ? material.emissive : vec3(0.0);
    if (EMITS && EMISSIVE_MAP) s.emissive *= read(emissiveMap, EMISSIVE).rgb;

    if (MASKED && isCutOut(pointColor())) discard;
    return s;
}
