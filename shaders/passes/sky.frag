#version 460
// The sky behind forward-shaded surfaces.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/surface.glsl"
#include "../common/shading.glsl"

layout(location = 0) out vec4 color;

void main() {
    color = skyPixel();
}
