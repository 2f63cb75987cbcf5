struct Frame {
    clip_from_world: mat4x4f,
    to_sun: vec3f,
}
@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_mask: texture_2d<f32>;

struct Surface {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) normal: vec3f,
}

@vertex fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Surface {
    return Surface(frame.clip_from_world * vec4f(position, 1.0), normal);
}

@fragment fn sunlit() -> @location(0) vec4f {
    return vec4f(1.0);
}

@fragment fn shade(surface: Surface) -> @location(0) vec4f {
    let sun = textureLoad(shadow_mask, vec2u(surface.pixel.xy), 0).r * max(dot(surface.normal, frame.to_sun), 0.0);
    return vec4f(vec3f(0.08, 0.1, 0.15) + 0.9 * sun, 1.0);
}
