// From a surface to a pixel: the sun, lamps, the sky and fog.

#include "direct.glsl"
#include "debug.glsl"
#include "fog.glsl"
#include "backdrop.glsl"
#include "shelter.glsl"
#include "tone.glsl"

layout(set = 0, binding = 11) uniform sampler2DArray fogVolume;
layout(set = 0, binding = 13) uniform sampler2D skyGloss;

// Below the greatest number in half precision, with room for blending.
const float BRIGHTEST = 16384.0;

// What a surface of some roughness mirrors of the open sky.
vec3 skyReflection(vec3 mirrored, vec3 normal, float roughness) {
    if (!REFLECTIONS) return skyAmbient(mirrored);
    float alpha = max(roughness * roughness, LEAST_ALPHA), width = float(textureSize(skyGloss, 0).x);
    // A rough lobe leans toward the normal.
    vec3 direction = view.skyFromWorld * normalize(mix(mirrored, normal, alpha * alpha) + HALFWAY_NUDGE * normal);
    vec3 color = textureLod(skyGloss, panoramaUv(direction), log2(alpha * width / ROUGHEST_WIDTH)).rgb;
    return color * view.skyTint * gain() + nightGlow(direction.y);
}

// In alpha, the share of its direct light that shadows take. `opacity` scales the light that the body scatters.
vec4 reflectedLight(Surface s, vec3 sunVisibility, Shelter shelter, float opacity) {
    vec3 toEye = towardEye(s.position);
    Finish finish = finishOf(s, toEye, opacity);
    vec3 sunlight = view.sunlight * incidence(s.normal, s.faceNormal, view.toSun);
    vec3 direct = reflectance(s, finish, s.normal, toEye, view.toSun) * sunlight * sunVisibility;
    vec2 arriving = vec2(luminance(sunlight * sunVisibility), luminance(sunlight));
    if (LAMPLIT && !s.unlit) {
        Lamplight lamps = lamplight(s, toEye, finish);
        direct += lamps.reflected * view.perLux;
        arriving += vec2(luminance(lamps.arrived), lamps.unshadowed) * view.perLux;
    }

    vec3 mirrored = 2.0 * finish.nv * s.normal - toEye, bounce = vec3(0.0);
    if (METERED) bounce = (metered.bounce + metered.fill * (indoors(shelter) * (1.0 + dot(metered.lean, s.normal)))) * shelter.near;
    vec3 scattered = sheltered(skyAmbient(s.normal), s.normal, shelter) + bounce;
    vec3 glossy = sheltered(skyReflection(mirrored, s.normal, s.roughness), mirrored, shelter) + bounce;
    mat2x3 response = evenResponse(s, finish);
    // The material's own occlusion and the march find the same creases.
    float occlusion = SKY_SHADOW ? min(s.occlusion / max(shelter.near, 0.01), 1.0) : s.occlusion;
    vec3 light = direct * gain() + (response[0] * scattered + response[1] * glossy) * occlusion + s.emissive * view.stops;
    return s.unlit ? vec4(s.albedo * opacity, 0.0) : vec4(light, (arriving.y - arriving.x) / max(arriving.y, LEAST_FLOAT));
}

vec4 shade(Surface s, HeliodonSample sun, Shelter shelter, float opacity) {
    if (DISPLAY == DISPLAY_SHADOW) return vec4(dot(sun.light, vec3(1.0 / 3.0)));
    if (DISPLAY == DISPLAY_SKY) return vec4(shelter.sky);
    if (DISPLAY == DISPLAY_LAMPS) {
        if (!LAMPLIT) return vec4(0.0);
        Lamplight lamps = lamplight(s, vec3(0.0), Finish(vec3(0.0), vec3(0.0), 0.0));
        return vec4(luminance(lamps.arrived) / max(lamps.unshadowed, LEAST_FLOAT));
    }
    if (DISPLAY != DISPLAY_LIT) s.albedo = debugColor(s, sun);
    return reflectedLight(s, sun.light, shelter, opacity);
}

// Two taps a ray apart cancel the rays' alternating jitter.
vec4 fogLayer(float layer) {
    vec2 uv = gl_FragCoord.xy * view.inverseSize, offset = 0.5 / vec2(textureSize(fogVolume, 0).xy);
    return 0.5 * (textureLod(fogVolume, vec3(uv - offset, layer), 0.0) + textureLod(fogVolume, vec3(uv + offset, layer), 0.0));
}

// Light scattered toward the eye in front of a view depth, and in alpha the share of what lies behind that survives.
vec4 fogBefore(float depth) {
    float layer = fogShare(depth) * float(textureSize(fogVolume, 0).z) - 1.0;
    // A layer may have been lit by a lamp or the sky behind the surface that lies in it.
    if (LAMPLIT || SKY_SHADOW) layer = max(layer - 1.0, -1.0);
    return mix(layer < 0.0 ? vec4(0.0, 0.0, 0.0, 1.0) : fogLayer(floor(layer)), fogLayer(floor(layer) + 1.0), fract(layer));
}

vec3 fogged(vec3 color, float viewDepth) {
    vec4 fog = FOGGY ? fogBefore(viewDepth) : vec4(0.0, 0.0, 0.0, 1.0);
    return min(color * fog.a + fog.rgb, BRIGHTEST);
}

// For an opaque surface, from what `shade` gives.
vec4 toTarget(vec4 light, bool unlit) {
    if (TONE_MAP) return vec4(encode(unlit ? light.rgb : toneMap(light.rgb)), 1.0);
    return vec4(light.rgb, 1.0 + (unlit ? view.marks.x : -view.marks.y * light.a));
}

vec4 skyPixel() {
    if (DISPLAY == DISPLAY_SHADOW || DISPLAY == DISPLAY_SKY) return vec4(1.0);
    if (DISPLAY == DISPLAY_LAMPS) return vec4(0.0, 0.0, 0.0, 1.0);
    vec3 color = PLAIN_BACKGROUND ? view.background.rgb : backdrop(-towardEye(positionAt(gl_FragCoord.xy, 1.0)));
    vec4 pixel = toTarget(vec4(fogged(color, fogDepth(1.0)), 0.0), PLAIN_BACKGROUND);
    return PLAIN_BACKGROUND ? pixel * view.background.a : pixel;
}
