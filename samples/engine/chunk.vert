#version 460
// Unpacks a chunk's vertices, for the view and for the shadow maps alike.

layout(push_constant) uniform Chunk {
    mat4 clipFromChunk;
    mat4 positionFromChunk; // positions are relative to the eye
};
layout(location = 0) in uvec4 vertex;

layout(location = 0) out vec3 position;
layout(location = 1) flat out vec3 normal;

void main() {
    vec4 corner = vec4(vertex.xyz, 1.0);
    position = (positionFromChunk * corner).xyz;
    normal = positionFromChunk[vertex.w / 2].xyz * (vertex.w % 2 == 0 ? 1.0 : -1.0);
    gl_Position = clipFromChunk * corner;
}
