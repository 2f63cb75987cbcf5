// Where the temporal filter last saw things.

layout(set = 0, binding = 1, std140) uniform Before {
    mat4 pixelFromPosition; // the last frame's, with no jitter
    float windPhase;
    uint moved;             // how many instances come first, each with a matrix
} before;
