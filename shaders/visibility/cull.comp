#version 460
// Chooses levels of detail, culls, and writes one indirect draw for each thread, for a camera or a shadow alike.
//
// A job's draws are laid out in one of two ways:
//   batched    for each batch of instances of one mesh, a slot for each level: it draws those that want that level
//   otherwise  for each instance, a slot for each part of its level: it draws the run of clusters there that survives

#include <shared.glsl>
#include "../common/packing.glsl"
#include "../resident/tables.glsl"
#include "sweep.glsl"

layout(local_size_x = WORKGROUP) in;

struct Job {
    uint firstDraw;
    uint firstRecord;
    uint first;      // its list, of members and then batches; or its single instance
    uint members;
    uint slots;      // draws for each batch or instance
    uint firstLevel; // no member needs a finer one, unless it has no coarser
    uint flags;
    uint posed;      // its row among those
};

struct Draw {
    uint indexCount;
    uint instanceCount;
    uint firstIndex;
    int firstVertex;
    uint firstRecord;
    uint hidden; // a bit for each member that only the pyramid kept out
};

// An instance, as its vertices read it.
struct Record {
    mat3x4 rows;   // transposed: from the mesh to positions relative to the sweep's origin
    uvec4 factors; // see packing.glsl: albedo and slack; emission and metalness; the finish; and its material's row
};

layout(set = 0, binding = 1) readonly buffer Jobs { Job jobs[]; };
layout(set = 0, binding = 2) readonly buffer Instances { Instance instances[]; };
layout(set = 0, binding = 3) readonly buffer Materials { Material materials[]; };
layout(set = 0, binding = 4) readonly buffer Meshes { Mesh meshes[]; };
layout(set = 0, binding = 5) readonly buffer Levels { Level levels[]; };
layout(set = 0, binding = 6) readonly buffer Clusters { Cluster clusters[]; };
layout(set = 0, binding = 7) readonly buffer Lists { uint lists[]; };
layout(set = 0, binding = 8) buffer Draws { Draw draws[]; };
layout(set = 0, binding = 9) writeonly buffer Records { Record records[]; };
layout(set = 0, binding = 10) buffer Totals { uint totals[]; };
layout(set = 0, binding = 12) readonly buffer Poses { Posed poses[]; };

// The rounding of a position, as a share of the largest coordinate that went into it.
const float ROUNDING = 3.6e-7;
// A shadow's edge moves by a change in height over the sun's sine, and more where the ground falls away from the sun.
const float GRAZING_POWER = 1.5;
// A transform of less volume is flat, and has no inside to cull by.
const float FLAT = 1e-5;

// An instance, relative to the sweep's origin.
struct Placed {
    mat4x3 transform;
    Box box; // in the mesh's space
    float sway;
    float stretch;
    uint flags;
};

mat3 spriteAxes(vec3 position) {
    vec3 right = cross(position, sweep.facing[1]);
    if (!sweeping(SWEEP_FROM_LAMP) || dot(right, right) == 0.0) return sweep.facing;
    vec3 back = -normalize(position);
    return mat3(normalize(right), cross(back, normalize(right)), back);
}

Placed place(uint row, Box meshBox) {
    mat4x3 transform = transpose(instances[row].rows);
    // The high parts cancel exactly where they are close.
    precise vec3 offset = (transform[3] - sweep.originHigh) + (instances[row].low - sweep.originLow);
    uint flags = instances[row].flags;
    mat3 axes = mat3(transform);
    if ((flags & INSTANCE_SPRITE) != 0) axes = spriteAxes(offset) * axes;
    float sway = instances[row].sway;
    return Placed(mat4x3(axes[0], axes[1], axes[2], offset), Box(meshBox.center, meshBox.extent + sway), sway,
                  instances[row].stretch, flags);
}

// Along the world's axes.
Box worldBox(Placed it) {
    mat3 lengths = mat3(abs(it.transform[0]), abs(it.transform[1]), abs(it.transform[2]));
    return Box(it.transform * vec4(it.box.center, 1.0), lengths * it.box.extent);
}

// Carries normals, to within a length and a sign.
mat3 cofactors(Placed it) {
    mat3 axes = mat3(it.transform) / it.stretch;
    return mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
}

// The determinant, as a share of the greatest that its stretch allows.
float volume(Placed it) {
    return determinant(mat3(it.transform) / it.stretch);
}

