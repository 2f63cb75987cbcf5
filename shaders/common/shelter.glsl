// How far a surface is cut off from the sky, and the light that leaves it.

#include "onscreen.glsl"
#include "sky.glsl"
#include "skylight.glsl"

layout(set = 0, binding = 14) uniform usampler2D shelterImage;

// Each is 1 in the open.
struct Shelter {
    float sky;  // the share of an even sky's light that arrives
    float near; // the share of directions in which nothing close by stands
    float open; // how much light the space round it has, to bounce
};

const Shelter UNSHELTERED = Shelter(1.0, 1.0, 1.0);
// What hides the sky is taken to be this bright, against the open ground.
const float BOUNCE = 0.8;
// A surface that is translucent, or in a mirror, asks this many directions.
const uint LAYER_DIRECTIONS = 8;

// For a surface that the image doesn't hold.
Shelter shelterOffScreen(Surface s) {
    if (!SKY_SHADOW || s.slack == 0.0) return UNSHELTERED;
    const uint STRIDE = SKY_DIRECTIONS / LAYER_DIRECTIONS;
    float chance = TEMPORAL ? noiseAt(s.pixel.xy, view.turn) : 0.5;
    SkyPoint point = skyReceiver(s.position, s.faceNormal, s.slack, chance);
    vec2 sum = vec2(0.0);
    for (uint i = 0; i < LAYER_DIRECTIONS; i++) {
        uint way = i * STRIDE + (uint(chance * STRIDE) + STRIDE - i % STRIDE) % STRIDE;
        sum += vec2(skyThrough(point, way, s.faceNormal, false), 1.0) * max(dot(skyRows.directions[way].xyz, s.faceNormal), 0.02);
    }
    return Shelter(sum.x / sum.y, 1.0, min(2.0 * sum.x / sum.y, 1.0));
}

// For one that it does.
Shelter shelterOnScreen(Surface s) {
    if (!SHELTERED) return shelterOffScreen(s);
    if (s.slack == 0.0) return UNSHELTERED;
    vec2 place = 0.5 * (s.pixel.xy - 0.5), high = fract(place) * 0.98 + 0.01, low = 1.0 - high;
    Quad quad = quadNear(shelterImage, floor(place) + 1.0, s);
    vec4 weights = quad.weights * vec4(high.y, high.y, low.y, low.y) * vec4(low.x, high.x, high.x, low.x);
    // What is thinner than two pixels may have only the sky round it.
    vec3 roots = min(((quad.bytes * weights).xyz + 1e-20) / (dot(weights, vec4(1.0)) + 1e-20), 1.0);
    return Shelter(roots.x * roots.x, roots.y, roots.z * roots.z);
}

float indoors(Shelter shelter) {
    return (1.0 - shelter.open) * (1.0 - shelter.sky);
}

// What is left of the `light` that the open sky and the ground would give from round a direction.
vec3 sheltered(vec3 light, vec3 direction, Shelter shelter) {
    if (!SKY_SHADOW) return light;
    float upward = 0.5 + 0.5 * dot(direction, view.up), bounced = shelter.near * shelter.open;
    return light * mix(bounced, shelter.sky, upward) + view.ground * (gain() * BOUNCE * bounced * upward * (1.0 - shelter.sky));
}
