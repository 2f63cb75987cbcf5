// Heliodon's shadow lookups for the sun and for lamps: selection, bias and filtering, for any fragment or compute shader.
//
// Define any of these before including it:
//   HELIODON_SET       the descriptor set (0)
//   HELIODON_BINDING   the uniform buffer's binding (0); the depth map takes the next, and the tint map the one after
//   HELIODON_FILTER    the filter that the settings name (HELIODON_BILINEAR)
//   HELIODON_TINTED    whether translucent casters colour the light (false)
//   HELIODON_ANYWHERE  whether points may lie outside the view that the cascades were fitted to (false)
//   HELIODON_TEMPORAL  whether a temporal filter follows (false). The soft filter then takes a few taps, turned by
//                      heliodonNoise, which you set from 0 to 1 for each pixel and frame
//   HELIODON_LAMP_BINDING  the binding of the lamps' storage buffer; the atlas takes the next (none: no heliodonLamplight)
//   HELIODON_LAMP_CASTER   for the fragment shader of a caster under lamps, which gets heliodonLampDepth and nothing else
// The filter and the three after it may be specialization constants. A shader need not bind what it doesn't call.
//
// Positions are relative to the origin that the uniforms were made for.

#ifndef HELIODON_SHADOWS_GLSL
#define HELIODON_SHADOWS_GLSL

// The lamps' atlas holds a depth as a share of the lamp's range, in 16 bits of that share's own floating-point form. So a
// step is a three-thousandth of the depth at most, over these 22 octaves.
const int HELIODON_LEAST_DEPTH_BITS = (127 - 22) << 23;
const float HELIODON_DEPTH_BITS = float(22 << 23);

#ifdef HELIODON_LAMP_CASTER

// What the fragment shader of a caster must write to gl_FragDepth, for any kind of lamp.
float heliodonLampDepth() {
    float stored = float(floatBitsToInt(1.0 / gl_FragCoord.w) - HELIODON_LEAST_DEPTH_BITS) / HELIODON_DEPTH_BITS;
    // Under parallel rays w is 2, as it is elsewhere only out of range. Depth is 0 within a lamp's clearance.
    return clamp(gl_FragCoord.w < 1.0 ? gl_FragCoord.z : gl_FragCoord.z > 0.0 ? stored : 1.0, 0.0, 1.0);
}

#else

#define HELIODON_HARD 0
#define HELIODON_BILINEAR 1
#define HELIODON_SMOOTH 2
#define HELIODON_SOFT 3

#ifndef HELIODON_SET
#define HELIODON_SET 0
#endif
#ifndef HELIODON_BINDING
#define HELIODON_BINDING 0
#endif
#ifndef HELIODON_FILTER
#define HELIODON_FILTER HELIODON_BILINEAR
#endif
#ifndef HELIODON_ANYWHERE
#define HELIODON_ANYWHERE false
#endif
#ifndef HELIODON_TEMPORAL
#define HELIODON_TEMPORAL false
#endif

float heliodonNoise = 0.0;

struct HeliodonCascade {
    mat3x4 texelFromPosition;  // transposed; to texels from the window's centre, and depth from 0 to 1
    float far;                 // the view depth at which its weight reaches 0,
    float blendRate;           // and how fast
    vec2 edge;                 // the distance from the window's centre at which its weight reaches 0,
    vec2 center;               // (where that centre is stored, since the layer wraps)
    float edgeRate;            // and how fast
    float lift;                // how far receivers' planes are raised along their normals, in world units
    vec2 texelSize;
    float depthRange;
    float depthBias;
    vec2 smoothRadius;         // in world units, at `near` and at `far`
    float near;
    float penumbra;            // the widest radius that the window has room for, in world units
};

layout(set = HELIODON_SET, binding = HELIODON_BINDING, std140) uniform HeliodonShadows {
    vec3 viewAxis;
    float creaseSlope;         // how steeply a surface beside a receiver may rise toward the sun and not shade it
    uint cascadeCount;
    float resolution;
    float strength;
    float sunSpread;           // the tangent of the sun's angular radius
    HeliodonCascade cascades[8];
    uvec4 usableTiles[64];     // 32 by 32 bits for each window
    uvec4 changedTiles[64];
} heliodon;

layout(set = HELIODON_SET, binding = HELIODON_BINDING + 1) uniform sampler2DArray heliodonDepthMap;
#ifdef HELIODON_TINTED
layout(set = HELIODON_SET, binding = HELIODON_BINDING + 2) uniform sampler2DArray heliodonTintMap;
#endif

// A receiver as one cascade sees it.
struct HeliodonReceiver {
    uint cascade;
    vec2 texel;      // its place in the layer
    float depth;     // with the bias taken off
    vec2 slope;      // its plane's change in depth for each texel
    vec2 crease;     // the same for `creaseSlope`
    float liftDepth; // the depth that a lift of one world unit takes off
};

// The patch of a surface that one pixel shows.
struct HeliodonPixel {
    vec3 along;  // from one end to the other of its long axis, which runs away from the eye
    float width; // across that
};

