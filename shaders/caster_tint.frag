#version 460
// Multiplies a translucent caster's colour into the tint map, whose alpha keeps the least depth.

#include "common/variant.glsl"
#include "common/textures.glsl"

layout(location = 0) out vec4 tint;

void main() {
    vec4 color = casterColor();
    if (color.a < material.cutoff || (BLENDED && color.a == 0.0)) discard;
    // Blending is how most coloured glass is authored, so its gaps take the colour too.
    float gapTint = BLENDED ? min(2.0 * color.a, 1.0) * (1.0 - material.transmission) : 0.0;
    vec3 hue = color.rgb / max(max(color.r, color.g), max(color.b, 1e-4));
    tint = vec4(transmittance(color) * mix(vec3(1.0), hue, gapTint), clamp(gl_FragCoord.z, 0.0, 1.0));
}
