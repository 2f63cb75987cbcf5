#version 460

layout(binding = 0) uniform Screen { vec2 sizeInPoints; };

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 vertexUv;
layout(location = 2) in vec4 vertexColor;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 color;

void main() {
    gl_Position = vec4(2.0 * position / sizeInPoints - 1.0, 0.0, 1.0);
    uv = vertexUv;
    color = vertexColor;
}
