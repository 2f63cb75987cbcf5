#version 460
// Shades a surface as it is drawn: translucent ones and mirrors, and with multisampling all of them.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/fragment.glsl"
#include "../common/shading.glsl"

layout(set = 0, binding = 9) uniform sampler2D reflection;

layout(location = 0) out vec4 color;

void main() {
    float alpha;
    Surface s = readSurface(alpha);
    s.normal = normalize(s.normal);
    s.faceNormal = normalize(s.faceNormal);
    if (FILTERS_BEHIND) {
        color = vec4(transmittance(vec4(s.albedo, alpha)), 1.0);
        return;
    }
    vec3 light = shade(s, sunAt(s), 1.0 - transmission());
    if (MIRROR) {
        vec3 share = schlick(vec3(material.mirror), vec3(1.0), abs(dot(s.normal, towardEye(s.position))));
        light = mix(light, texelFetch(reflection, ivec2(gl_FragCoord.xy), 0).rgb, share);
    }
    color = vec4(toTarget(light, dot(s.position, view.forward)), 1.0) * (BLENDED ? alpha : 1.0);
}
