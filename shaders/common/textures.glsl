// The material's textures, and the light that passes through it.

layout(set = 1, binding = 1) uniform sampler2D baseColorMap;
layout(set = 1, binding = 2) uniform sampler2D metallicRoughnessMap;
layout(set = 1, binding = 3) uniform sampler2D normalMap;
layout(set = 1, binding = 4) uniform sampler2D occlusionMap;
layout(set = 1, binding = 5) uniform sampler2D emissiveMap;

layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 vertexColor;
layout(location = 4) flat in uvec4 factors;

#include "material.glsl"

layout(location = 6) in vec2 movedUvs[MAPS];

vec2 uvOf(int slot) {
    return MOVED_MAPS ? movedUvs[slot] : uv;
}

vec4 untexturedColor() {
    // At a triangle's edge interpolation overshoots, and the root of a negative colour is NaN.
    return DETAILED ? baseColorFactor() * clamp(vertexColor, 0.0, 1.0) : baseColorFactor();
}

// From the full-size texture, where a leaf covers its true share at any distance. A mipmap's alpha is a mean, which
// falls below the cutoff wherever leaves are sparse.
vec4 pointColor() {
    return BASE_COLOR_MAP ? untexturedColor() * textureLod(baseColorMap, uvOf(BASE_COLOR), 0.0) : untexturedColor();
}

bool isCutOut(vec4 color) {
    return MASKED && color.a < material.cutoff;
}

// For maps that hold no colours.
bool stopsLight(vec4 color) {
    const float OPAQUE = 0.9;
    return !isCutOut(color) && !(BLENDED && color.a < OPAQUE);
}

float transmission() {
    return TRANSMITS ? material.transmission : 0.0;
}

// The share of light that crosses a surface, through its gaps and through its glass.
vec3 transmittance(vec4 color) {
    float alpha = BLENDED ? color.a : 1.0;
    return 1.0 - alpha + alpha * transmission() * color.rgb;
}
