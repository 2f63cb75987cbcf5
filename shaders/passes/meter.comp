#version 460
// Sets the exposure from the light that falls on a grid of the surfaces in view. It runs before they are lit, so even a
// first frame is right; and it ignores their colours, so black stays black and snow stays white. It also
// finds the light that bounces round in view, for where neither the sky nor a lamp reaches.

#define METER
#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/direct.glsl"
#include "../common/shelter.glsl"

layout(local_size_x = WORKGROUP * 2) in;

layout(push_constant) uniform Meter {
    float open;     // how bright the open air looks with no gain
    float dimmest;  // the least light from lamps that it exposes for
    float keeps;    // the share of the last frame's figures
    float adapts;   // 1, or 0 to leave the exposure as it is
} meter;
layout(set = 0, binding = 15) uniform usampler2D gbuffer;
layout(set = 0, binding = 16) uniform sampler2D depthBuffer;

const uvec2 GRID = uvec2(32, 16);
const uint POINTS_IN_GRID = GRID.x * GRID.y, THREADS = WORKGROUP * 2;
// Between these shares of the open air's light, there is no gain. Outside them it makes up this power of the gap,
const vec2 STEADY = vec2(0.3, 1.6);
const float ADAPTING = 0.92;
// to no more than this.
const float MOST_GAIN = 40.0;
// Lamps are exposed for the points that have these ranks among all, and those above count for this much.
const vec2 LAMP_RANKS = vec2(0.75, 0.96);
const float HOT_SPOT = 0.15, LAMP_WHITE = 0.6;
// Their light comes back from all round by this share of its mean.
const float LAMP_BOUNCE = 0.12;

// Daylight that has got indoors comes back by this much of what surfaces reflect, which takes in further bounces,
const float SURFACE_BOUNCE = 2.0;
// and by this much of what crosses the air, which stands for the surfaces that are out of view.
const float AIR_BOUNCE = 0.7;
// This share of the points must be indoors for half of that.
const float INDOOR_SHARE = 0.25;

shared float lamplights[POINTS_IN_GRID];
shared vec4 sums[THREADS];

// The sum of each thread's value, in a fixed order.
vec4 total(vec4 value) {
    barrier();
    sums[gl_LocalInvocationIndex] = value;
    barrier();
    value = vec4(0.0);
    for (uint i = 0; i < THREADS; i++) value += sums[i];
    return value;
}

void main() {
    // Of the daylight: the root of its share, which a bright window then doesn't outweigh; and what bounces indoors, with
    // how many points are there.
    vec4 lampsAndDay = vec4(0.0), indoors = vec4(0.0);
    for (uint i = gl_LocalInvocationIndex; i < POINTS_IN_GRID; i += THREADS) {
        vec2 cell = vec2(i % GRID.x, i / GRID.x), chance = vec2(noiseAt(cell, view.turn), noiseAt(cell.yx + 7.0, 4 * view.turn));
        vec2 pixel = min(floor((cell + chance) / (GRID * view.inverseSize)), 1.0 / view.inverseSize - 1.0);
        float z = texelFetch(depthBuffer, ivec2(pixel), 0).r, light = 0.5 * meter.open;
        vec3 lamps = vec3(0.0);
        Surface s = unpackSurface(texelFetch(gbuffer, ivec2(pixel), 0), vec3(pixel + 0.5, z));
        if (z != 0.0 && !s.unlit) {
            Shelter shelter = shelterOnScreen(s);
            vec3 day = view.sunlight * sunAt(s).light * incidence(s.normal, s.faceNormal, view.toSun);
            day += sheltered(daylight(s.normal), s.normal, shelter);
            light = luminance(day) / view.stops;
            if (LAMPLIT) lamps = lamplight(s, vec3(0.0), Finish(vec3(0.0), vec3(0.0), 0.0)).arrived * (view.perLux / view.stops);
            if (SKY_SHADOW) {
                vec3 inAir = s.position * (1.0 - 0.6 * chance.x * view.eye.w) + s.faceNormal * pixelSizeAt(s.position);
                // Walls and floors are seldom blue, so it loses the sky's colour.
                float crossing = luminance(daylight(view.up)) * skyInAir(inAir, (i * 5 + view.turn * 11) % SKY_DIRECTIONS);
                float inside = pow((1.0 - shelter.open) * (1.0 - shelter.sky) + 1e-10, 4.0);
                indoors += vec4(SURFACE_BOUNCE * day * s.albedo + AIR_BOUNCE * crossing, 1.0) * inside;
            }
        }
        lamplights[i] = luminance(lamps);
        lampsAndDay += vec4(lamps, sqrt(light / meter.open));
    }
    vec4 mean = total(lampsAndDay) / POINTS_IN_GRID;
    indoors = total(indoors) / POINTS_IN_GRID;
    vec3 fill = indoors.rgb * indoors.w / (indoors.w * indoors.w + INDOOR_SHARE * INDOOR_SHARE);
    // One coloured wall would otherwise dye the room.
    fill = mix(fill, vec3(luminance(fill)), 0.6);

    float ranked = 0.0;
    for (uint i = gl_LocalInvocationIndex; LAMPLIT && i < POINTS_IN_GRID; i += THREADS) {
        float light = lamplights[i], below = 0.0;
        for (uint j = 0; j < POINTS_IN_GRID; j++) below += float(lamplights[j] < light || (lamplights[j] == light && j < i));
        below /= POINTS_IN_GRID;
        ranked += light * (below < LAMP_RANKS.x ? 0.0 : below < LAMP_RANKS.y ? 1.0 : HOT_SPOT);
    }
    float lamps = total(vec4(ranked)).x / (POINTS_IN_GRID * (LAMP_RANKS.y - LAMP_RANKS.x) * LAMP_WHITE);
    if (gl_LocalInvocationIndex != 0) return;

    float day = mean.w * mean.w + luminance(fill) * indoors.w / (view.stops * meter.open);
    float white = max(pow(day / clamp(day, STEADY.x, STEADY.y) + 1e-10, ADAPTING), 1.0 / MOST_GAIN);
    // Lamps that outshine the daylight are exposed for, however dim it is.
    float lampShare = lamps / (lamps + 4.0 * day * meter.open + meter.dimmest);
    white = max(white * pow(max(lamps, meter.dimmest) / white, lampShare), lamps);
    white = mix(1.0, white, meter.adapts);
    vec4 found = vec4(min(LAMP_BOUNCE * mean.rgb / white, LAMP_BOUNCE) * view.stops, -log2(white));
    fill /= white;
    if (meter.keeps > 0.0) {
        found = mix(found, vec4(metered.bounce, log2(metered.gain)), meter.keeps);
        fill = mix(fill, metered.fill, meter.keeps);
    }
    metered.bounce = found.rgb;
    metered.gain = exp2(found.w);
    metered.fill = fill;
}
