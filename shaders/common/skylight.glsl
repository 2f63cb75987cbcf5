// Reads the sky's maps: see renderer/shadows/sky.

struct Shell {
    vec3 center;
    float perTexel;
    float depth; // of its centre
    uint slot;
};

layout(set = 0, binding = 8) readonly buffer SkyRows {
    vec3 up;
    uint count;
    vec4 room;                                // the centre of the cube round the eye, and its reach
    Shell shells[SKY_SHELLS];                 // from the smallest
    vec4 directions[SKY_DIRECTIONS];          // each with the solid angle that it stands for
    vec2 places[SKY_SHELLS * SKY_DIRECTIONS]; // of each shell's centre, in each of its maps
} skyRows;
layout(set = 0, binding = 9) uniform sampler2DArray skyMaps;

// A shell gives way to the next over this share of its radius.
const float SHELL_BLEND = 0.25;
// In texels: how far a receiver is moved along its normal, and along its plane toward the eye. That way is known to be free, so it takes
// a point in a corner away from the wall that a texel would otherwise reach through.
const float SKY_LIFT = 0.1, SKY_RETREAT = 0.8;
// A texel's ray starts where it leaves the receiver's plane, but no more than this many texels on.
const float LONGEST_START = 6.0, LATE_DOUBT = 2.0;
// In texels of height.
const float CLOSE_BLOCKER = 6.0;

// A point as its shell sees it.
struct SkyPoint {
    vec3 at;     // in texels from the centre
    float depth;
    uint shell;  // or the count, if it is in none
    uint slot;
};

// `chance` runs from 0 to 1, and picks one of two shells where they blend.
SkyPoint skyPoint(vec3 position, vec3 lift, float chance) {
    SkyPoint point = SkyPoint(vec3(0.0), 0.0, SKY_SHELLS, 0);
    float radius = SKY_RADIUS * (1.0 - SHELL_BLEND * chance);
    for (uint i = SKY_SHELLS; i-- > 0;) {
        Shell shell = skyRows.shells[i];
        vec3 at = (position + view.skyMapsEye - shell.center) * shell.perTexel;
        // The last has no next, and may hold a small scene only just.
        float most = i + 1 == skyRows.count ? SKY_RADIUS + 0.5 : radius;
        if (i < skyRows.count && dot(at, at) < most * most) point = SkyPoint(at + lift, shell.depth, i, shell.slot);
    }
    return point;
}

// The share of one direction's light that reaches a point on a surface with this unit normal. A `wary` lookup takes one
// close blocker to stand for all four texels, so that none reaches round a wall.
float skyThrough(SkyPoint point, uint way, vec3 normal, bool wary) {
    if (point.shell == SKY_SHELLS) return 1.0;
    vec3 toward = skyRows.directions[way].xyz, right = normalize(cross(skyRows.up, toward)), down = cross(right, toward);
    vec2 at = skyRows.places[point.shell * SKY_DIRECTIONS + way] + point.at * mat2x3(right, down), corner = round(at);
    vec4 casters = textureGather(skyMaps, vec3(corner / SKY_TEXELS, point.slot * SKY_DIRECTIONS + way));
    vec2 high = at - corner + 0.5, low = 1.0 - high;
    vec4 dx = vec4(-high.x, low.xx, -high.x), dy = vec4(low.yy, -high.yy);
    vec3 plane = normal * mat3(right, down, toward);
    vec4 start = clamp(-(dx * plane.x + dy * plane.y) / max(plane.z, 1e-3), 0.0, LONGEST_START);
    vec4 heights = dot(point.at, skyRows.up) + dy * dot(down, skyRows.up) + start * dot(toward, skyRows.up);
    vec4 above = (point.depth - casters - 0.5 / 65535.0) * SKY_DEPTH_TEXELS - heights, lit = step(above, vec4(0.0));
    if (wary && dot(1.0 - lit, step(above, vec4(CLOSE_BLOCKER))) > 0.0) return 0.0;
    // A ray that starts late may start beyond a ceiling, so its light counts only where no other is blocked.
    vec4 weights = (vec4(high.y, high.y, low.y, low.y) * vec4(low.x, high.x, high.x, low.x) + 0.01) / (1.0 + LATE_DOUBT * start * lit);
    return dot(lit, weights) / dot(weights, vec4(1.0));
}

SkyPoint skyReceiver(vec3 position, vec3 normal, float slack, float chance) {
    // A slack that covers a whole sprite would reach through walls.
    position += normal * min(slack, 2.0 * pixelSizeAt(position));
    vec3 toEye = towardEye(position);
    return skyPoint(position, normal * SKY_LIFT + (toEye - normal * dot(toEye, normal)) * SKY_RETREAT, chance);
}

float skyInAir(vec3 position, uint way) {
    // A low ray meets a near wall at all but the same height, so rounding must favour the wall.
    return skyThrough(skyPoint(position, skyRows.up * (SKY_DEPTH_TEXELS / -65535.0), 0.0), way, skyRows.up, true);
}
