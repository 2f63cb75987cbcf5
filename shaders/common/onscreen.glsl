// The image of how far each surface on screen is sheltered. It has a texel for every other pixel each way, with that
// pixel's depth in its first word and four bytes in its second.

// Samples count for half if they lie this many pixels' widths off a surface's plane.
const float PLANE_TOLERANCE = 0.6;

// Four texels, in the order of textureGather.
struct Quad {
    vec4 weights;
    mat4 bytes;
};

// Those round a `corner` of the image's grid, weighted by how nearly they lie in a surface's plane.
Quad quadNear(usampler2D image, vec2 corner, Surface s) {
    vec2 uv = corner / vec2(textureSize(image, 0)), offset = 2.0 * corner - 0.5 - s.pixel.xy;
    vec4 depths = uintBitsToFloat(textureGather(image, uv, 0));
    uvec4 words = textureGather(image, uv, 1);
    // The plane in pixels and depth, and the divisors that take its values to widths of a pixel.
    vec4 plane = vec4(s.faceNormal, -dot(s.faceNormal, s.position)) * view.positionFromPixel;
    vec4 divisor = vec4(0.0, 0.0, 0.0, PLANE_TOLERANCE * pixelSizeAt(s.position)) * view.positionFromPixel;
    vec4 off = plane.x * (offset.x + vec4(-1, 1, 1, -1)) + plane.y * (offset.y + vec4(1, 1, -1, -1)) + plane.z * (depths - s.pixel.z);
    off /= max(abs(dot(divisor, vec4(s.pixel, 1.0)) + divisor.z * (depths - s.pixel.z)), LEAST_FLOAT);
    off = min(abs(off), 1e3);
    vec4 weights = sign(depths) / (1.0 + off * off * off * off);
    return Quad(weights, mat4(unpackUnorm4x8(words.x), unpackUnorm4x8(words.y), unpackUnorm4x8(words.z), unpackUnorm4x8(words.w)));
}
