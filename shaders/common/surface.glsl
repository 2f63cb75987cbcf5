// What shading needs to know about a point, and its 16 bytes in the G-buffer.

#include "packing.glsl"

struct Surface {
    vec3 pixel;      // as gl_FragCoord has it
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
    bool sprite;     // it stands for something round, and faces every light
};

// The word of the face's normal has a bit less for its third field, and that bit for sprites.
const vec3 FACE_STEPS = vec3(NORMAL_STEPS.xy, 511.0);
const uint SPRITE_BIT = 1u << 31;

// `normals` are its two, from packNormal.
uvec4 packSurface(Surface s, uvec2 normals) {
    return uvec4(packAlbedo(s.albedo, s.slack),
                 normals.x | packFields(vec3(0.0, 0.0, s.roughness), NORMAL_STEPS, NORMAL_SHIFTS),
                 normals.y | packFields(vec3(0.0, 0.0, s.occlusion), FACE_STEPS, NORMAL_SHIFTS) | (s.sprite ? SPRITE_BIT : 0),
                 packEmission(s.emissive, s.metallic) | (s.unlit ? UNLIT_BIT : 0));
}

Surface unpackSurface(uvec4 words, vec3 pixel) {
    vec3 shading = unpackFields(words.y, NORMAL_STEPS, NORMAL_SHIFTS);
    vec3 face = unpackFields(words.z, FACE_STEPS, NORMAL_SHIFTS);
    return Surface(pixel, positionAt(pixel.xy, pixel.z), unfoldNormal(shading.xy), unfoldNormal(face.xy), unpackAlbedo(words.x),
                   unpackEmission(words.w), unpackMetallic(words.w), shading.z, face.z, unpackSlack(words.x),
                   (words.w & UNLIT_BIT) != 0, (words.z & SPRITE_BIT) != 0);
}
