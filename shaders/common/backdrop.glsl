// The sky as it shows behind the scene.

#include "panorama.glsl"
#include "sky.glsl"

layout(set = 0, binding = 12) uniform sampler2D skyBackdrop;

// The radius of the sun's disc and the moon's, in radians: a little over the true one, so that they show.
const float DISC_RADIUS = 0.008;
// The brightness of each, against a white surface in its light.
const float SUN_DISC = 400.0, MOON_DISC = 12.0;
// The ring that haze puts round them: its brightness, and its radius.
const float RING = 0.7, RING_RADIUS = 0.05;
// The atmosphere's bare land is dull, so the haze at its horizon is drawn out over it.
const float LAND_HAZE = 0.15;
// Stars lie in a grid of this many cells to a radian. The brightest is this bright, over a pixel of this many radians.
const float STAR_CELLS = 70.0, STAR = 0.9, STAR_PIXEL = 1e-3;

vec3 scatter(ivec3 cell) {
    uvec3 bits = uvec3(cell) * uvec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    uint mixed = bits.x ^ bits.y ^ bits.z;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    return vec3(uvec3(mixed ^ mixed >> 13) * uvec3(0x297a2d39u, 0x1b873593u, 0xcc9e2d51u) >> 8) / float(1 << 24);
}

float stars(vec3 direction, float pixel) {
    vec3 cell = floor(direction * STAR_CELLS), chance = scatter(ivec3(cell));
    vec3 offset = direction - normalize(cell + 0.3 + 0.4 * chance);
    float rank = fract(chance.x * 97.0), width = min(max(pixel, 0.5 * STAR_PIXEL), 0.2 / STAR_CELLS);
    return STAR * pow(rank, 40.0) * min(STAR_PIXEL / pixel, 1.0) * max(1.0 - dot(offset, offset) / (width * width), 0.0);
}

vec3 backdrop(vec3 direction) {
    vec3 own = view.skyFromWorld * direction;
    // Under an orthographic lens all pixels look one way.
    float pixel = view.pixelSize * view.eye.w, texel = PANORAMA_SPAN.x / float(textureSize(skyBackdrop, 0).x);
    vec3 hazy = vec3(own.x, own.y * (own.y < 0.0 && view.disc > 0.0 ? LAND_HAZE : 1.0), own.z);
    vec3 color = textureLod(skyBackdrop, panoramaUv(hazy), log2(max(pixel / texel, 1.0))).rgb * view.skyTint;
    float off = distance(direction, view.toSun), above = view.disc * clamp(own.y / DISC_RADIUS + 1.0, 0.0, 1.0);
    float disc = clamp((DISC_RADIUS - off) / max(pixel, 1e-6) + 0.5, 0.0, 1.0), ring = RING_RADIUS / (RING_RADIUS + off);
    color += view.sunlight * (above * view.eye.w * (RING * ring * ring * ring + disc * (view.night > 0.0 ? MOON_DISC : SUN_DISC)));
    color *= gain();
    if (view.night > 0.0) color += nightGlow(own.y) + stars(direction, max(pixel, 1e-6)) * view.eye.w * view.night * view.stops * smoothstep(0.0, 0.3, own.y);
    return color;
}