// Below this cosine to the sun, a plane is treated as no steeper.
const float HELIODON_LEAST_FACING = 0.03;
// Far from the receiver its plane says less about its surface, so wide kernels lift it by this much of their reach.
const float HELIODON_KERNEL_LIFT = 0.3;
// A true edge runs near the middle between a lit texel and a dark one, so the bilinear ramp is made this much
// steeper. Its skirts are what blinks as pixels slide over a thin shadow.
const float HELIODON_EDGE_CONTRAST = 2.0;
// The smooth filter turns from a tent to the pixel's own shape as that grows between these lengths, in texels,
const vec2 HELIODON_LONG_PIXEL = vec2(4.0, 8.0);
// and follows it for at most this many, which the windows' margins allow for.
const float HELIODON_LONGEST_PIXEL = 24.0;
// A penumbra's radius is a mean over its casters, so some of them lie a little outside its cone.
const float HELIODON_CONE_ROOM = 1.1;
// The gaps, in pixels or texels, at which a pane starts to tint what is behind it and does so in full. Nearer than
// that it is a decal, whose own colour is already blended over the same spot.
const vec2 HELIODON_PANE_GAP = vec2(0.5, 2.5);
// That unit is at least this many steps of the tint map's depths.
const float HELIODON_PANE_STEPS = 8.0;
// The soft filter counts a caster that lies within this many of its penumbra's radii,
const float HELIODON_SEARCH_ROOM = 6.0;
// takes between these many taps, or before a temporal filter this many,
const vec2 HELIODON_SOFT_TAPS = vec2(8.0, 64.0);
const float HELIODON_TEMPORAL_TAPS = 4.0;
// and falls back on the receiver's own texels, with this weight, if none of them has a say.
const float HELIODON_FALLBACK_WEIGHT = 1e-3;
// The rounding of a position that a shader has worked out, as a share of its length.
const float HELIODON_ROUNDING = 4e-7;

// The depths that casters must beat at the centres of texels `dx` and `dy` away: the receiver's plane, or a cone
// round it where that is nearer the sun, since beside a crease the surface leaves the plane.
vec4 heliodonPlane(HeliodonReceiver r, vec4 dx, vec4 dy) {
    return r.depth + min(dx * r.slope.x + dy * r.slope.y, -abs(dx) * r.crease.x - abs(dy) * r.crease.y);
}

// The depths of the four texels round a corner of the grid, in the order of textureGather.
vec4 heliodonCasters(HeliodonReceiver r, vec2 corner) {
    return textureGather(heliodonDepthMap, vec3(corner / heliodon.resolution, r.cascade));
}

// 1 for each of those that leaves the receiver lit.
vec4 heliodonLit(HeliodonReceiver r, vec2 corner, vec4 casters) {
    vec2 d = corner - r.texel;
    return step(heliodonPlane(r, d.x + vec4(-0.5, 0.5, 0.5, -0.5), d.y + vec4(0.5, 0.5, -0.5, -0.5)), casters);
}

float heliodonWeigh(vec4 quad, vec2 low, vec2 high) {
    return dot(quad, vec4(low.x * high.y, high.x * high.y, high.x * low.y, low.x * low.y));
}

float heliodonBilinear(HeliodonReceiver r, vec2 offset) {
    vec2 corner = round(r.texel + offset), high = r.texel + offset - corner + 0.5;
    if (HELIODON_FILTER == HELIODON_HARD) high = step(0.5, high);
    return heliodonWeigh(heliodonLit(r, corner, heliodonCasters(r, corner)), 1.0 - high, high);
}

float heliodonSharpen(float lit, float contrast) {
    return clamp(0.5 + contrast * (lit - 0.5), 0.0, 1.0);
}

// A tent of any radius from 1 to 3 texels.
float heliodonTent(HeliodonReceiver r, vec2 radius) {
    vec2 sum = vec2(0.0);
    for (int y = -2; y <= 2; y += 2) {
        for (int x = -2; x <= 2; x += 2) {
            vec2 corner = round(r.texel) + vec2(x, y), d = corner - r.texel;
            vec2 low = max(radius - abs(d - 0.5), 0.0), high = max(radius - abs(d + 0.5), 0.0);
            vec4 lit = heliodonLit(r, corner, heliodonCasters(r, corner));
            sum += vec2(heliodonWeigh(lit, low, high), (low.x + high.x) * (low.y + high.y));
        }
    }
    return sum.x / sum.y;
}

// The mean over a strip that is `span` long, from taps that zigzag along it a gather's width apart. Each
// is a receiver of its own on the same plane.
float heliodonStrip(HeliodonReceiver r, vec2 span, float width) {
    vec2 aside = normalize(span).yx * vec2(0.25, -0.25) * width;
    float taps = 2.0 * ceil(0.25 * length(span)), lit = 0.0, i = 0.5;
    do {
        HeliodonReceiver tap = r;
        tap.texel += span * (i / taps - 0.5);
        tap.depth = min(r.depth + dot(tap.texel - r.texel, r.slope), 1.0);
        lit += heliodonBilinear(tap, aside);
        aside = -aside;
    } while (++i < taps);
    return lit / taps;
}

