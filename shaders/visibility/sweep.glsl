// One viewpoint's share of a culling pass, and the tests that it makes of a box. Positions are relative to its origin.

struct Sweep {
    mat4 clipFromPosition;
    mat4 pixelFromPosition; // to the pixels and depths of the picture that the pyramid was built from
    mat3 facing;            // the axes that sprites take
    vec3 originHigh;
    float tolerance;        // how far a level of detail may stray at the origin,
    vec3 originLow;
    float toleranceRate;    // and how much more for each unit of distance
    vec4 eye;               // homogeneous: at infinity for parallel rays
    vec4 toSun;             // for a camera
    vec4 window;            // the least and greatest x and y in clip space
    vec2 nearer;            // the scale and offset that bring a depth a little nearer
    vec2 lastPixel;
    uint flags;
    uint counter;
    uvec2 jobs;             // the first, and one past the last
    uvec2 draws;
    uint firstGroup;        // each workgroup serves one sweep
    uint padding;
    uint tiles[TILES];      // a row of bits each
};

layout(set = 0, binding = 0) readonly buffer Sweeps { Sweep sweeps[]; };
layout(set = 0, binding = 11) uniform sampler2D pyramid;

uint which;
#define sweep sweeps[which]

// Finds the last of `count` items, from `at` on, that has `started`. Every thread takes the same number of steps.
#define FIND_LAST(at, count, started) \
    for (uint left = count, probe; left > 1; left -= left / 2) at = (probe = at + left / 2, started) ? probe : at

// In tiles: covers single-precision rounding and the rasteriser's snapping.
const float TILE_SLOP = 0.01;
// A box that spans more of the pyramid's last texels is drawn untested, so that no thread holds up the pass.
const int WIDEST_HIDDEN = 12;
const float GREATEST_FLOAT = 3e38;

struct Box {
    vec3 center;
    vec3 extent;
};

bool sweeping(uint flag) {
    return (sweep.flags & flag) != 0;
}

// A box after a projection: its three half axes, and its centre.
mat4 project(mat4 m, Box box) {
    return mat4(m[0] * box.extent.x, m[1] * box.extent.y, m[2] * box.extent.z, m * vec4(box.center, 1.0));
}

// The greatest value that a linear function of clip space takes in a box.
float most(mat4 box, vec4 plane) {
    vec4 terms = plane * box;
    return terms.w + dot(abs(terms.xyz), vec3(1.0));
}

bool touchesTiles(mat4 box) {
    vec2 reach = abs(box[0].xy) + abs(box[1].xy) + abs(box[2].xy);
    vec2 low = (box[3].xy - reach + 1.0) * (TILES / 2) - TILE_SLOP;
    vec2 high = (box[3].xy + reach + 1.0) * (TILES / 2) + TILE_SLOP;
    if (any(lessThan(high, vec2(0.0))) || any(greaterThanEqual(low, vec2(TILES)))) return false;
    uvec2 first = uvec2(max(low, 0.0)), last = uvec2(min(high, float(TILES - 1)));
    uint columns = (~0u << first.x) & (~0u >> (TILES - 1 - last.x)), found = 0, row = first.y;
    // Lavapipe 22 loses rows from this loop if it can end early.
    for (; row <= last.y; row++) found |= sweep.tiles[row] & columns;
    return found != 0;
}

bool inView(mat4 clipFromMesh, Box local) {
    mat4 box = project(clipFromMesh, local);
    if (most(box, vec4(0.0, 0.0, -1.0, 1.0)) < 0.0) return false;
    if (sweeping(SWEEP_TILED)) return touchesTiles(box);
    vec4 w = sweep.window;
    float sides = min(min(most(box, vec4(1.0, 0.0, 0.0, -w.x)), most(box, vec4(-1.0, 0.0, 0.0, w.z))),
                      min(most(box, vec4(0.0, 1.0, 0.0, -w.y)), most(box, vec4(0.0, -1.0, 0.0, w.w))));
    return sides >= 0.0 && (most(box, vec4(0.0, 0.0, 1.0, 0.0)) >= 0.0 || sweeping(SWEEP_CLAMPED));
}

// Whether every pixel that a box may cover already shows something nearer. Greater depths are nearer.
bool isHidden(mat4 pixelFromMesh, Box local) {
    mat4 box = project(pixelFromMesh, local);
    if (most(box, vec4(0.0, 0.0, 1.0, -1.0)) >= 0.0) return false;
    vec3 low = vec3(GREATEST_FLOAT), high = -low;
    for (int i = 0; i < 8; i++) {
        vec4 corner = box * vec4(vec3(ivec3(i, i >> 1, i >> 2) & 1) * 2.0 - 1.0, 1.0);
        low = min(low, corner.xyz / corner.w);
        high = max(high, corner.xyz / corner.w);
    }
    float nearest = high.z * sweep.nearer.x + sweep.nearer.y;
    vec4 pixels = clamp(vec4(low.xy - 1.0, high.xy + 1.0), vec4(0.0), sweep.lastPixel.xyxy);
    ivec4 texels = ivec4(pixels) / int(PYRAMID_TEXEL);
    // The finest level at which it spans at most three texels each way, or else the last.
    ivec2 span = texels.zw - texels.xy;
    int level = clamp(findMSB(max(span.x, span.y) - 1), 0, int(PYRAMID_LEVELS) - 1);
    texels >>= level;
    if (any(greaterThan(texels.zw - texels.xy, ivec2(WIDEST_HIDDEN)))) return false;
    ivec2 at = texels.xy;
    bool hidden;
    do {
        hidden = nearest < texelFetch(pyramid, at, level).r;
        at = at.x < texels.z ? ivec2(at.x + 1, at.y) : ivec2(texels.x, at.y + 1);
    } while (hidden && at.y <= texels.w);
    return hidden;
}
