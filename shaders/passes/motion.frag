#version 460
// The pixels from where the camera's motion alone would put a surface in the last frame, to where it was.

layout(location = 0) in vec4 now;
layout(location = 1) in vec4 then;

layout(location = 0) out vec2 motion;

// Off any picture, and within half precision.
const float FAR = 32768.0;

void main() {
    motion = min(now.w, then.w) > 0.0 ? clamp(then.xy / then.w - now.xy / now.w, -FAR, FAR) : vec2(FAR);
}