// A tent, or the whole pixel where that is longer, as on distant ground: there a fence's shadow would alias.
float heliodonSmooth(HeliodonReceiver r, float worldRadius, vec3 pixelAlong) {
    HeliodonCascade c = heliodon.cascades[r.cascade];
    vec2 radius = clamp(worldRadius / c.texelSize, 1.0, 3.0), span = (pixelAlong * mat3(c.texelFromPosition)).xy;
    r.depth -= HELIODON_KERNEL_LIFT * (radius.x - 1.0) * c.texelSize.x * r.liftDepth;
    float texels = length(span), share = smoothstep(HELIODON_LONG_PIXEL.x, HELIODON_LONG_PIXEL.y, texels), lit = 0.0;
    if (share < 1.0) lit += (1.0 - share) * heliodonTent(r, radius);
    if (share > 0.0) lit += share * heliodonStrip(r, span * min(HELIODON_LONGEST_PIXEL / texels, 1.0), radius.x);
    return lit;
}

// Percentage-closer soft shadows (Fernando, 2005). The search spirals out geometrically, so that it finds a
// thin caster near by as surely as a wide one far up.
float heliodonSoft(HeliodonReceiver r) {
    // The last few search taps all lie on the rim.
    const int SEARCH_TAPS = HELIODON_TEMPORAL ? 6 : 24, RIM_TAPS = HELIODON_TEMPORAL ? 2 : 4;
    const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);
    HeliodonCascade c = heliodon.cascades[r.cascade];
    float texel = max(c.texelSize.x, c.texelSize.y), depth = r.depth, spread = c.depthRange * heliodon.sunSpread;
    if (c.penumbra < 0.5 * texel) return heliodonBilinear(r, vec2(0.0));

    float turn = radians(360.0) * heliodonNoise, stagger = HELIODON_TEMPORAL ? fract(13.0 * heliodonNoise) : 0.5;
    vec2 direction = HELIODON_TEMPORAL ? vec2(cos(turn), sin(turn)) : vec2(1.0, 0.0), found = vec2(0.0);
    float reach = 0.25 * texel, growth = pow(c.penumbra / reach, 1.0 / float(SEARCH_TAPS - RIM_TAPS));
    if (HELIODON_TEMPORAL) reach *= pow(growth, stagger);
    for (int i = 0; i < SEARCH_TAPS; i++) {
        vec2 corner = round(r.texel + min(reach, c.penumbra) * direction / c.texelSize);
        vec4 casters = heliodonCasters(r, corner), radii = (depth - casters) * spread;
        // A caster counts if its penumbra comes anywhere near.
        vec4 counts = (1.0 - heliodonLit(r, corner, casters)) * step(reach - texel, HELIODON_SEARCH_ROOM * radii);
        found += vec2(dot(counts, radii), dot(counts, vec4(1.0)));
        direction = GOLDEN_TURN * direction;
        reach = min(reach * growth, c.penumbra);
    }
    float radius = min(found.x / max(found.y, 1.0), c.penumbra);
    if (radius < 0.25 * min(c.texelSize.x, c.texelSize.y)) return heliodonBilinear(r, vec2(0.0));

    // Each tap spans a texel, so a narrow penumbra needs few.
    float taps = clamp(ceil(4.0 * radius * radius / (c.texelSize.x * c.texelSize.y)), HELIODON_SOFT_TAPS.x, HELIODON_SOFT_TAPS.y), i = stagger;
    if (HELIODON_TEMPORAL) taps = HELIODON_TEMPORAL_TAPS;
    vec2 sum = HELIODON_FALLBACK_WEIGHT * vec2(heliodonBilinear(r, vec2(0.0)), 1.0);
    do {
        reach = radius * sqrt(i / taps);
        r.depth = depth - HELIODON_KERNEL_LIFT * reach * r.liftDepth;
        vec2 at = r.texel + reach * direction / c.texelSize, corner = round(at), high = at - corner + 0.5;
        vec4 casters = heliodonCasters(r, corner), lit = heliodonLit(r, corner, casters);
        // What lies outside the cone from the receiver to the sun's disc hides none of it, and has no say: the
        // ground before a ramp, under a low sun.
        vec4 counts = max(lit, step(reach - texel, HELIODON_CONE_ROOM * (depth - casters) * spread));
        sum += vec2(heliodonWeigh(lit, 1.0 - high, high), heliodonWeigh(counts, 1.0 - high, high));
        direction = GOLDEN_TURN * direction;
    } while (++i < taps);
    return sum.x / sum.y;
}

#ifdef HELIODON_TINTED
// How far behind each of four panes a receiver's plane lies, from 0 (not at all) to 1. It rises over a few pixels
// and not at a step, so that the rounding of depths draws no pattern under a pane that lies close.
vec4 heliodonBehind(vec4 plane, vec4 panes, float unit) {
    return clamp(((plane - panes) / unit - HELIODON_PANE_GAP.x) / (HELIODON_PANE_GAP.y - HELIODON_PANE_GAP.x), 0.0, 1.0);
}
#endif