// The coarsest level that strays by less than the sweep allows anywhere on the instance.
uint chooseLevel(Placed it, Chain chain, Job job, uint mesh) {
    Box box = worldBox(it);
    float allowed = sweep.tolerance + sweep.toleranceRate * length(max(abs(box.center) - box.extent, 0.0));
    uint last = (job.flags & JOB_SETTLED) != 0 ? job.firstLevel : chain.levels - 1, level = min(job.firstLevel, last);
    if (level < last && sweep.toSun != vec4(0.0)) {
        // Where the sun grazes, a change in height moves a shadow's edge far: all over the mesh, if it is a sheet.
        vec3 sheet = meshes[mesh].sheetNormal, normal = cofactors(it) * sheet;
        float sine = abs(dot(normal, sweep.toSun.xyz)) * inversesqrt(max(dot(normal, normal), LEAST_FLOAT));
        allowed *= mix(1.0, max(pow(sine + LEAST_FLOAT, GRAZING_POWER), 1.0 / MOST_GRAZING), length(sheet));
    }
    while (level < last && levels[chain.firstLevel + level + 1].error * it.stretch < allowed) level++;
    return level;
}

// See heliodonSample. It is 0 for an instance that doesn't receive shadows.
float slack(Placed it, uint level) {
    if ((it.flags & INSTANCE_RECEIVES) == 0) return 0.0;
    // A sprite's caster passes through it, and must not shade it.
    bool isCastingSprite = (~it.flags & (INSTANCE_SPRITE | INSTANCE_CASTS)) == 0;
    if (isCastingSprite) return length(mat3(it.transform) * (abs(it.box.center) + it.box.extent));
    Box box = worldBox(it);
    vec3 reach = max(abs(box.center) + box.extent, abs(it.transform[3]));
    // The surface that receives is not the one that casts, so its error counts too.
    return max(ROUNDING * max(max(reach.x, reach.y), reach.z) + levels[level].error * it.stretch, LEAST_FLOAT);
}

void writeRecord(uint at, uint row, Placed it, uint level, Job job) {
    records[at].rows = transpose(it.transform);
    if ((job.flags & JOB_WELDED) != 0) return;
    uint material = instances[row].material;
    vec4 color = materials[material].baseColor;
    records[at].factors = uvec4(packAlbedo(color.rgb, slack(it, level)),
                                packEmission(materials[material].emissive, materials[material].metallic),
                                packFinish(color.a, materials[material].roughness, volume(it) < 0.0), material);
}

// The eye in the mesh's space, times a positive number; or zero, if there is no telling.
vec4 localEye(Placed it) {
    vec3 toEye = sweep.eye.xyz - it.transform[3] * sweep.eye.w;
    vec4 eye = vec4(toEye * cofactors(it), volume(it) * it.stretch * sweep.eye.w);
    return abs(volume(it)) > FLAT ? eye * sign(volume(it)) : vec4(0.0);
}

bool facesAway(Cluster cluster, vec4 eye) {
    vec3 low = unpackSnorm4x8(cluster.normals.x).xyz, high = unpackSnorm4x8(cluster.normals.y).xyz;
    vec3 toward = eye.xyz - cluster.center * eye.w;
    vec3 least = toward - cluster.extent * eye.w, most = toward + cluster.extent * eye.w;
    return dot(max(max(low * least, low * most), max(high * least, high * most)), vec3(1.0)) < 0.0;
}

// The indices from the first to the last of some clusters that are in view and face the eye, and the box round those.
uvec2 survivors(uvec2 range, Placed it, mat4 clipFromMesh, bool oneSided, out Box box) {
    vec4 eye = oneSided ? localEye(it) : vec4(0.0);
    vec3 low = vec3(GREATEST_FLOAT), high = -low;
    uvec2 indices = uvec2(~0u, 0);
    for (uint i = range.x; i < range.y; i++) {
        Cluster cluster = clusters[i];
        vec3 extent = cluster.extent + it.sway;
        if (!facesAway(cluster, eye) && inView(clipFromMesh, Box(cluster.center, extent))) {
            indices = uvec2(min(indices.x, cluster.firstIndex), cluster.endIndex);
            low = min(low, cluster.center - extent);
            high = max(high, cluster.center + extent);
        }
    }
    box = Box(0.5 * (low + high), 0.5 * (high - low));
    return indices;
}

