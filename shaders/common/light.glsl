// A lamp, and the clusters that list those: the picture's columns and rows, cut into slices of depth.
//
// A cluster's list is a count, and then a word for each group of neighbouring lights of which any reaches it: the
// group's number, over a bit for each of its lights. So it never overflows, and is the same on every run.

struct Light {
    vec4 place; // its position, and 1 over its reach; or if it is directional, the way to it and 0
    vec4 color; // times its intensity; and 1 if it has a cone
    vec4 cone;  // takes the unit vector to the lamp, and 1, to 0 at the cone's edge and 1 where it is full
};

// The view depth at which a slice starts.
float sliceDepth(float slice) {
    return view.slicing.x + view.slicing.y * (exp2(slice / CLUSTER_SLICES * view.slicing.z) - 1.0);
}

uint listStart(uvec3 cluster) {
    return ((cluster.y * CLUSTER_COLUMNS + cluster.x) * CLUSTER_SLICES + cluster.z) * view.listStride;
}

// `uv` runs from 0 to 1 over the picture.
uint listAt(vec2 uv, float depth) {
    const vec3 COUNTS = vec3(CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES);
    float share = log2(1.0 + max(depth - view.slicing.x, 0.0) / view.slicing.y) / view.slicing.z;
    return listStart(uvec3(min(vec3(uv, share) * COUNTS, COUNTS - 1.0)));
}