// The tint map has half the resolution, and two layers for each cascade:
//   layer i                 the product of all the panes in front of the opaque casters | the first pane's depth
//   layer i + cascadeCount  the first pane's colour                                     | 1 - the depth of the last in that product
// A receiver takes a colour only if it is behind every pane in it.
vec3 heliodonTint(HeliodonReceiver r, float pixel) {
#ifdef HELIODON_TINTED
    if (HELIODON_TINTED) {
        vec2 corner = 2.0 * round(0.5 * r.texel), d = corner - r.texel, high = 0.5 - 0.5 * d;
        vec3 all = vec3(corner / heliodon.resolution, r.cascade), first = all + vec3(0.0, 0.0, heliodon.cascadeCount);
        vec4 plane = min(r.depth + (d.x + vec4(-1, 1, 1, -1)) * r.slope.x + (d.y + vec4(1, 1, -1, -1)) * r.slope.y, 1.0);
        HeliodonCascade c = heliodon.cascades[r.cascade];
        float unit = max(sqrt(c.texelSize.x * c.texelSize.y) * r.liftDepth, HELIODON_PANE_STEPS / 65535.0);
        vec4 behindFirst = heliodonBehind(plane, textureGather(heliodonTintMap, all, 3), max(unit, pixel * r.liftDepth));
        if (behindFirst != vec4(0.0)) {
            vec4 behindAll = min(behindFirst, heliodonBehind(plane, 1.0 - textureGather(heliodonTintMap, first, 3), unit));
#define HELIODON_TAKEN(channel) heliodonWeigh(max(behindFirst * (1.0 - textureGather(heliodonTintMap, first, channel)), \
                                                  behindAll * (1.0 - textureGather(heliodonTintMap, all, channel))), 1.0 - high, high)
            return 1.0 - vec3(HELIODON_TAKEN(0), HELIODON_TAKEN(1), HELIODON_TAKEN(2));
#undef HELIODON_TAKEN
        }
    }
#endif
    return vec3(1.0);
}

// The tile that holds a texel, which is counted from the window's centre.
uvec2 heliodonTile(vec2 texel) {
    return uvec2(clamp(ivec2(texel * 32.0 / heliodon.resolution + 16.0), 0, 31));
}

// Whether a tile is up to date (x), and whether this frame changed it (y).
bvec2 heliodonTileState(uint cascade, uvec2 tile) {
    uint row = 8 * cascade + tile.y / 4;
    return bvec2(uvec2(heliodon.usableTiles[row][tile.y % 4], heliodon.changedTiles[row][tile.y % 4]) >> tile.x & 1);
}

// The light that reaches a receiver, according to one cascade. `at` is its texel and depth there.
vec3 heliodonFilter(uint cascade, vec3 at, vec3 normal, float slack, float smoothRadius, HeliodonPixel pixel) {
    HeliodonCascade c = heliodon.cascades[cascade];
    // The normal along the light's axes, times a texel's width and height, and the depth range.
    vec3 size = vec3(c.texelSize, c.depthRange);
    vec3 plane = normal * mat3(c.texelFromPosition) * size * size;
    float liftDepth = 1.0 / max(abs(plane.z), HELIODON_LEAST_FACING * c.depthRange);
    float depth = min(at.z, 1.0) - c.depthBias - (c.lift + slack) * liftDepth;
    vec2 slope = plane.xy * (plane.z < 0.0 ? liftDepth : -liftDepth);
    vec2 crease = c.texelSize * (heliodon.creaseSlope / c.depthRange);
    HeliodonReceiver r = HeliodonReceiver(cascade, at.xy + c.center, depth, slope, crease, liftDepth);

    // With no view depth to go by, take the middle of the cascade's range.
    if (HELIODON_ANYWHERE) smoothRadius = 0.5 * (c.smoothRadius.x + c.smoothRadius.y);
    float lit = HELIODON_FILTER == HELIODON_SOFT   ? heliodonSoft(r)
              : HELIODON_FILTER == HELIODON_SMOOTH ? heliodonSmooth(r, smoothRadius, pixel.along)
                                                   : heliodonSharpen(heliodonBilinear(r, vec2(0.0)), HELIODON_EDGE_CONTRAST);
    return lit * heliodonTint(r, pixel.width);
}

// Rises with view depth without a step, so that it is the same on both sides of each split.
float heliodonSmoothRadius(float viewDepth) {
    float radius = heliodon.cascades[0].smoothRadius.x;
    for (uint i = 1; i < heliodon.cascadeCount; i++) {
        HeliodonCascade c = heliodon.cascades[i];
        if (viewDepth > c.near && c.far > c.near) {
            radius = mix(c.smoothRadius.x, c.smoothRadius.y, min((viewDepth - c.near) / (c.far - c.near), 1.0));
        }
    }
    return radius;
}

