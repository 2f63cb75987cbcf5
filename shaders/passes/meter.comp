#version 460
// Sets the exposure from the light that falls on a grid of the surfaces in view. It runs before they are lit, so even a
// first frame is right; and it ignores their colours, so black stays black and snow stays white. It also
// finds the light that bounces round, for where neither the sky nor a lamp reaches.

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
layout(set = 0, binding = 17) uniform sampler2D room;

const uvec2 GRID = uvec2(32, 16);
const uint POINTS_IN_GRID = GRID.x * GRID.y, THREADS = WORKGROUP * 2;
// Between these shares of the open air's light, there is no gain. Outside them it makes up this power of the gap,
const vec2 STEADY = vec2(0.3, 1.6);
const float ADAPTING = 0.92;
// to no more than this.
const float MOST_GAIN = 90.0;
// Lamps are exposed for the points that have these ranks among all, and those above count for this much.
const vec2 LAMP_RANKS = vec2(0.75, 0.96);
const float HOT_SPOT = 0.15, LAMP_WHITE = 0.6;
// Their light comes back from all round by this share of its mean.
const float LAMP_BOUNCE = 0.12;

// Daylight that has got indoors comes back by this many times itself, over all its bounces, and in the colour of plaster.
const vec3 INDOOR_BOUNCE = vec3(2.7, 2.5, 2.2);
// It is up to this much brighter on what faces the windows, and as much dimmer on what turns away.
const float LEAN = 0.6;
// Air that has this share of the sky is out of doors,
const float OUTDOOR_SKY = 0.3;
// and this share of the air round the eye must be indoors for half of the bounce.
const float INDOOR_SHARE = 0.2;
// The sun stands in for the directions round it, whose weights fall off this fast with the cosine.
const float SUN_FOCUS = 25.0;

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

// The mean light that falls on the walls round the eye, from what crosses the air between them; after the mean
// way that it comes from. See renderer/shadows/sky/room.rs.
vec4 indoorLight() {
    const uint COUNT = 6 * ROOM_TEXELS * ROOM_TEXELS;
    vec4 sum = vec4(0.0), ways = vec4(0.0);
    for (uint i = gl_LocalInvocationIndex; i < COUNT; i += THREADS) {
        uvec2 texel = uvec2(i / ROOM_TEXELS, i % ROOM_TEXELS);
        uint face = texel.x / ROOM_TEXELS;
        vec3 ray = vec3(face % 2 == 0 ? 1.0 : -1.0, (vec2(texel % ROOM_TEXELS) + 0.5) * (2.0 / ROOM_TEXELS) - 1.0);
        ray = face < 2 ? ray : face < 4 ? ray.zxy : ray.yzx;
        float free = min(1.0 / (ROOM_NEARS * max(1.0 - texelFetch(room, ivec2(texel), 0).r, LEAST_FLOAT)), 1.0 / length(ray));
        vec3 inAir = skyRows.room.xyz - view.skyMapsEye + ray * (skyRows.room.w * free * mix(0.1, 0.97, sqrt(noiseAt(vec2(texel), 0))));
        // The shares of the sky and of the sun, each with its weights. Each point asks every other direction.
        vec4 shares = vec4(0.0), own = vec4(0.0);
        for (uint way = (texel.x ^ texel.y) & 1; way < SKY_DIRECTIONS; way += 2) {
            vec4 direction = skyRows.directions[way];
            vec2 seen = vec2(skyInAir(inAir, way), 1.0);
            own += vec4(direction.xyz, 1.0) * seen.x;
            shares += vec4(seen * direction.w, seen * exp(SUN_FOCUS * (dot(direction.xyz, view.toSun) - 1.0)));
        }
        vec2 share = shares.xz / (shares.yw + 1e-6);
        float inside = 1.0 - smoothstep(0.0, OUTDOOR_SKY, share.x);
        // A long ray stands for more air.
        sum += vec4(vec3(share, 1.0) * (free * free), 1.0 / COUNT) * inside;
        ways += own * inside;
    }
    sum = total(sum);
    sum.xy /= sum.z + 1e-12;
    ways = total(ways);
    // A wall takes a quarter of what crosses the air. As much of the ground is seen through a window as of the sky.
    float light = sum.x * luminance(daylight(view.up) + view.ground) / 2.0 + sum.y * luminance(view.sunlight) / 4.0;
    return vec4(ways.xyz / (ways.w + 1.0), light * sum.w * sum.w / (sum.w * sum.w + INDOOR_SHARE * INDOOR_SHARE));
}

