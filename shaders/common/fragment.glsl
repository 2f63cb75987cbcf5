// Reads the surface under a fragment of a mesh.

#include "textures.glsl"

layout(location = 0) in vec4 positionAndSlack;
layout(location = 1) in vec3 vertexNormal;

// A vector whose squared length is less has no direction: single precision would make infinity of it.
const float TINY = 1e-30;
// An interpolated normal shorter than this says little, and may flip, so the triangle's own takes over.
const float SHORT_NORMAL = 0.2;

// Tilts a normal by the normal map, in a tangent frame found from derivatives.
vec3 applyNormalMap(vec3 normal, vec3 dx, vec3 dy) {
    vec2 uv = uvOf(NORMAL), uvDx = dFdx(uv), uvDy = dFdy(uv);
    vec3 texel = texture(normalMap, uv).xyz * 2.0 - 1.0;
    float turn = sign(uvDx.x * uvDy.y - uvDy.x * uvDx.y) * (gl_FrontFacing ? 1.0 : -1.0);
    vec3 tangent = (dx * uvDy.y - dy * uvDx.y) * turn, bitangent = (dx * uvDy.x - dy * uvDx.x) * turn;
    tangent -= normal * dot(normal, tangent);
    if (dot(tangent, tangent) < TINY) return normal;
    tangent = normalize(tangent);
    vec3 across = cross(normal, tangent);
    across *= sign(dot(across, bitangent));
    return normalize((tangent * texel.x + across * texel.y) * material.normalScale + normal * max(texel.z, 0.01));
}

// The alpha that a mask is tested with. A mipmap's is a mean, and would fall below the cutoff wherever leaves are
// sparse, so this is one of the full-size texture's. It is picked at random in a cell about a pixel wide, which
// keeps the mask's true share solid at any distance and cutoff, in a pattern that stays with the surface.
float maskAlpha() {
    // A card needs this many cells along its side for their share to be right.
    const float FEWEST_CELLS = 16.0;
    vec2 size = vec2(textureSize(baseColorMap, 0)), at = uvOf(BASE_COLOR) * size;
    vec2 footprint = clamp(max(abs(dFdx(at)), abs(dFdy(at))), vec2(1.0), max(size / FEWEST_CELLS, 1.0));
    vec2 side = exp2(floor(log2(footprint))), cell = floor(at / side);
    uvec2 key = uvec2(ivec2(cell)) * uvec2(0x9e3779b1u, 0x85ebca77u);
    uint hash = key.x ^ key.y;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    vec2 picked = (cell + unpackUnorm2x16(hash ^ hash >> 16)) * side;
    return textureLod(baseColorMap, mix(at, picked, greaterThan(side, vec2(1.0))) / size, 0.0).a;
}

Surface readSurface(out float alpha) {
    Surface s;
    s.position = positionAndSlack.xyz;
    s.slack = positionAndSlack.w;
    s.unlit = UNLIT;

    // Scaled to about unit length, so that the cross product neither underflows nor overflows.
    float scale = 1.0 / pixelSizeAt(s.position);
    vec3 dx = dFdx(s.position) * scale, dy = dFdy(s.position) * scale;
    vec3 toEye = view.eye.xyz - s.position * view.eye.w, face = cross(dx, dy);
    s.faceNormal = normalize(dot(face, face) > TINY ? faceforward(face, -toEye, face) : toEye);
    // A sprite stands for something round, whose shadow is cast by a copy turned to the sun.
    if (SPRITE) s.faceNormal = view.toSun;
    vec3 normal = (gl_FrontFacing ? vertexNormal : -vertexNormal) + s.faceNormal * max(SHORT_NORMAL - length(vertexNormal), 0.0);
    s.normal = dot(normal, normal) > TINY && !SPRITE ? normalize(normal) : s.faceNormal;
    if (hasMap(NORMAL)) s.normal = applyNormalMap(s.normal, dx, dy);

    vec4 color = untexturedColor();
    float solidity = MASKED && hasMap(BASE_COLOR) ? color.a * maskAlpha() : color.a;
    if (hasMap(BASE_COLOR)) color *= texture(baseColorMap, uvOf(BASE_COLOR));
    s.albedo = color.rgb;
    alpha = color.a;

    vec2 metalRough = vec2(material.metallic, material.roughness);
    if (hasMap(METALLIC_ROUGHNESS)) metalRough *= texture(metallicRoughnessMap, uvOf(METALLIC_ROUGHNESS)).bg;
    s.metallic = metalRough.x;
    s.roughness = metalRough.y;
    s.occlusion = hasMap(OCCLUSION) ? mix(1.0, texture(occlusionMap, uvOf(OCCLUSION)).r, material.occlusionStrength) : 1.0;
    s.emissive = hasMap(EMISSIVE) ? material.emissive * texture(emissiveMap, uvOf(EMISSIVE)).rgb : material.emissive;

    if (MASKED && solidity < material.cutoff) discard;
    return s;
}