struct HeliodonSample {
    vec3 light;  // the share of the sun's light that arrives
    int cascade; // the one that counted for most, or -1
    vec2 texel;  // from the centre of that one's window
};

// `normal` is the unit normal of the triangle itself, not the one that it is shaded with; either side will do.
// `slack` is how far, in world units, rounding may have put `position` from the surface. `pixel` comes from
// heliodonPixel.
//
// Cascades are tried from the finest. Each takes a share of the weight that is left: all of it inside its depth
// range and window, less toward their ends. So one loop selects, blends, falls through and fades out.
HeliodonSample heliodonSample(vec3 position, vec3 normal, float slack, HeliodonPixel pixel) {
    HeliodonSample result = HeliodonSample(vec3(1.0), -1, vec2(0.0));
    float viewDepth = dot(heliodon.viewAxis, position), left = 1.0, most = 0.0;
    float smoothRadius = HELIODON_FILTER == HELIODON_SMOOTH && !HELIODON_ANYWHERE ? heliodonSmoothRadius(viewDepth) : 0.0;
    // The test comes last because lavapipe runs on past a `break` with no lane active, and can crash there.
    uint i = 0;
    do {
        if (HELIODON_ANYWHERE || viewDepth < heliodon.cascades[i].far) {
            HeliodonCascade c = heliodon.cascades[i];
            vec3 at = vec4(position, 1.0) * c.texelFromPosition;
            vec2 room = c.edge - abs(at.xy);
            float weight = left * min(min(room.x, room.y) * c.edgeRate, 1.0);
            if (HELIODON_ANYWHERE) weight *= float(heliodonTileState(i, heliodonTile(at.xy)).x) * step(abs(at.z - 0.5), 0.5);
            else weight *= min((c.far - viewDepth) * c.blendRate, 1.0);
            if (weight > 0.0) {
                result.light -= weight * (1.0 - heliodonFilter(i, at, normal, slack, smoothRadius, pixel));
                left -= weight;
                if (weight > most) result = HeliodonSample(result.light, int(i), at.xy);
                most = max(most, weight);
            }
        }
    } while (++i < heliodon.cascadeCount && left > 0.0);
    result.light = 1.0 - heliodon.strength * (1.0 - result.light);
    return result;
}

// The same at a bare point.
HeliodonSample heliodonSample(vec3 position, vec3 normal, float slack) {
    return heliodonSample(position, normal, slack, HeliodonPixel(vec3(0.0), 0.0));
}

// The patch that a pixel `width` wide covers, on a surface that is seen from the unit direction `toEye`.
HeliodonPixel heliodonPixel(vec3 normal, vec3 toEye, float width) {
    float facing = dot(normal, toEye);
    return HeliodonPixel((toEye - normal * facing) * (width / max(abs(facing), HELIODON_LEAST_FACING)), width);
}

// The share of the sun's light that reaches a surface. See heliodonSample.
vec3 heliodonSunlight(vec3 position, vec3 normal) {
    return heliodonSample(position, normal, HELIODON_ROUNDING * length(position)).light;
}

// The same for a point in the air.
vec3 heliodonSunlightInAir(vec3 position) {
    return heliodonSample(position, normalize(heliodon.cascades[0].texelFromPosition[2].xyz), 0.0).light;
}

#ifdef HELIODON_LAMP_BINDING

// One of the ways that a lamp looks.
struct HeliodonLampFace {
    uint map;    // its column and row in the atlas, its size, and how much of its weight the next has; 0 if it has none
    uint fading; // the map that it had before
};

struct HeliodonLamp {
    vec3 position;
    uint shape;      // one of those below, or 0 if it casts no shadow
    vec4 rotation;   // a quaternion, from the world's axes to its own
    float far;       // the depth that is stored as 1
    float zoom;      // takes a face's x and y, at depth 1, to -1..1
    float strength;  // these two are read from the first row
    float bias;
    HeliodonLampFace faces[6];
    vec4 windows[6]; // a directional lamp's: the middle of each, from its position and along its axes, and its zoom
};

layout(set = HELIODON_SET, binding = HELIODON_LAMP_BINDING, std430) readonly buffer HeliodonLamps {
    HeliodonLamp heliodonLamps[];
};
layout(set = HELIODON_SET, binding = HELIODON_LAMP_BINDING + 1) uniform sampler2D heliodonLampAtlas;

