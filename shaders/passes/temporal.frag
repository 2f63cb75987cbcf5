#version 460
// Averages a jittered picture into those before it. While nothing changes that is a plain mean, which converges on the
// supersampled picture. Otherwise what is kept must agree with the pixel's neighbours in colour (Karis, 2014), in shadow
// and in motion.

#include "../common/color.glsl"

layout(constant_id = 0) const bool STILL = false;
layout(constant_id = 1) const bool MOVES = false;
layout(constant_id = 2) const bool MOVED = false;

layout(push_constant) uniform Resolve {
    mat4 beforeFromPixel; // with no jitter in either
    vec2 inverseSize;
    float share;          // of this frame
} resolve;
layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform sampler2D history;
layout(set = 0, binding = 2) uniform sampler2D depthBuffer;
layout(set = 0, binding = 3) uniform sampler2D motion;
layout(set = 0, binding = 4) uniform sampler2D motionBefore;

layout(location = 0) out vec4 color;

// What is kept is dropped as its alpha strays between these amounts from the neighbours': a shadow has come or gone.
const vec2 SHADOW_CHANGE = vec2(0.1, 0.3);
// And as the motion that was there differs by these many pixels: something else was.
const vec2 MOTION_CHANGE = vec2(0.2, 1.0);
// Resampling blurs most half way between pixels, so there this much more of the new frame is taken.
const float RESAMPLED_SHARE = 0.08;
// Between these speeds, in pixels a frame, ever less is kept: so much comes out from behind things that the neighbours
// would let ghosts through, and no eye follows an edge that fast.
const vec2 HASTE = vec2(5.0, 50.0);

const mat3 TO_YCOCG = mat3(0.25, 0.5, -0.25, 0.5, 0.0, 0.5, 0.25, -0.5, -0.25);
const mat3 FROM_YCOCG = mat3(1.0, 1.0, 1.0, 1.0, 0.0, -1.0, -1.0, 1.0, -1.0);

vec4 neighbour(vec2 offset) {
    vec4 texel = textureLod(picture, (gl_FragCoord.xy + offset) * resolve.inverseSize, 0.0);
    return vec4(TO_YCOCG * texel.rgb, texel.a);
}

// Catmull and Rom's cubic, less the four corners, from five bilinear taps.
vec4 historyAt(vec2 pixel) {
    vec2 center = floor(pixel - 0.5) + 0.5, t = pixel - center;
    vec2 first = -0.5 * t * (1.0 - t) * (1.0 - t), last = -0.5 * t * t * (1.0 - t), inner = 1.0 - first - last;
    vec2 middle = center + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    vec4 outer = vec4(first, last) * inner.yxyx;
#define TAP(x, y) textureLod(history, vec2(x, y) * resolve.inverseSize, 0.0)
    vec4 sum = TAP(middle.x, middle.y) * (inner.x * inner.y) + TAP(center.x - 1.0, middle.y) * outer.x + TAP(middle.x, center.y - 1.0) * outer.y
             + TAP(center.x + 2.0, middle.y) * outer.z + TAP(middle.x, center.y + 2.0) * outer.w;
    return sum / (inner.x * inner.y + dot(outer, vec4(1.0)));
}

// The offset and the depth of the nearest surface round the pixel, so that an edge moves with what is in front.
vec3 nearest() {
    vec3 best = vec3(0.0, 0.0, -1.0);
    for (float side = -0.5; side < 1.0; side++) {
        vec4 depths = textureGather(depthBuffer, (gl_FragCoord.xy + side) * resolve.inverseSize);
        for (int i = 0; i < 4; i++) {
            if (depths[i] > best.z) best = vec3(side + vec2(i == 1 || i == 2, i < 2) - 0.5, depths[i]);
        }
    }
    return best;
}

// What is nearly white or brighter counts for less, so that an edge against it is smooth after the tone curve.
vec4 blend(vec4 kept, vec4 fresh, float share) {
    vec2 weights = vec2(1.0 - share, share) / max(vec2(peak(kept.rgb), peak(fresh.rgb)), 0.7);
    return mix(kept, fresh, weights.y / (weights.x + weights.y));
}

void main() {
    vec4 fresh = tamed(texelFetch(picture, ivec2(gl_FragCoord.xy), 0));
    if (STILL) {
        color = resolve.share < 1.0 ? blend(texelFetch(history, ivec2(gl_FragCoord.xy), 0), fresh, resolve.share) : fresh;
        return;
    }
    vec3 front = nearest();
    vec4 clip = resolve.beforeFromPixel * vec4(gl_FragCoord.xy, front.z, 1.0);
    vec2 own = MOVES ? textureLod(motion, (gl_FragCoord.xy + front.xy) * resolve.inverseSize, 0.0).xy : vec2(0.0);
    vec2 before = clip.w > 0.0 ? clip.xy / clip.w + own : vec2(-1.0), uv = before * resolve.inverseSize;
    float doubt = float(uv != clamp(uv, 0.0, 1.0));
    before = clamp(uv, 0.0, 1.0) / resolve.inverseSize;
    doubt = max(doubt, 0.85 * smoothstep(HASTE.x, HASTE.y, distance(before, gl_FragCoord.xy)));
    if (MOVED) {
        // The motion of what was round there, which carried the pixel along if it was in front. Filtering leaves a quarter.
        vec2 sides[2] = {textureLod(motionBefore, uv - 0.5 * resolve.inverseSize, 0.0).xy, textureLod(motionBefore, uv + 0.5 * resolve.inverseSize, 0.0).xy};
        vec2 other = dot(sides[0], sides[0]) > dot(sides[1], sides[1]) ? sides[0] : sides[1];
        float change = own == vec2(0.0) ? 4.0 * length(other) : (length(other) - dot(own, other) / length(own) - 1.0) / (1.0 + length(own));
        doubt = max(doubt, smoothstep(MOTION_CHANGE.x, MOTION_CHANGE.y, max(change, length(other) - 1.5 * length(own) - 1.0)));
    }

    vec4 low = vec4(TO_YCOCG * fresh.rgb, fresh.a), high = low;
    for (int i = 0; i < 9; i++) {
        if (i == 4) continue;
        vec4 near = neighbour(vec2(i % 3, i / 3) - 1.0);
        low = min(low, near);
        high = max(high, near);
    }
    vec4 kept = historyAt(before);
    doubt = max(doubt, smoothstep(SHADOW_CHANGE.x, SHADOW_CHANGE.y, max(low.a - kept.a, kept.a - high.a)));
    kept = clamp(vec4(TO_YCOCG * kept.rgb, kept.a), low, high);
    if (!isFinite(kept)) kept = vec4(TO_YCOCG * fresh.rgb, fresh.a);
    kept.rgb = max(FROM_YCOCG * kept.rgb, 0.0);
    vec2 between = abs(before - gl_FragCoord.xy - round(before - gl_FragCoord.xy));
    color = blend(kept, fresh, mix(min(resolve.share + RESAMPLED_SHARE * (between.x + between.y), 1.0), 1.0, doubt));
}
