#version 460
// Shades a surface as it is drawn: translucent ones and mirrors, and with multisampling all of them.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/fragment.glsl"
#include "../common/shading.glsl"
#include "../common/layers.glsl"

layout(set = 0, binding = 15) uniform sampler2D reflection;
layout(set = 0, binding = 16) uniform sampler2DArray layerStarts;

// Which layer this draw is for. The one after the last holds all the rest.
layout(push_constant) uniform Turn {
    int layer;
    int layers;
} turn;

layout(location = 0) out vec4 color;

bool isInTurn() {
    vec2 uv = gl_FragCoord.xy * view.inverseSize;
    float before = endOfLayer(textureLod(layerStarts, vec3(uv, turn.layer - 1), 0.0).r);
    float own = endOfLayer(textureLod(layerStarts, vec3(uv, turn.layer), 0.0).r);
    return (turn.layer == 0 || gl_FragCoord.z < before) && (turn.layer == turn.layers || gl_FragCoord.z >= own);
}

void main() {
    bool isDue = !SORTED || isInTurn();
    if (SORTED && !anyInQuad(isDue)) discard;
    float alpha;
    Surface s = readSurface(alpha);
    if (!isDue) discard;
    s.normal = normalize(s.normal);
    s.faceNormal = normalize(s.faceNormal);
    vec3 passed = transmittance(vec4(s.albedo, alpha));
    if (FILTERS_BEHIND || MARKS_UNLIT) {
        // Against a clear background, only what is solid can have a mark and keep its coverage.
        float marked = view.marks.y > 0.0 || alpha == 1.0 ? 1.0 + alpha * view.marks.x : 0.0;
        color = FILTERS_BEHIND ? vec4(passed, 1.0) : vec4(0.0, 0.0, 0.0, marked);
        return;
    }
    bool isLayer = BLENDED || TRANSMITS;
    vec4 light = shade(s, sunAt(s), isLayer || MIRROR ? shelterOffScreen(s) : shelterOnScreen(s), 1.0 - transmission());
    if (MIRROR) {
        vec3 share = schlick(vec3(material.mirror), vec3(1.0), abs(dot(s.normal, towardEye(s.position))));
        light.rgb = mix(light.rgb, texelFetch(reflection, ivec2(gl_FragCoord.xy), 0).rgb, share);
    }
    light.rgb = fogged(light.rgb, dot(s.position, view.forward));
    if (BLENDED) light.rgb *= alpha;
    // Against a clear background, glass covers enough to hold what it reflects.
    float covered = max(1.0 - dot(passed, vec3(1.0 / 3.0)), TRANSMITS ? min(peak(light.rgb), 1.0) : 0.0);
    color = isLayer ? vec4(light.rgb, covered) : toTarget(light, s.unlit);
}
