#version 460
// The engine's own lighting, with one call for the shadows.

#define HELIODON_SET 0
#define HELIODON_BINDING 3
#include "heliodon_shadows.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) flat in vec3 normal;

layout(location = 0) out vec4 color;

const vec3 TO_SUN = vec3(-0.6, 0.64, 0.48);

void main() {
    float facing = dot(normal, TO_SUN);
    float sun = facing > 0.0 ? heliodonSunlight(position, normal).r : 0.0;
    vec3 albedo = normal.y > 0.0 ? vec3(0.3, 0.55, 0.15) : vec3(0.5, 0.38, 0.25);
    color = vec4(albedo * (vec3(0.15, 0.18, 0.25) + 1.3 * sun * facing), sun);
}
