#version 460
// A mesh that has moved, as it is and as it was.

#include "../common/variant.glsl"
#include "../common/vertex.glsl"
#include "../common/view.glsl"
#include "../common/motion.glsl"

layout(location = 8) in vec3 meshPositionBefore;
// Transposed: from where an instance is to where it was.
layout(set = 0, binding = 2) readonly buffer Moves { mat3x4 moves[]; };

// As the last frame's camera sees it.
layout(location = 0) out vec4 now;
layout(location = 1) out vec4 then;

invariant gl_Position;

void main() {
    vec3 position = placeVertex(view.windPhase), was = place(meshPositionBefore, before.windPhase);
    if (gl_InstanceIndex < before.moved) was = vec4(was, 1.0) * moves[gl_InstanceIndex];
    now = before.pixelFromPosition * vec4(position, 1.0);
    then = before.pixelFromPosition * vec4(was, 1.0);
    gl_Position = view.clipFromPosition * vec4(position, 1.0);
    if (POINTS) gl_PointSize = 1.0;
}
