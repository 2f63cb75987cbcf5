// The sky, as a backdrop and as a light.

// Seen from afar, the ground is these shares of its own colour, the zenith's and the horizon's.
const vec3 DISTANT_GROUND = vec3(0.7, 0.4, 0.1);
// The cosines between which the sun's disc fades in: a little wider than the real one, so that it shows.
const vec2 SUN_RIM = vec2(0.99990, 0.99996);
// The disc's brightness and its glow's, against a white surface in the sun.
const float SUN_DISC = 20.0, SUN_GLOW = 0.12;
// The shares of the zenith's and the horizon's colours that light level ground.
const vec2 SKY_LIGHT = vec2(0.3, 0.28);

vec3 skyGradient(float height) {
    float haze = 1.0 - abs(height);
    haze *= haze;
    haze *= haze;
    if (height > 0.0) return mix(view.zenith.rgb, view.horizon.rgb, haze);
    return mix(mat3(view.ground.rgb, view.zenith.rgb, view.horizon.rgb) * DISTANT_GROUND, view.horizon.rgb, haze * haze);
}

vec3 skyBackdrop(vec3 direction) {
    float toward = max(dot(direction, view.toSun), 0.0), glow = toward * toward;
    glow *= glow;
    float disc = smoothstep(SUN_RIM.x, SUN_RIM.y, toward);
    return skyGradient(dot(direction, view.up)) + view.sunlight * (SUN_GLOW * glow * glow + SUN_DISC * disc);
}

// The light on a matt surface from the whole sky and the ground.
vec3 skyAmbient(vec3 normal) {
    return mix(view.ground.rgb, SKY_LIGHT.x * view.zenith.rgb + SKY_LIGHT.y * view.horizon.rgb, 0.5 + 0.5 * dot(normal, view.up));
}
