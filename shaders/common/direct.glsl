// The light that reaches a surface straight from the sun and from lamps.

#include "shadows.glsl"
#include "lamps.glsl"
#include "color.glsl"
#include "noise.glsl"
#include "reflectance.glsl"

// A light fades out as a triangle turns this far from it, whatever its shading normal says.
const float TERMINATOR = 0.25;
// In pixels: twice the step to which the rasteriser snaps vertices, which matters where texels are far finer than pixels.
const float SNAPPING = 1.0 / 128.0;

// The cosine that scales a light.
float incidence(vec3 normal, vec3 faceNormal, vec3 toLight) {
    return max(dot(normal, toLight), 0.0) * clamp(1.0 + dot(faceNormal, toLight) / TERMINATOR, 0.0, 1.0);
}

HeliodonSample sunAt(Surface s) {
    float facing = dot(s.faceNormal, view.toSun);
    bool turnedAway = facing < -TERMINATOR || max(facing, dot(s.normal, view.toSun)) <= 0.0;
    HeliodonSample sun = HeliodonSample(vec3(1.0), -1, vec2(0.0));
    if (SHADOWED && DISPLAY != DISPLAY_LAMPS && DISPLAY != DISPLAY_SKY && s.slack > 0.0 && (!turnedAway || DISPLAY > DISPLAY_SHADOW)) {
        float width = pixelSizeAt(s.position);
        if (TEMPORAL) heliodonNoise = noiseAt(s.pixel.xy, view.turn);
        HeliodonPixel pixel = heliodonPixel(s.faceNormal, towardEye(s.position), width);
        sun = heliodonSample(s.position, s.faceNormal, s.slack + width * SNAPPING, pixel);
    }
    if (turnedAway) sun.light = vec3(0.0);
    return sun;
}

// In lux.
struct Lamplight {
    vec3 reflected;
    vec3 arrived;
    float unshadowed;
};

Lamplight lamplight(Surface s, vec3 toEye, Finish finish) {
    float width = pixelSizeAt(s.position);
    Lamplight sum = Lamplight(vec3(0.0), vec3(0.0), 0.0);
    for (LampWalk walk = lampsAt(s.pixel.xy * view.inverseSize, s.position, width); hasLamp(walk);) {
        Ray ray = nextLamp(walk);
        vec3 normal = s.sprite ? ray.toLamp : s.normal, faceNormal = s.sprite ? ray.toLamp : s.faceNormal;
        vec3 color = ray.color * incidence(normal, faceNormal, ray.toLamp);
        if (color != vec3(0.0)) {
            sum.unshadowed += luminance(color);
            if (s.slack > 0.0) color *= lampVisibility(walk, ray, faceNormal, s.slack + width * SNAPPING);
            sum.arrived += color;
            sum.reflected += color * reflectance(s, finish, normal, toEye, ray.toLamp);
        }
    }
    return sum;
}
