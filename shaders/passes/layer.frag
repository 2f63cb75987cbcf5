#version 460
// Finds where a pixel's next translucent layer starts.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/layers.glsl"
#include "../common/textures.glsl"

layout(set = 0, binding = 1) uniform sampler2D layerBefore;

void main() {
    vec4 color = untexturedColor();
    if (BLENDED && BASE_COLOR_MAP) color *= texture(baseColorMap, uvOf(BASE_COLOR));
    bool isGap = (BLENDED && color.a == 0.0) || (MASKED && isCutOut(pointColor()));
    if (isGap || gl_FragCoord.z >= endOfLayer(textureLod(layerBefore, gl_FragCoord.xy * view.inverseSize, 0.0).r)) discard;
}
