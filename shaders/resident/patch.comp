#version 460
// Scatters changed rows into a table, a word for each thread.

#include <shared.glsl>

layout(local_size_x = WORKGROUP) in;

layout(set = 0, binding = 0) readonly buffer Rows { uint rows[]; };
layout(set = 0, binding = 1) readonly buffer Values { uint values[]; };
layout(set = 0, binding = 2) writeonly buffer Table { uint table[]; };

void main() {
    uint word = gl_GlobalInvocationID.x, rowWords = values.length() / rows.length();
    if (word < values.length()) table[rows[word / rowWords] * rowWords + word % rowWords] = values[word];
}
