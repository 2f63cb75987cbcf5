// Linear sRGB.

#ifndef COLOR_GLSL
#define COLOR_GLSL

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

float peak(vec3 color) {
    return max(max(color.r, color.g), color.b);
}

#endif