// Six faces along the world's axes; six along its own; one; or windows on parallel rays.
const uint HELIODON_PLAIN_CUBE = 1, HELIODON_CUBE = 2, HELIODON_SINGLE = 3, HELIODON_PARALLEL = 4;
// Texels round a face that its map holds too.
const float HELIODON_BORDER = 2.0;
// How far receivers' planes are raised along their normals, in texels; but of a map of at least this many to a side.
const float HELIODON_LAMP_LIFT = 0.15, HELIODON_COARSEST_BIASED = 256.0;
// A map is starved where its texels are longer than these many pixels: not at all, and fully.
const vec2 HELIODON_STARVED = vec2(2.0, 4.0);
// Every map is coarse somewhere near the eye, so from 2 to this power texels up, one may be coarser: by this much more
// for each doubling, and at most this many times.
const uint HELIODON_FINE_ORDER = 16;
const vec2 HELIODON_GRACE = vec2(0.85, 4.0);
// Half a step of a stored depth, and a little more.
const float HELIODON_LAMP_ROUNDING = 0.75 / 65535.0;
// Neighbouring texels show one surface if their depths differ by less than this many texels' widths.
const float HELIODON_STEEPEST = 40.0;
// A caster that shows no surface must be this many times as much nearer the lamp as it is to the side.
const float HELIODON_LAMP_CREASE = 4.0;
// How far a surface that is carried on may be off: in texels, and as a share of its slope.
const vec2 HELIODON_FOOT = vec2(0.3, 0.3);
// See HELIODON_EDGE_CONTRAST.
const float HELIODON_LAMP_CONTRAST = 1.5;

// A receiver in the space of a face.
struct HeliodonLampReceiver {
    vec2 at;         // from -1 to 1 across the face
    float depth;
    vec2 normal;     // across the face, on the lamp's side
    float facing;    // the height above its plane that a unit of depth toward the lamp gains
    float width;     // of the face, at its distance
    float zoom;
    float far;
    bool parallel;
    float slack;
    float perPixel;  // the inverse of a pixel's width, or 0
    float bias;
    vec2 atlasTexel; // a texel's size in texture coordinates
};

// How one map's texels lie round a receiver.
struct HeliodonLampGrid {
    vec2 corner;  // the nearest, in the atlas
    vec2 offset;  // to that, in texels
    vec2 pitch;   // from one texel's ray to the next: at depth 1, unless rays are parallel
    float lift;   // of the receiver's plane
    float pixels; // how many a texel's longer side spans, less its grace
};

// Four texels, in the order of textureGather.
struct HeliodonLampQuad {
    vec4 nearer; // how much less their casters' depths are than the receiver's
    vec4 above;  // how far those stand above its lifted plane
};

// Those round a corner that is `steps` from the nearest.
HeliodonLampQuad heliodonLampQuad(HeliodonLampReceiver r, HeliodonLampGrid grid, vec2 steps) {
    vec4 stored = textureGather(heliodonLampAtlas, (grid.corner + steps) * r.atlasTexel) + HELIODON_LAMP_ROUNDING;
    vec4 depths = r.far * (r.parallel ? 3.0 * stored - 2.0 : intBitsToFloat(ivec4(stored * HELIODON_DEPTH_BITS) + HELIODON_LEAST_DEPTH_BITS));
    vec2 rise = grid.pitch * r.normal;
    vec4 aside = dot(grid.offset + steps, rise) + vec4(-0.5, 0.5, 0.5, -0.5) * rise.x + vec4(0.5, 0.5, -0.5, -0.5) * rise.y;
    vec4 nearer = r.depth - depths;
    return HeliodonLampQuad(nearer, nearer * r.facing + (r.parallel ? aside : aside * depths) - grid.lift);
}

// 1 for each texel that has no caster above the receiver's plane and this much nearer the lamp.
vec4 heliodonLampLit(HeliodonLampQuad quad, vec4 clearance) {
    return step(min(quad.above, quad.nearer - clearance), vec4(0.0));
}

// The same for sixteen texels, row by row, from the quads at the top left, top right, bottom left and bottom right.
mat4 heliodonLampRows(HeliodonLampQuad a, HeliodonLampQuad b, HeliodonLampQuad c, HeliodonLampQuad d, float clearance) {
    vec4 all = vec4(clearance);
    mat4 lit = mat4(heliodonLampLit(a, all), heliodonLampLit(b, all), heliodonLampLit(c, all), heliodonLampLit(d, all));
    return mat4(lit[0].wz, lit[1].wz, lit[0].xy, lit[1].xy, lit[2].wz, lit[3].wz, lit[2].xy, lit[3].xy);
}

