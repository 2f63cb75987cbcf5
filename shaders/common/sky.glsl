// The open sky as a light, and the exposure that all light has.

#ifndef SKY_GLSL
#define SKY_GLSL

// What the meter found. The pass that writes it defines METER.
#ifndef METER
readonly
#endif
layout(set = 0, binding = 10) buffer Metered {
    vec3 bounce; // the lamps' light that comes back from all round, as exposed
    float gain;
    vec3 fill;   // the same of the daylight that has got indoors,
    vec3 lean;   // and how that grows with a normal
} metered;

// The night sky glows with the lights below it, so exposure leaves it alone: at the horizon, and overhead.
const vec3 NIGHT_HORIZON = vec3(0.02, 0.027, 0.05), NIGHT_ZENITH = vec3(0.004, 0.008, 0.024);
// What it gives level ground, and what that gives back.
const vec3 NIGHT_LIGHT = vec3(0.012, 0.018, 0.04), NIGHT_GROUND = vec3(0.004, 0.005, 0.009);

// Multiplies the view's lights.
float gain() {
    return METERED ? metered.gain : 1.0;
}

vec3 nightGlow(float height) {
    float haze = 1.0 - abs(height);
    haze *= haze;
    haze *= haze;
    return mix(height > 0.0 ? NIGHT_ZENITH : NIGHT_GROUND, NIGHT_HORIZON, height > 0.0 ? haze : haze * haze) * view.night * view.stops;
}

// The light on a matt surface from the whole sky and the ground, before the meter's gain.
vec3 daylight(vec3 normal) {
    vec4 n = vec4(normal, 1.0);
    if (!REFLECTIONS) return max(n * mat3x4(view.ambient[0][3], view.ambient[1][3], view.ambient[2][3]), 0.0);
    return max(n * mat3x4(view.ambient[0] * n, view.ambient[1] * n, view.ambient[2] * n), 0.0);
}

// The same as exposed, with the night's glow.
vec3 skyAmbient(vec3 normal) {
    return daylight(normal) * gain() + mix(NIGHT_GROUND, NIGHT_LIGHT, 0.5 + 0.5 * dot(normal, view.up)) * (view.night * view.stops);
}

#endif
