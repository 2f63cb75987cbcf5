// How a surface answers light: glTF's metallic-roughness model.

// What glTF's dielectrics reflect head on.
const float DIELECTRIC_F0 = 0.04;
// A smoother surface would shrink the sun's highlight to less than the sun's own disc.
const float LEAST_ALPHA = 0.004;
// These keep the halfway vector and the specular lobe finite when the eye is opposite the sun, or grazes the surface.
const float HALFWAY_NUDGE = 1e-6, LEAST_COSINE = 1e-3;

vec3 schlick(vec3 head, vec3 grazing, float cosine) {
    float away = 1.0 - cosine, squared = away * away;
    return mix(head, grazing, squared * squared * away);
}

// What a surface's response to any light depends on.
struct Finish {
    vec3 diffuse;
    vec3 f0;
    float nv;
};

// `opacity` scales the light that the body scatters.
Finish finishOf(Surface s, vec3 toEye, float opacity) {
    float nv = clamp(dot(s.normal, toEye), LEAST_COSINE, 1.0);
    return Finish(s.albedo * (1.0 - s.metallic) * opacity, mix(vec3(DIELECTRIC_F0), s.albedo, s.metallic), nv);
}

// Lambert and GGX, times pi.
vec3 reflectance(Surface s, Finish finish, vec3 normal, vec3 toEye, vec3 toLight) {
    vec3 halfway = normalize(toEye + toLight + HALFWAY_NUDGE * normal);
    float nl = max(dot(normal, toLight), 0.0), nh = dot(normal, halfway);
    float a = max(s.roughness * s.roughness, LEAST_ALPHA), spread = nh * nh * (a * a - 1.0) + 1.0;
    float lobe = 0.5 * a * a / (spread * spread * mix(2.0 * nl * finish.nv, nl + finish.nv, a));
    vec3 fresnel = schlick(finish.f0, vec3(1.0), clamp(dot(toEye, halfway), 0.0, 1.0));
    return finish.diffuse * (1.0 - fresnel) + fresnel * lobe;
}

// The shares of an even light that a surface scatters and that it mirrors, which for a white one add up to 1. The
// lobe's integral is Karis's fit (2014), with the light of further bounces put back (Turquin, 2019).
mat2x3 evenResponse(Surface s, Finish finish) {
    if (!REFLECTIONS) {
        // Rough enough for a sky that has only a brighter and a darker side.
        float grazing = schlick(vec3(0.0), vec3(1.0 - s.roughness), finish.nv).x, coat = mix(DIELECTRIC_F0, 1.0, grazing);
        return mat2x3(finish.diffuse * (1.0 - coat), mix(finish.f0, vec3(1.0), grazing));
    }
    vec4 fit = s.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 lobe = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * finish.nv)) * fit.x + fit.y) + fit.zw;
    float lost = 1.0 / (lobe.x + lobe.y) - 1.0, coat = (DIELECTRIC_F0 * lobe.x + lobe.y) * (1.0 + DIELECTRIC_F0 * lost);
    vec3 metal = max(s.albedo * lobe.x + lobe.y, 0.0) * (1.0 + s.albedo * lost);
    return mat2x3(finish.diffuse * (1.0 - coat), mix(vec3(coat), metal, s.metallic));
}