// The light near a shadow's edge, from the sixteen texels round the receiver.
float heliodonLampEdge(HeliodonLampReceiver r, HeliodonLampGrid grid) {
    // The top left, top right, bottom left and bottom right. Of their texels, the four in the middle, and how those differ
    // from their outward neighbours across and down.
    HeliodonLampQuad a = heliodonLampQuad(r, grid, vec2(-1.0, -1.0)), b = heliodonLampQuad(r, grid, vec2(1.0, -1.0));
    HeliodonLampQuad c = heliodonLampQuad(r, grid, vec2(-1.0, 1.0)), d = heliodonLampQuad(r, grid, vec2(1.0, 1.0));
#define HELIODON_PICK(field, i, j, k, l) vec4(c.field.i, d.field.j, b.field.k, a.field.l)
    HeliodonLampQuad inner = HeliodonLampQuad(HELIODON_PICK(nearer, z, w, x, y), HELIODON_PICK(above, z, w, x, y));
    vec4 across = inner.nearer - HELIODON_PICK(nearer, w, z, y, x), down = inner.nearer - HELIODON_PICK(nearer, y, x, w, z);
    vec4 rises = max(inner.above, max(HELIODON_PICK(above, w, z, y, x), HELIODON_PICK(above, y, x, w, z)));
#undef HELIODON_PICK

    // Where three texels show one surface, it is carried on to the receiver's own ray. In front of it is a lit crease.
    vec2 texel = grid.pitch * (r.parallel ? 1.0 : r.depth), high = 0.5 - grid.offset;
    vec4 dx = vec4(high.x, 1.0 - high.xx, high.x), dy = vec4(1.0 - high.yy, high.yy);
    vec4 isSurface = step(abs(across), vec4(HELIODON_STEEPEST * texel.x)) * step(abs(down), vec4(HELIODON_STEEPEST * texel.y));
    vec4 cone = HELIODON_LAMP_CREASE * r.bias * (dx * texel.x + dy * texel.y);
    vec4 clearance = mix(cone, grid.lift - dx * across - dy * down, isSurface), lit = heliodonLampLit(inner, clearance);

    // Behind the foot of a wall it is dark, whatever the other texels say. An overhang, unlike a wall, would have gone on
    // to hide what they show.
    vec4 hides = inner.nearer + max(max(across - inner.nearer.yxwz, down - inner.nearer.wzyx), across + down - inner.nearer.zwxy);
    vec4 doubt = texel.x + HELIODON_FOOT.y * (abs(across) + abs(down));
    vec4 inFront = heliodonLampLit(HeliodonLampQuad(inner.nearer, rises), clearance + doubt);
    vec4 open = max(1.0 - isSurface * step(hides, vec4(HELIODON_FOOT.x * texel.x)), inFront);

    if (HELIODON_FILTER == HELIODON_HARD) high = step(0.5, high);
    float light = heliodonSharpen(heliodonWeigh(lit, 1.0 - high, high), HELIODON_LAMP_CONTRAST);
    if (HELIODON_FILTER >= HELIODON_SMOOTH) {
        // A tent of radius 2, whose weights add up to 4 each way. Outer texels count only if their casters are clearly nearer.
        mat4 rows = heliodonLampRows(a, b, c, d, 2.0 * r.bias * (texel.x + texel.y));
        rows[1].yz = lit.wz;
        rows[2].yz = lit.xy;
        mat2x4 tent = outerProduct(vec4(-1.0, -1.0, 1.0, 1.0), high) + outerProduct(vec4(1.0, 2.0, 1.0, 0.0), vec2(1.0));
        light = dot(rows * tent[1], tent[0]) / 16.0;
    }
    if (grid.pixels > HELIODON_STARVED.x) {
        // A texel may be wider than a wall is thick, so one stays lit only if none round it has any caster at all.
        mat4 rows = heliodonLampRows(a, b, c, d, 0.0);
        vec4 upper = rows[0] * rows[1] * rows[2], lower = rows[1] * rows[2] * rows[3];
        vec4 sure = vec4(lower.xw, upper.wx) * vec4(lower.yy, upper.yy) * vec4(lower.zz, upper.zz);
        light = mix(light, heliodonWeigh(sure, 1.0 - high, high), smoothstep(HELIODON_STARVED.x, HELIODON_STARVED.y, grid.pixels));
    }
    return light * open.x * open.y * open.z * open.w;
}

// The light that reaches a receiver, according to one map.
float heliodonLampFilter(HeliodonLampReceiver r, uint map) {
    uint order = map >> 22 & 31, lean = uint(order > 8 && order < 21);
    // Powers of two, from their exponents. All but the least and the greatest maps are two or four times as wide as high.
    vec2 halfSize = uintBitsToFloat(uvec2(order + 253 + lean, order + 252 - lean) >> 1 << 23), reach = halfSize - HELIODON_BORDER;
    vec2 place = r.at * reach, corner = round(place);
    float texel = 0.5 * r.width * inversesqrt(halfSize.x * halfSize.y), coarsest = r.width / HELIODON_COARSEST_BIASED;
    HeliodonLampGrid grid;
    grid.corner = vec2(ivec2(map, map >> 11) & 2047) * 8.0 + halfSize + corner;
    grid.offset = corner - place;
    grid.pitch = 1.0 / (reach * r.zoom);
    grid.lift = r.slack + r.bias * HELIODON_LAMP_LIFT * min(texel, coarsest);
    float grace = clamp(1.0 + HELIODON_GRACE.x * float(int(order + 1 - HELIODON_FINE_ORDER)), 1.0, HELIODON_GRACE.y);
    grid.pixels = 0.5 * r.width * r.perPixel / (reach.y * grace);
    if (r.perPixel == 0.0 && order < HELIODON_FINE_ORDER) grid.pixels = HELIODON_STARVED.y;

    // Nearly everywhere the four nearest texels agree. No `return` here, which lavapipe would run on past.
    float light = 0.5;
    if (HELIODON_FILTER < HELIODON_SMOOTH && grid.pixels <= HELIODON_STARVED.x) {
        light = dot(heliodonLampLit(heliodonLampQuad(r, grid, vec2(0.0)), vec4(0.0)), vec4(0.25));
    }
    if (fract(light) != 0.0) light = heliodonLampEdge(r, grid);
    return light;
}

