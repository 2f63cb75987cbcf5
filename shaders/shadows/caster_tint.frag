#version 460
// Draws a translucent caster to one of a cascade's two tint layers; see heliodonTint. Colours multiply, and alpha
// keeps the least.

#include "../common/variant.glsl"
#include "../common/textures.glsl"

layout(set = 0, binding = 0) uniform sampler2D opaqueDepths;
// For the second layer, the first.
layout(set = 0, binding = 1) uniform sampler2D firstLayer;

layout(location = 0) out vec4 tint;

// Depths this close are equal but for their rounding to 16 bits.
const float ROUNDING = 1.5 / 65535.0;
// A pane this close to an opaque caster, a few texels, lies on it. Were it the last of the product, what it lies on
// would never be far enough behind it to take the others' colours.
const float DECAL = 32.0 / 65535.0;

// From this alpha up, a blended pane's gaps take all of its hue,
const float FULL_TINT_ALPHA = 0.5;
// and one darker than this has none.
const float BLACK = 1e-4;

void main() {
    vec4 color = pointColor();
    if (isCutOut(color) || (BLENDED && color.a == 0.0)) discard;
    // Blending is how most coloured glass is authored, so its gaps take the colour too.
    float gapTint = BLENDED ? min(color.a / FULL_TINT_ALPHA, 1.0) * (1.0 - transmission()) : 0.0;
    vec3 hue = color.rgb / max(max(color.r, color.g), max(color.b, BLACK));
    vec3 passed = transmittance(color) * mix(vec3(1.0), hue, gapTint);

    float depth = clamp(gl_FragCoord.z, 0.0, 1.0);
    vec4 opaque = textureGather(opaqueDepths, 2.0 * gl_FragCoord.xy / vec2(textureSize(opaqueDepths, 0)));
    bool inFront = depth + DECAL < min(min(opaque.x, opaque.y), min(opaque.z, opaque.w));
    if (SECOND_TINT_LAYER) {
        bool isFirst = depth < texelFetch(firstLayer, ivec2(gl_FragCoord.xy), 0).a + ROUNDING;
        tint = vec4(isFirst ? passed : vec3(1.0), inFront ? 1.0 - depth : 1.0);
    } else {
        tint = vec4(inFront ? passed : vec3(1.0), depth);
    }
}
