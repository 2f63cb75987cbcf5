// The rows of the scene's tables.

struct Instance {
    mat3x4 rows;  // transposed: from the mesh to the world. A sprite's only scale
    vec3 low;     // what the translation lacks in single precision
    float sway;   // the most that wind moves a vertex along any of the mesh's axes
    uint mesh;
    uint material;
    uint flags;
    float stretch; // the most that it lengthens anything
};

struct Material {
    vec4 baseColor;
    vec3 emissive;
    float cutoff;
    vec3 sway;
    float transmission;
    float metallic;
    float roughness;
    float normalScale;
    float occlusionStrength;
    vec4 uvRows[10]; // two for each texture; w selects the set
    float mirror;
};

// One form of a mesh: where it starts in its page, and its levels from the exact one to the coarsest.
struct Chain {
    int firstVertex;
    uint firstIndex;
    uint firstLevel;
    uint levels;
};

struct Mesh {
    vec3 center;
    vec3 extent;     // half its box's size
    Chain chains[2]; // its surface, and its welded positions
    vec3 sheetNormal; // the mean of its normals: unit for a flat sheet, zero for a closed shape
};

// Indices count from their chain's first.
struct Level {
    float error; // how far it strays, in the mesh's units
    uint firstIndex;
    uint endIndex;
    uint firstCluster;
    uint clusters; // 0 if it is all one
};

struct Cluster {
    vec3 center;
    uint firstIndex;
    vec3 extent;
    uint endIndex;
    uvec2 normals; // the corners of the box round its triangles' normals, as signed bytes
};

// A posed instance, in this frame.
struct Posed {
    vec3 center; // of its box, in its own space
    int firstVertex;
    vec3 extent;
};
