#version 460
// Rewrites the view's depth as a host's projection would have it.

layout(set = 0, binding = 0, std140) uniform Export {
    mat4 hostFromPixel;
    float emptyDepth;
} convert;
layout(set = 0, binding = 1) uniform sampler2D depthBuffer;

void main() {
    float depth = texelFetch(depthBuffer, ivec2(gl_FragCoord.xy), 0).r;
    vec4 clip = convert.hostFromPixel * vec4(gl_FragCoord.xy, depth, 1.0);
    gl_FragDepth = depth == 0.0 ? convert.emptyDepth : clamp(clip.z / clip.w, 0.0, 1.0);
}
