#version 460
// Lights the G-buffer, once for each pixel.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/shading.glsl"

layout(set = 0, binding = 15) uniform usampler2D gbuffer;
layout(set = 0, binding = 16) uniform sampler2D depthBuffer;

layout(location = 0) out vec4 color;

const int CONTACT_STEPS = 12;
// In pixels' widths: the length of a step, and how thick whatever is on screen is taken to be.
const float CONTACT_STRIDE = 1.25, CONTACT_THICKNESS = 4.0;

// Marches a few pixels toward the sun, and returns 0 if the ray passes just behind something on screen.
float contactShadow(Surface s) {
    float pixel = pixelSizeAt(s.position), lit = 1.0;
    vec3 stride = view.toSun * (pixel * CONTACT_STRIDE);
    vec4 clip = view.clipFromPosition * vec4(s.position, 1.0), clipStride = view.clipFromPosition * vec4(stride, 0.0);
    vec2 halfSize = 0.5 / view.inverseSize;
    for (int i = 1; i <= CONTACT_STEPS; i++) {
        clip += clipStride;
        vec3 ndc = clip.xyz / clip.w;
        vec2 cell = floor(clamp((ndc.xy + 1.0) * halfSize, vec2(0.0), 2.0 * halfSize - 0.5));
        float depth = texelFetch(depthBuffer, ivec2(cell), 0).r;
        if (depth > ndc.z && max(abs(clip.x), abs(clip.y)) < clip.w) {
            vec3 seen = positionAt(cell + 0.5, depth);
            float behind = dot(s.position + stride * float(i) - seen, view.forward);
            bool abovePlane = dot(seen - s.position, s.faceNormal) > 0.5 * pixel + s.slack;
            if (abovePlane && behind > 0.5 * pixel && behind < CONTACT_THICKNESS * pixel) lit = 0.0;
        }
    }
    return lit;
}

void main() {
    float depth = texelFetch(depthBuffer, ivec2(gl_FragCoord.xy), 0).r;
    if (depth == 0.0) {
        color = skyPixel();
        return;
    }
    Surface s = unpackSurface(texelFetch(gbuffer, ivec2(gl_FragCoord.xy), 0), vec3(gl_FragCoord.xy, depth));
    HeliodonSample sun = sunAt(s);
    if (CONTACT && s.slack > 0.0 && sun.light != vec3(0.0)) {
        sun.light = min(sun.light, 1.0 - heliodon.strength * (1.0 - contactShadow(s)));
    }
    vec4 light = shade(s, sun, shelterOnScreen(s), 1.0);
    color = toTarget(vec4(fogged(light.rgb, dot(s.position, view.forward)), light.a), s.unlit);
}
