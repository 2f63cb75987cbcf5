#version 460

// egui's colours are sRGB-encoded, so they are decoded for a target that encodes them again.
layout(constant_id = 0) const bool SRGB_TARGET = true;

layout(binding = 1) uniform sampler2D atlas;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 result;

vec3 decode(vec3 srgb) {
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

void main() {
    result = color * texture(atlas, uv);
    if (SRGB_TARGET) result.rgb = decode(result.rgb);
}
