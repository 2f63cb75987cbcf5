// Equirectangular pictures, as renderer/scene/panorama.rs lays them out.

const vec2 PANORAMA_SPAN = radians(vec2(360.0, -180.0));

vec2 panoramaUv(vec3 direction) {
    // The arc tangent of two zeros is undefined.
    float front = direction.x == 0.0 ? 1e-20 : direction.x;
    return 0.5 + vec2(atan(direction.z, front), atan(direction.y, length(direction.xz))) / PANORAMA_SPAN;
}

vec3 panoramaDirection(vec2 uv) {
    vec2 angles = (uv - 0.5) * PANORAMA_SPAN, sines = sin(angles), cosines = cos(angles);
    return vec3(cosines.x * cosines.y, sines.y, sines.x * cosines.y);
}
