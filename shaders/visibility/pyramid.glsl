// Builds every level of the depth pyramid in one dispatch. Each texel holds the farthest depth under it, which is the
// least. The including shader defines `farthest`, for the block of pixels that one texel of the first level covers.

layout(local_size_x = WORKGROUP_SIDE, local_size_y = WORKGROUP_SIDE) in;

layout(set = 0, binding = 1, r32f) uniform writeonly image2D level0;
layout(set = 0, binding = 2, r32f) uniform writeonly image2D level1;
layout(set = 0, binding = 3, r32f) uniform writeonly image2D level2;
layout(set = 0, binding = 4, r32f) uniform writeonly image2D level3;

shared float depths[WORKGROUP_SIDE][WORKGROUP_SIDE];

// Gathers the texels of the level before `level` into the thread at the corner of each four. Returns whether that is
// this one.
bool halve(int level, inout float depth) {
    ivec2 at = ivec2(gl_LocalInvocationID.xy);
    int step = 1 << (level - 1);
    bool isCorner = ((at.x | at.y) & (2 * step - 1)) == 0;
    barrier();
    if (isCorner) {
        ivec2 next = at + step;
        depth = min(min(depth, depths[at.y][next.x]), min(depths[next.y][at.x], depths[next.y][next.x]));
        depths[at.y][at.x] = depth;
    }
    return isCorner;
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    float depth = farthest(texel * int(PYRAMID_TEXEL));
    depths[gl_LocalInvocationID.y][gl_LocalInvocationID.x] = depth;
    imageStore(level0, texel, vec4(depth));
    if (halve(1, depth)) imageStore(level1, texel >> 1, vec4(depth));
    if (halve(2, depth)) imageStore(level2, texel >> 2, vec4(depth));
    if (halve(3, depth)) imageStore(level3, texel >> 3, vec4(depth));
}
