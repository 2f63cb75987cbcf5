// Linear sRGB.

#ifndef COLOR_GLSL
#define COLOR_GLSL

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

float peak(vec3 color) {
    return max(max(color.r, color.g), color.b);
}

// By its bits, which no compiler's fast maths can skip.
bool isFinite(vec4 value) {
    const uint EXPONENT = 0x7f800000;
    return all(notEqual(floatBitsToUint(value) & EXPONENT, uvec4(EXPONENT)));
}

// A texel in half precision, which layers of glass can overflow. Left so, one would spread over the picture and stay.
vec4 tamed(vec4 texel) {
    return isFinite(texel) ? texel : vec4(vec3(16384.0), 1.0);
}

#endif
