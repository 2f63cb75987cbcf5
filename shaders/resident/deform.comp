#version 460
// Morphs and skins vertices, from their mesh's page to a buffer of the same layout. Each workgroup takes one task.

#include <shared.glsl>
#include "../common/packing.glsl"

layout(local_size_x = WORKGROUP) in;

// Places and sizes are in words.
struct Task {
    uint first;       // its vertices, counting from the mesh's first
    uint end;
    uint stride;
    uint source;      // the mesh's first vertex
    uint target;      // the task's first vertex
    uint pulls;       // for each vertex, `width` words of a bone and its weight
    uint width;       // 0 if it is not skinned
    uint runs;        // for each vertex, where its offsets start and end
    uint offsets;     // each what a morph target adds to the position, then in halves to the normal, and its number
    uint firstRow;
    uint firstWeight; // 0 if it is not morphed
    uint isShaded;    // 0 if only positions are wanted
};

layout(set = 0, binding = 0) readonly buffer Tasks { Task tasks[]; };
layout(set = 0, binding = 1) readonly buffer Page { uint page[]; };
layout(set = 0, binding = 2) readonly buffer Bones { vec4 rows[]; };
layout(set = 0, binding = 3) readonly buffer Weights { float weights[]; };
layout(set = 0, binding = 4) writeonly buffer Deformed { uint deformed[]; };

// A vertex starts with three words of position and two of normal.
const uint NORMAL = 3, UNCHANGED = 5;
const uint OFFSET_WORDS = 5;

vec3 vector(uint at) {
    return uintBitsToFloat(uvec3(page[at], page[at + 1], page[at + 2]));
}

vec3 unit(vec3 normal) {
    normal /= max(axisSum(normal), LEAST_FLOAT);
    return normal * inversesqrt(max(dot(normal, normal), LEAST_FLOAT));
}

void morph(Task task, uint vertex, inout vec3 position, inout vec3 normal) {
    // A mesh with no normals has zeros, which must stay so.
    float hasNormal = float(normal != vec3(0.0));
    for (uint i = page[task.runs + 2 * vertex], end = page[task.runs + 2 * vertex + 1]; i < end; i++) {
        uint at = task.offsets + i * OFFSET_WORDS;
        float weight = weights[task.firstWeight + (page[at + 4] >> 16)];
        if (weight != 0.0) {
            position += weight * vector(at);
            if (task.isShaded != 0) normal += weight * hasNormal * vec3(unpackHalf2x16(page[at + 3]), unpackHalf2x16(page[at + 4]).x);
        }
    }
}

void skin(Task task, uint vertex, inout vec3 position, inout vec3 normal) {
    mat3x4 blend = mat3x4(0.0);
    float total = 0.0;
    for (uint i = 0; i < task.width; i++) {
        uint pull = page[task.pulls + vertex * task.width + i], row = task.firstRow + 3 * (pull & 0xffff);
        float weight = float(pull >> 16);
        if (weight != 0.0) blend += weight * mat3x4(rows[row], rows[row + 1], rows[row + 2]);
        total += weight;
    }
    blend *= 1.0 / total;
    position = vec4(position, 1.0) * blend;
    // The cofactor matrix carries normals through any scale or shear.
    mat3 cofactors = mat3(cross(blend[1].xyz, blend[2].xyz), cross(blend[2].xyz, blend[0].xyz),
                          cross(blend[0].xyz, blend[1].xyz));
    normal = normal * cofactors * (dot(blend[0].xyz, cofactors[0]) < 0.0 ? -1.0 : 1.0);
}

void main() {
    Task task = tasks[gl_WorkGroupID.x];
    for (uint vertex = task.first + gl_LocalInvocationID.x; vertex < task.end; vertex += WORKGROUP) {
        uint from = task.source + vertex * task.stride, to = task.target + (vertex - task.first) * task.stride;
        vec3 position = vector(from), normal = vec3(0.0);
        if (task.isShaded != 0) normal = vec3(unpackSnorm2x16(page[from + NORMAL]), unpackSnorm2x16(page[from + NORMAL + 1]).x);
        if (task.firstWeight != 0) morph(task, vertex, position, normal);
        if (task.width != 0) skin(task, vertex, position, normal);
        deformed[to] = floatBitsToUint(position.x);
        deformed[to + 1] = floatBitsToUint(position.y);
        deformed[to + 2] = floatBitsToUint(position.z);
        if (task.isShaded != 0) {
            normal = unit(normal);
            deformed[to + NORMAL] = packSnorm2x16(normal.xy);
            deformed[to + NORMAL + 1] = packSnorm2x16(vec2(normal.z, 0.0));
            for (uint word = UNCHANGED; word < task.stride; word++) deformed[to + word] = page[from + word];
        }
    }
}