void main() {
    vec4 daylit = SKY_SHADOW ? indoorLight() : vec4(0.0);
    vec3 fill = INDOOR_BOUNCE * daylit.w, lean = LEAN * daylit.xyz;
    // The lamps' light; and the fourth root of the daylight's share, which a bright window then doesn't outweigh.
    vec4 lampsAndDay = vec4(0.0);
    for (uint i = gl_LocalInvocationIndex; i < POINTS_IN_GRID; i += THREADS) {
        vec2 cell = vec2(i % GRID.x, i / GRID.x), chance = vec2(noiseAt(cell, view.turn), noiseAt(cell.yx + 7.0, 4 * view.turn));
        vec2 pixel = min(floor((cell + chance) / (GRID * view.inverseSize)), 1.0 / view.inverseSize - 1.0);
        float z = texelFetch(depthBuffer, ivec2(pixel), 0).r, light = 0.5 * meter.open;
        vec3 lamps = vec3(0.0);
        Surface s = unpackSurface(texelFetch(gbuffer, ivec2(pixel), 0), vec3(pixel + 0.5, z));
        if (z != 0.0 && !s.unlit) {
            Shelter shelter = shelterOnScreen(s);
            vec3 day = view.sunlight * sunAt(s).light * incidence(s.normal, s.faceNormal, view.toSun);
            light = luminance(day + sheltered(daylight(s.normal), s.normal, shelter) + fill * indoors(shelter)) / view.stops;
            // A probe's faces would each find their own bounce.
            if (LAMPLIT && !SECONDARY) lamps = lamplight(s, vec3(0.0), Finish(vec3(0.0), vec3(0.0), 0.0)).arrived * (view.perLux / view.stops);
        }
        lamplights[i] = luminance(lamps);
        lampsAndDay += vec4(lamps, sqrt(sqrt(light / meter.open)));
    }
    vec4 mean = total(lampsAndDay) / POINTS_IN_GRID;

    float ranked = 0.0;
    for (uint i = gl_LocalInvocationIndex; LAMPLIT && i < POINTS_IN_GRID; i += THREADS) {
        float light = lamplights[i], below = 0.0;
        for (uint j = 0; j < POINTS_IN_GRID; j++) below += float(lamplights[j] < light || (lamplights[j] == light && j < i));
        below /= POINTS_IN_GRID;
        ranked += light * (below < LAMP_RANKS.x ? 0.0 : below < LAMP_RANKS.y ? 1.0 : HOT_SPOT);
    }
    float lamps = total(vec4(ranked)).x / (POINTS_IN_GRID * (LAMP_RANKS.y - LAMP_RANKS.x) * LAMP_WHITE);
    if (gl_LocalInvocationIndex != 0) return;

    float day = mean.w * mean.w * mean.w * mean.w;
    float white = max(pow(day / clamp(day, STEADY.x, STEADY.y) + 1e-10, ADAPTING), 1.0 / MOST_GAIN);
    // Lamps that outshine the daylight are exposed for, however dim it is, but never so that it is too bright.
    float lampShare = lamps / (lamps + 4.0 * day * meter.open + meter.dimmest);
    white = max(white * pow(max(lamps, meter.dimmest) / white, lampShare), max(lamps, min(day / STEADY.x, white)));
    white = mix(1.0, white, meter.adapts);
    vec4 found = vec4(min(LAMP_BOUNCE * mean.rgb / white, LAMP_BOUNCE) * view.stops, -log2(white));
    fill /= white;
    if (meter.keeps > 0.0 && isFinite(vec4(metered.bounce + metered.fill, metered.gain))) {
        found = mix(found, vec4(metered.bounce, log2(metered.gain)), meter.keeps);
        fill = mix(fill, metered.fill, meter.keeps);
        lean = mix(lean, metered.lean, meter.keeps);
    }
    metered.bounce = found.rgb;
    metered.gain = exp2(found.w);
    metered.fill = fill;
    metered.lean = lean;
}
