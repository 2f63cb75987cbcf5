// From linear light to a display's range.
//
// Before the tone curve, a picture's alpha is its coverage, with two marks on it that blend and filter as light does. It
// is greater where a colour must be shown as it is, and less where a shadow falls, for the temporal filter to see.

#include "color.glsl"

// Rolls a colour's peak off toward 1 from a `knee`, and bleaches what is far over.
vec3 shoulder(vec3 color, float knee) {
    const float BLEACHING = 0.15;
    float room = 1.0 - knee, greatest = max(peak(color), knee), mapped = 1.0 - room * room / (greatest - knee + room);
    return mix(vec3(mapped), color * (mapped / greatest), 1.0 / (1.0 + BLEACHING * (greatest - mapped)));
}

// As Khronos specifies it: the same, after taking off what a dielectric mirrors.
vec3 pbrNeutral(vec3 color) {
    const float MIRRORED = 0.04, KNEE = 0.8 - MIRRORED;
    float least = min(min(color.r, color.g), min(color.b, 2.0 * MIRRORED));
    return shoulder(color - (least - least * least / (4.0 * MIRRORED)), KNEE);
}

// Sobotka's AgX: primaries drawn in toward white, and a sigmoid over 16.5 stops that puts middle grey at a half.
vec3 agx(vec3 color) {
    const mat3 INSET = mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const float GREY = 0.18, SLOPE = 2.0 / 16.5, GAMMA = 2.2;
    // Below grey and above it: the stops, the sharpness of the bend, and the scale that ends it at 0 or 1.
    const vec2 STOPS = vec2(10.0, 6.5), POWERS = vec2(3.0, 3.25);
    const vec2 SCALES = pow(pow(vec2(0.5), -POWERS) - pow(SLOPE * STOPS, -POWERS), -1.0 / POWERS);
    vec3 stops = clamp(log2(max(INSET * color, 1e-10) / GREY), -STOPS.x, STOPS.y), above = step(0.0, stops);
    vec3 powers = mix(POWERS.xxx, POWERS.yyy, above), line = SLOPE * stops;
    vec3 curved = 0.5 + line * pow(1.0 + pow(abs(line) / mix(SCALES.xxx, SCALES.yyy, above) + 1e-10, powers), -1.0 / powers);
    return pow(clamp(inverse(INSET) * curved, 1e-10, 1.0), vec3(GAMMA));
}

vec3 toneMap(vec3 color) {
    const float KNEE = 0.7;
    return CURVE == CURVE_SHOULDER ? shoulder(color, KNEE)
         : CURVE == CURVE_NEUTRAL  ? pbrNeutral(color)
         : CURVE == CURVE_AGX      ? agx(color)
                                   : min(color, 1.0);
}

// For a target that leaves the sRGB curve to the shader, as IEC 61966-2-1 defines that.
vec3 encode(vec3 color) {
    if (!ENCODE_SRGB) return color;
    return mix(12.92 * color, 1.055 * pow(max(color, 1e-10), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}

// From the alpha of a picture whose unlit surfaces have this `mark`. Half precision blurs it a little.
float unlitShare(float alpha, float mark) {
    return clamp((alpha - 1.0) / mark * 1.2 - 0.1, 0.0, 1.0);
}
