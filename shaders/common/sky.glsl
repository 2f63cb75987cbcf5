// The sky, as a backdrop and as a light.

vec3 skyGradient(float height) {
    float haze = 1.0 - abs(height);
    haze *= haze;
    haze *= haze;
    if (height > 0.0) return mix(view.zenith.rgb, view.horizon.rgb, haze);
    return mix(0.7 * view.ground.rgb + 0.4 * view.zenith.rgb + 0.1 * view.horizon.rgb, view.horizon.rgb, haze * haze);
}

vec3 skyBackdrop(vec3 direction) {
    float toward = max(dot(direction, view.toSun), 0.0), glow = toward * toward;
    glow *= glow;
    float disc = smoothstep(0.99990, 0.99996, toward);
    return skyGradient(dot(direction, view.up)) + view.sunlight * (0.12 * glow * glow + 20.0 * disc);
}

// The light on a matt surface from the whole sky and the ground.
vec3 skyAmbient(vec3 normal) {
    return mix(view.ground.rgb, 0.3 * view.zenith.rgb + 0.28 * view.horizon.rgb, 0.5 + 0.5 * dot(normal, view.up));
}
