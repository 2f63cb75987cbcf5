#version 460
// Lights the G-buffer, once for each pixel.

#include "common/variant.glsl"
#include "common/view.glsl"
#include "common/surface.glsl"
#include "common/shading.glsl"

layout(set = 0, binding = 5) uniform usampler2D gbuffer;
layout(set = 0, binding = 6) uniform sampler2D depthBuffer;

layout(location = 0) out vec4 color;

// Marches a few pixels toward the sun, and returns 0 if the ray passes just behind something on screen.
float contactShadow(Surface s) {
    const int STEPS = 12;
    const float STRIDE = 1.25, THICKNESS = 4.0;
    float pixel = pixelSizeAt(s.position);
    for (int i = 1; i <= STEPS; i++) {
        vec3 point = s.position + view.toSun * (pixel * STRIDE * float(i));
        vec4 clip = view.clipFromPosition * vec4(point, 1.0);
        vec2 uv = clip.xy / clip.w * 0.5 + 0.5;
        if (clip.w <= 0.0 || any(greaterThanEqual(abs(uv - 0.5), vec2(0.5)))) break;
        vec2 cell = floor(uv / view.inverseSize);
        vec3 seen = positionAt(cell + 0.5, max(texelFetch(depthBuffer, ivec2(cell), 0).r, 1e-30));
        float behind = dot(point - seen, view.forward);
        bool abovePlane = dot(seen - s.position, s.faceNormal) > 0.5 * pixel + s.slack;
        if (abovePlane && behind > 0.5 * pixel && behind < THICKNESS * pixel) return 0.0;
    }
    return 1.0;
}

void main() {
    float depth = texelFetch(depthBuffer, ivec2(gl_FragCoord.xy), 0).r;
    if (depth == 0.0) {
        color = skyPixel();
        return;
    }
    Surface s = unpackSurface(texelFetch(gbuffer, ivec2(gl_FragCoord.xy), 0), positionAt(gl_FragCoord.xy, depth));
    HeliodonSample sun = sunAt(s);
    if (CONTACT && s.slack > 0.0 && sun.light != vec3(0.0)) {
        sun.light = min(sun.light, 1.0 - heliodon.strength * (1.0 - contactShadow(s)));
    }
    color = vec4(toTarget(shade(s, sun, 1.0), dot(s.position, view.forward)), 1.0);
}
