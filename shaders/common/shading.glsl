// From a surface to a pixel: sun, lamps, sky, fog, tone mapping and the debug displays.

#include "fog.glsl"
#include "shadows.glsl"
#include "lamps.glsl"
#include "sky.glsl"

layout(set = 0, binding = 8) uniform sampler2DArray fogVolume;

// A light fades out as a triangle turns this far from it, whatever its shading normal says.
const float TERMINATOR = 0.25;
// In pixels: twice the step to which the rasteriser snaps vertices, which matters where texels are far finer than pixels.
const float SNAPPING = 1.0 / 128.0;
// What glTF's dielectrics reflect head on.
const float DIELECTRIC_F0 = 0.04;
// A smoother surface would shrink the sun's highlight to less than the sun's own disc.
const float LEAST_ALPHA = 0.004;
// These keep the halfway vector and the specular lobe finite when the eye is opposite the sun, or grazes the surface.
const float HALFWAY_NUDGE = 1e-6, LEAST_COSINE = 1e-3;
// The tone curve leaves colours alone up to this peak, and bleaches at this rate what is far over.
const float KNEE = 0.7, BLEACHING = 0.15;
// The debug displays' colours: of no cascade, and of a tile that this frame changed.
const vec3 NEUTRAL = vec3(0.6), CHANGED = vec3(1.0, 0.15, 0.05);
// Every other tile is this much darker.
const float CHEQUER = 0.75;
// Cascades' hues are a golden angle apart, so that neighbours differ most.
const float HUE_STEP = 2.4, HUE_DEPTH = 0.42;
const vec3 HUE_PHASES = vec3(0.0, 4.2, 2.1);
// The darkest and the brightest that a channel of the texel display gets, so that shading still shows.
const vec2 TEXEL_COLORS = vec2(0.08, 0.88);
// Of linear sRGB's primaries.
const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

HeliodonSample sunAt(Surface s) {
    float facing = dot(s.faceNormal, view.toSun);
    bool turnedAway = facing < -TERMINATOR || max(facing, dot(s.normal, view.toSun)) <= 0.0;
    HeliodonSample sun = HeliodonSample(vec3(1.0), -1, vec2(0.0));
    if (SHADOWED && DISPLAY != DISPLAY_LAMPS && s.slack > 0.0 && (!turnedAway || DISPLAY > DISPLAY_SHADOW)) {
        float width = pixelSizeAt(s.position);
        HeliodonPixel pixel = heliodonPixel(s.faceNormal, towardEye(s.position), width);
        sun = heliodonSample(s.position, s.faceNormal, s.slack + width * SNAPPING, pixel);
    }
    if (turnedAway) sun.light = vec3(0.0);
    return sun;
}

vec3 schlick(vec3 head, vec3 grazing, float cosine) {
    float away = 1.0 - cosine, squared = away * away;
    return mix(head, grazing, squared * squared * away);
}

// What a surface's response to any light depends on.
struct Finish {
    vec3 diffuse;
    vec3 f0;
    float nv;
};

// The cosine that scales a light.
float incidence(vec3 normal, vec3 faceNormal, vec3 toLight) {
    return max(dot(normal, toLight), 0.0) * clamp(1.0 + dot(faceNormal, toLight) / TERMINATOR, 0.0, 1.0);
}

// glTF's metallic-roughness model, Lambert and GGX, times pi.
vec3 reflectance(Surface s, Finish finish, vec3 normal, vec3 toEye, vec3 toLight) {
    vec3 halfway = normalize(toEye + toLight + HALFWAY_NUDGE * normal);
    float nl = max(dot(normal, toLight), 0.0), nh = dot(normal, halfway);
    float a = max(s.roughness * s.roughness, LEAST_ALPHA), spread = nh * nh * (a * a - 1.0) + 1.0;
    float lobe = 0.5 * a * a / (spread * spread * mix(2.0 * nl * finish.nv, nl + finish.nv, a));
    vec3 fresnel = schlick(finish.f0, vec3(1.0), clamp(dot(toEye, halfway), 0.0, 1.0));
    return finish.diffuse * (1.0 - fresnel) + fresnel * lobe;
}

// The lamps' light that a surface reflects; or for their display, the share of it that arrives.
vec3 lamplight(Surface s, vec3 toEye, Finish finish) {
    float width = pixelSizeAt(s.position), unshadowed = 0.0;
    vec3 sum = vec3(0.0);
    for (LampWalk walk = lampsAt(gl_FragCoord.xy * view.inverseSize, s.position, width); hasLamp(walk);) {
        Ray ray = nextLamp(walk);
        vec3 normal = s.sprite ? ray.toLamp : s.normal, faceNormal = s.sprite ? ray.toLamp : s.faceNormal;
        vec3 color = ray.color * incidence(normal, faceNormal, ray.toLamp);
        if (color != vec3(0.0)) {
            unshadowed += dot(color, LUMINANCE);
            if (s.slack > 0.0) color *= lampVisibility(walk, ray, faceNormal, s.slack + width * SNAPPING);
            sum += DISPLAY == DISPLAY_LAMPS ? color : color * reflectance(s, finish, normal, toEye, ray.toLamp);
        }
    }
    return DISPLAY == DISPLAY_LAMPS ? vec3(dot(sum, LUMINANCE) / max(unshadowed, LEAST_FLOAT)) : sum * view.exposure;
}

