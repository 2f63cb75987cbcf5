#version 460
// Asks a few of the sky's directions whether they reach a surface; each four by four texels ask them all. A direction is
// blocked if its map says so, or if a short march over the depth buffer meets something, which finds entities and what is
// finer than a map's texel. So no occluder counts twice.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/noise.glsl"
#include "../common/skylight.glsl"

layout(set = 0, binding = 15) uniform usampler2D gbuffer;
layout(set = 0, binding = 16) uniform sampler2D depthBuffer;

layout(location = 0) out uvec2 words;

const uint PATTERN = 16, ASKED = SKY_DIRECTIONS / PATTERN;
// No direction's weight is greater.
const float HEAVIEST = 1.6;
const int STEPS = 6;
// As shares of the picture's height: how far a march goes, and how thick what it meets is taken to be.
const float MARCH = 0.35, THICKNESS = 0.2;
// In pixels' widths: how far above the surface it starts.
const float MARCH_LIFT = 1.0;
// How open the space round a surface is, is asked on the way to the eye, between these shares of the picture's height.
const vec2 OPENNESS_REACH = vec2(0.08, 0.35);
// As a share of the picture's height.
const float INDOOR_BLUR = 0.13;

float viewDepth(float z) {
    return (view.depthFromZ.x * z + view.depthFromZ.y) / max(view.depthFromZ.z * z + view.depthFromZ.w, LEAST_FLOAT);
}

// 0 if something on screen stands on the way from `start`, and otherwise 1.
float march(vec3 start, vec3 way, float thickness, float chance) {
    vec4 origin = view.clipFromPosition * vec4(start, 1.0), stride = view.clipFromPosition * vec4(way, 0.0);
    float free = 1.0;
    for (int i = 0; i < STEPS; i++) {
        float share = (float(i) + chance) / STEPS;
        share *= share * share;
        vec4 clip = origin + stride * share;
        float behind = dot(start + way * share, view.forward) - viewDepth(textureLod(depthBuffer, clip.xy / clip.w * 0.5 + 0.5, 0.0).r);
        if (behind > 0.0 && behind < thickness * (0.06 + share) && max(abs(clip.x), abs(clip.y)) < clip.w) free = 0.0;
    }
    return free;
}

// Fifteen places on in the spiral is about a quarter of a turn round.
uint wayOf(uint rank, uint i) {
    return i * PATTERN + (rank - i) % PATTERN;
}

// Indoors only a few directions find a window, and each would draw its outline. So there the maps are asked about a
// point round this one, if the picture shows it to be on the same plane and so in the same room.
vec3 neighbour(Surface s, float chance, uint rank) {
    const float GOLDEN_ANGLE = 2.399963;
    float turn = GOLDEN_ANGLE * float(rank % PATTERN + view.turn * PATTERN), pixel = pixelSizeAt(s.position);
    if (TEMPORAL) turn += radians(360.0) * noiseAt(floor(gl_FragCoord.xy / 4.0), 0);
    vec3 across = normalize(cross(s.faceNormal, abs(s.faceNormal.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
    vec3 aside = (across * cos(turn) + cross(s.faceNormal, across) * sin(turn)) * (sqrt(chance) * INDOOR_BLUR * pixel / view.inverseSize.y);
    vec4 clip = view.clipFromPosition * vec4(s.position + aside, 1.0);
    vec2 at = clamp(floor((clip.xy / clip.w * 0.5 + 0.5) / view.inverseSize), vec2(0.0), 1.0 / view.inverseSize - 1.0) + 0.5;
    float z = texelFetch(depthBuffer, ivec2(at), 0).r;
    vec3 seen = positionAt(at, z);
    return clip.w > 0.0 && z > 0.0 && abs(dot(seen - s.position, s.faceNormal)) < pixel ? seen : s.position;
}

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    float z = texelFetch(depthBuffer, 2 * texel, 0).r;
    words = uvec2(floatBitsToUint(z), 0);
    if (z == 0.0) return;
    Surface s = unpackSurface(texelFetch(gbuffer, 2 * texel, 0), vec3(vec2(2 * texel) + 0.5, z));
    vec3 toEye = towardEye(s.position);
    if (s.sprite) s.normal = s.faceNormal = normalize(toEye + 1.01 * view.up);

    // Bayer's order, so that neighbours differ most.
    uvec2 bits = uvec2(texel.x ^ texel.y, texel.y) & 3;
    uint rank = ((bits.x & 1) << 3 | (bits.y & 1) << 2 | bits.x & 2 | bits.y >> 1) + view.turn * 7;
    float chance = (float((rank * 5 + view.turn * 3) % PATTERN) + 0.5) / PATTERN;
    float pixel = pixelSizeAt(s.position), height = pixel / view.inverseSize.y;
    // A wide lens would take it past the eye.
    float reach = min(height, 1.5 * length(s.position) + height * (1.0 - view.eye.w));
    vec4 sum = vec4(0.0);
    for (uint i = 0; i < ASKED; i++) {
        vec3 nearer = s.position + toEye * (reach * mix(OPENNESS_REACH.x, OPENNESS_REACH.y, fract(chance + float(i) / ASKED)));
        sum.w += HEAVIEST * skyInAir(nearer, wayOf(rank + PATTERN / 2, i));
    }
    bool isIndoors = sum.w == 0.0;
    SkyPoint point = skyReceiver(isIndoors ? neighbour(s, chance, rank) : s.position, s.faceNormal, s.slack, chance);
    vec3 start = s.position + s.faceNormal * (MARCH_LIFT * pixel);
    for (uint i = 0; i < ASKED; i++) {
        uint way = wayOf(rank, i);
        vec4 direction = skyRows.directions[way];
        float facing = dot(direction.xyz, s.faceNormal), stagger = fract(chance + float(i) / ASKED);
        float weight = facing > 0.0 ? max(dot(direction.xyz, s.normal), 0.0) * direction.w : 0.0;
        // One that lies behind the surface is marched the other way, for what stands below.
        float free = march(start, direction.xyz * (sign(facing) * MARCH * reach), THICKNESS * reach, stagger);
        sum.xyz += vec3(weight * free * skyThrough(point, way, s.faceNormal, isIndoors), weight, HEAVIEST * free);
    }
    words.y = packUnorm4x8(sum / (HEAVIEST * ASKED));
}
