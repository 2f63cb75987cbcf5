// What shading needs to know about a point, and its 16 bytes in the G-buffer.

struct Surface {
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
};

// Octahedral coordinates from 0 to 1 (Cigolle and others, 2014).
vec2 foldNormal(vec3 n) {
    vec2 p = n.xy / dot(abs(n), vec3(1.0));
    vec2 side = step(0.0, p) * 2.0 - 1.0;
    return 0.5 + 0.5 * (n.z < 0.0 ? (1.0 - abs(p.yx)) * side : p);
}

vec3 unfoldNormal(vec2 folded) {
    vec2 p = folded * 2.0 - 1.0;
    float z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(p + min(z, 0.0) * (step(0.0, p) * 2.0 - 1.0), z));
}

// Each word's first three fields, as shifts and as greatest values. Normals have an even greatest value, so
// that the axes are exact.
const uvec3 COLOR_SHIFTS = uvec3(0, 8, 16), NORMAL_SHIFTS = uvec3(0, 11, 22);
const vec3 COLOR_STEPS = vec3(255.0), NORMAL_STEPS = vec3(2046.0, 2046.0, 1023.0);

uint packFields(vec3 values, vec3 steps, uvec3 shifts) {
    uvec3 fields = uvec3(ivec3(clamp(values, 0.0, 1.0) * steps + 0.5)) << shifts;
    return fields.x | fields.y | fields.z;
}

vec3 unpackFields(uint word, vec3 steps, uvec3 shifts) {
    return vec3(ivec3(uvec3(word) >> shifts & (uvec3(steps) | 1))) / steps;
}

// Emission is stored as this share of its square root.
const float EMISSIVE_SCALE = 0.25;

uvec4 packSurface(Surface s) {
    uint slackExponent = (floatBitsToUint(s.slack) + 0x7fffff) >> 23;
    return uvec4(
        packFields(sqrt(s.albedo), COLOR_STEPS, COLOR_SHIFTS) | slackExponent << 24,
        packFields(vec3(foldNormal(s.normal), s.roughness), NORMAL_STEPS, NORMAL_SHIFTS),
        packFields(vec3(foldNormal(s.faceNormal), s.occlusion), NORMAL_STEPS, NORMAL_SHIFTS),
        packFields(sqrt(s.emissive) * EMISSIVE_SCALE, COLOR_STEPS, COLOR_SHIFTS)
            | uint(int(s.metallic * 127.0 + 0.5)) << 24 | uint(s.unlit) << 31);
}

Surface unpackSurface(uvec4 words, vec3 position) {
    vec3 albedo = unpackFields(words.x, COLOR_STEPS, COLOR_SHIFTS);
    vec3 shading = unpackFields(words.y, NORMAL_STEPS, NORMAL_SHIFTS);
    vec3 face = unpackFields(words.z, NORMAL_STEPS, NORMAL_SHIFTS);
    vec3 emissive = unpackFields(words.w, COLOR_STEPS, COLOR_SHIFTS) / EMISSIVE_SCALE;
    return Surface(position, unfoldNormal(shading.xy), unfoldNormal(face.xy), albedo * albedo, emissive * emissive,
                   float(int(words.w >> 24 & 127)) / 127.0, shading.z, face.z, uintBitsToFloat(words.x >> 24 << 23),
                   words.w >> 31 == 1);
}