vec3 heliodonRotate(vec4 quaternion, vec3 v) {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

// From a lamp's axes to those of its face along X, Y or Z, on the side that has this sign.
vec3 heliodonToFace(vec3 v, bool alongX, bool alongY, float side) {
    return vec3(alongX ? -side * v.z : alongY ? v.x : side * v.x, alongY ? -side * v.z : v.y, side * (alongX ? v.x : alongY ? v.y : v.z));
}

// What all lamps share: the strength, the bias, and a texel's size in texture coordinates.
vec4 heliodonLampSettings() {
    return vec4(heliodonLamps[0].strength, heliodonLamps[0].bias, 1.0 / vec2(textureSize(heliodonLampAtlas, 0)));
}

// heliodonLamplight with fewer loads, for a loop over lamps that have rows. `position` is from the row's position.
float heliodonLamplightFrom(uint lamp, vec4 settings, vec3 position, vec3 normal, float slack, float pixel) {
    uint shape = heliodonLamps[lamp].shape;
    HeliodonLampReceiver r;
    r.parallel = shape == HELIODON_PARALLEL;
    r.zoom = 1.0;
    if (shape > HELIODON_PLAIN_CUBE) {
        vec4 rotation = heliodonLamps[lamp].rotation;
        position = heliodonRotate(rotation, position);
        normal = heliodonRotate(rotation, normal);
        r.zoom = heliodonLamps[lamp].zoom;
    }
    float weight = shape == 0 ? 0.0 : settings.x;

    uint face = 4;
    if (r.parallel) {
        // The finest window that holds it. Beyond the last there is no shadow.
        vec3 local;
        bool holds;
        face = ~0u;
        do {
            vec4 window = heliodonLamps[lamp].windows[++face];
            local = position - window.xyz;
            r.zoom = window.w;
            holds = r.zoom > 0.0 && all(lessThan(abs(local) * r.zoom, vec3(1.0)));
        } while (!holds && face < 5);
        position = local;
        weight *= float(holds);
    } else if (shape <= HELIODON_CUBE) {
        vec3 size = abs(position);
        bool alongX = size.x > max(size.y, size.z), alongY = !alongX && size.y > size.z;
        float side = (alongX ? position.x : alongY ? position.y : position.z) < 0.0 ? -1.0 : 1.0;
        face = (alongX ? 0 : alongY ? 2 : 4) + uint(side < 0.0);
        position = heliodonToFace(position, alongX, alongY, side);
        normal = heliodonToFace(normal, alongX, alongY, side);
    }

    // What has no map gets no light, which never shows in the view that the maps were planned for.
    uint map = heliodonLamps[lamp].faces[face].map;
    if (map == 0 || (!r.parallel && position.z <= 0.0)) return 1.0 - weight;
    vec3 ray = r.parallel ? vec3(0.0, 0.0, 1.0) : vec3(position.xy / position.z, 1.0);
    if (normal == vec3(0.0)) normal = vec3(0.0, 0.0, 1.0);
    float facing = -dot(normal, ray);
    r.at = clamp((r.parallel ? position.xy : ray.xy) * r.zoom, -1.0, 1.0);
    r.depth = position.z;
    r.normal = facing < 0.0 ? -normal.xy : normal.xy;
    r.facing = abs(facing);
    r.width = 2.0 * (r.parallel ? 1.0 : length(position)) / r.zoom;
    r.far = r.parallel ? 1.0 / r.zoom : heliodonLamps[lamp].far;
    r.slack = slack;
    r.perPixel = pixel > 0.0 ? 1.0 / pixel : 0.0;
    r.atlasTexel = settings.zw;
    r.bias = settings.y;

    float fading = float(int(map >> 27)) / 32.0, share = 1.0 - fading, lit = 0.0;
    do {
        lit += share * heliodonLampFilter(r, map);
        if (fading > 0.0) map = heliodonLamps[lamp].faces[face].fading;
        share = fading;
        fading = 0.0;
    } while (share > 0.0);
    return 1.0 - weight * (1.0 - lit);
}

// The share of a lamp's light that reaches a surface. `lamp` is its place in the planner's list, or its id's index.
// `normal` and `slack` are as for heliodonSample; a zero normal stands for a point in the air. `pixel` is the width of
// a pixel there, or 0 if that isn't known.
float heliodonLamplight(uint lamp, vec3 position, vec3 normal, float slack, float pixel) {
    if (lamp >= heliodonLamps.length()) return 1.0;
    return heliodonLamplightFrom(lamp, heliodonLampSettings(), position - heliodonLamps[lamp].position, normal, slack, pixel);
}

// The same, for a shader that knows neither.
float heliodonLamplight(uint lamp, vec3 position, vec3 normal) {
    return heliodonLamplight(lamp, position, normal, HELIODON_ROUNDING * length(position), 0.0);
}

#endif

#endif
#endif