// `opacity` scales the light that the body scatters.
vec3 reflectedLight(Surface s, vec3 sunVisibility, float opacity) {
    vec3 toEye = towardEye(s.position);
    float nv = clamp(dot(s.normal, toEye), LEAST_COSINE, 1.0);
    vec3 diffuse = s.albedo * (1.0 - s.metallic) * opacity, f0 = mix(vec3(DIELECTRIC_F0), s.albedo, s.metallic);
    Finish finish = Finish(diffuse, f0, nv);
    vec3 direct = reflectance(s, finish, s.normal, toEye, view.toSun) * view.sunlight * sunVisibility
                * incidence(s.normal, s.faceNormal, view.toSun);
    if (LAMPLIT && !s.unlit) direct += lamplight(s, toEye, finish);

    vec3 ambient = skyAmbient(s.normal);
    float mirrored = 2.0 * nv * dot(s.normal, view.up) - dot(toEye, view.up);
    vec3 gloss = mix(skyGradient(mirrored), ambient, s.roughness) * schlick(f0, max(f0, 1.0 - s.roughness), nv);
    return s.unlit ? s.albedo * opacity : direct + (diffuse * ambient + gloss) * s.occlusion + s.emissive;
}

// Two taps a ray apart cancel the rays' alternating jitter.
vec4 fogLayer(float layer) {
    vec2 uv = gl_FragCoord.xy * view.inverseSize, offset = 0.5 / vec2(textureSize(fogVolume, 0).xy);
    return 0.5 * (textureLod(fogVolume, vec3(uv - offset, layer), 0.0) + textureLod(fogVolume, vec3(uv + offset, layer), 0.0));
}

// Light scattered toward the eye in front of a view depth, and in alpha the share of what lies behind that survives.
vec4 fogBefore(float depth) {
    float layer = fogShare(depth) * float(textureSize(fogVolume, 0).z) - 1.0;
    // A layer may have been lit by a lamp behind the surface that lies in it.
    if (LAMPLIT) layer = max(layer - 1.0, -1.0);
    return mix(layer < 0.0 ? vec4(0.0, 0.0, 0.0, 1.0) : fogLayer(floor(layer)), fogLayer(floor(layer) + 1.0), fract(layer));
}

// Rolls a colour's peak off toward 1.
vec3 toneMap(vec3 color) {
    const float ROOM = 1.0 - KNEE;
    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    float mapped = 1.0 - ROOM * ROOM / (peak - KNEE + ROOM);
    return mix(vec3(mapped), color * (mapped / peak), 1.0 / (1.0 + BLEACHING * (peak - mapped)));
}

// As IEC 61966-2-1 defines it.
vec3 encodeSrgb(vec3 color) {
    return mix(12.92 * color, 1.055 * pow(max(color, 0.0), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}

vec3 toTarget(vec3 color, float viewDepth) {
    if (FOGGY) {
        vec4 fog = fogBefore(viewDepth);
        color = color * fog.a + fog.rgb;
    }
    if (TONE_MAP) color = toneMap(color);
    if (ENCODE_SRGB) color = encodeSrgb(color);
    return color;
}

vec3 debugColor(Surface s, HeliodonSample sun) {
    if (sun.cascade < 0) return NEUTRAL;
    if (DISPLAY == DISPLAY_CASCADES) return 0.5 + HUE_DEPTH * cos(HUE_STEP * float(sun.cascade) + HUE_PHASES);
    if (DISPLAY == DISPLAY_TILES) {
        uvec2 tile = heliodonTile(sun.texel);
        bool changed = heliodonTileState(sun.cascade, tile).y;
        return (changed ? CHANGED : NEUTRAL) * (((tile.x ^ tile.y) & 1) == 1 ? 1.0 : CHEQUER);
    }
    // Green is a texel to a pixel; red is texels four times as wide, and blue a quarter as wide.
    vec2 texelSize = heliodon.cascades[sun.cascade].texelSize;
    float coarseness = clamp(0.5 * log2(sqrt(texelSize.x * texelSize.y) / pixelSizeAt(s.position)), -1.0, 1.0);
    return mix(TEXEL_COLORS.xxx, TEXEL_COLORS.yyy, max(vec3(coarseness, 1.0 - abs(coarseness), -coarseness), 0.0));
}

vec3 shade(Surface s, HeliodonSample sun, float opacity) {
    if (DISPLAY == DISPLAY_SHADOW) return vec3(dot(sun.light, vec3(1.0 / 3.0)));
    if (DISPLAY == DISPLAY_LAMPS) return LAMPLIT ? lamplight(s, vec3(0.0), Finish(vec3(0.0), vec3(0.0), 0.0)) : vec3(0.0);
    if (DISPLAY != DISPLAY_LIT) s.albedo = debugColor(s, sun);
    return reflectedLight(s, sun.light, opacity);
}

vec4 skyPixel() {
    if (DISPLAY == DISPLAY_SHADOW || DISPLAY == DISPLAY_LAMPS) return vec4(vec3(DISPLAY == DISPLAY_SHADOW), 1.0);
    vec3 direction = -towardEye(positionAt(gl_FragCoord.xy, 1.0));
    return vec4(toTarget(skyBackdrop(direction), fogDepth(1.0)), 1.0);
}