uint member(Job job, uint index) {
    return (job.flags & JOB_SINGLE) != 0 ? job.first : lists[job.first + index];
}

// `wanted` has a bit for each of a batch's members that is worth considering.
Draw cull(uint at, uint wanted) {
    uint found = sweep.jobs.x;
    FIND_LAST(found, sweep.jobs.y - sweep.jobs.x, jobs[probe].firstDraw <= at);
    Job job = jobs[found];
    bool batched = (job.flags & JOB_BATCHED) != 0;
    uint entry = (at - job.firstDraw) / job.slots, slot = at - job.firstDraw - entry * job.slots;
    uint batch = batched ? lists[job.first + job.members + entry] : entry << BATCH_COUNT_BITS | 1;
    uint first = batch >> BATCH_COUNT_BITS, count = batch & ((1 << BATCH_COUNT_BITS) - 1);
    uint mesh = instances[member(job, first)].mesh;
    Box meshBox = Box(meshes[mesh].center, meshes[mesh].extent);
    Chain chain = meshes[mesh].chains[(job.flags & JOB_WELDED) != 0 ? 1 : 0];
    if ((job.flags & JOB_POSED) != 0) {
        meshBox = Box(poses[job.posed].center, poses[job.posed].extent);
        chain.firstVertex = poses[job.posed].firstVertex;
    }

    Draw draw = Draw(0, 0, 0, chain.firstVertex, job.firstRecord + first, 0);
    wanted &= ~0u >> (32 - count);
    // A batch's slots share its records, those of finer levels first.
    for (uint i = 0; batched && job.slots > 1 && i < count; i++) {
        uint level = max(chooseLevel(place(member(job, first + i), meshBox), chain, job, mesh), job.firstLevel);
        draw.firstRecord += uint(level < job.firstLevel + slot);
        if (level != job.firstLevel + slot) wanted &= ~(1u << i);
    }

    for (; wanted != 0; wanted &= wanted - 1) {
        uint i = findLSB(wanted), row = member(job, first + i);
        Placed it = place(row, meshBox);
        mat4 clipFromMesh = sweep.clipFromPosition * mat4(it.transform);
        if (!inView(clipFromMesh, it.box)) continue;
        uint level = batched ? min(job.firstLevel + slot, chain.levels - 1) : chooseLevel(it, chain, job, mesh);
        level += chain.firstLevel;

        Box box = it.box;
        uvec2 indices = uvec2(levels[level].firstIndex, levels[level].endIndex);
        bool parted = !batched && job.slots > 1;
        if (parted) {
            uint all = levels[level].clusters, each = (all + job.slots - 1) / job.slots;
            uvec2 range = levels[level].firstCluster + min(uvec2(slot, slot + 1) * each, all);
            bool oneSided = (job.flags & JOB_ONE_SIDED) != 0;
            if (all > 0 || slot > 0) indices = survivors(range, it, clipFromMesh, oneSided, box);
        }
        bool drawn = indices.x < indices.y;
        if (drawn && sweeping(SWEEP_OCCLUDED) && isHidden(sweep.pixelFromPosition * mat4(it.transform), box)) {
            draw.hidden |= 1u << i;
            drawn = false;
        }
        // An instance's parts share one record, which the first writes.
        if (parted ? slot == 0 : drawn) writeRecord(draw.firstRecord + draw.instanceCount, row, it, level, job);
        if (drawn) {
            draw.firstIndex = chain.firstIndex + indices.x;
            draw.indexCount = indices.y - indices.x;
            draw.instanceCount++;
        }
    }
    return draw;
}

void main() {
    which = 0;
    FIND_LAST(which, sweeps.length(), sweeps[probe].firstGroup <= gl_WorkGroupID.x);
    uint at = sweep.draws.x + gl_GlobalInvocationID.x - sweep.firstGroup * WORKGROUP;
    if (at >= sweep.draws.y) return;
    uint wanted = sweeping(SWEEP_AGAIN) ? draws[at].hidden : ~0u;
    Draw draw = Draw(0, 0, 0, 0, 0, 0);
    if (wanted != 0) draw = cull(at, wanted);
    draws[at] = draw;
    if (sweeping(SWEEP_COUNTED) && draw.instanceCount > 0) {
        atomicAdd(totals[2 * sweep.counter], draw.instanceCount * (draw.indexCount / 3));
        atomicAdd(totals[2 * sweep.counter + 1], 1);
    }
}
