// The view. Positions are relative to its eye, along the world's axes.

layout(set = 0, binding = 0, std140) uniform View {
    mat4 clipFromPosition;
    mat4 positionFromPixel; // from gl_FragCoord.xyz
    vec4 eye;               // homogeneous: at infinity under an orthographic lens
    vec3 forward;
    float fogNear;
    vec3 toSun;
    float fogScale;
    vec3 sunlight;
    float fogDensity;
    vec3 up;
    float pixelSize;        // at depth 1, under perspective
    vec4 zenith;
    vec4 horizon;
    vec4 ground;
    vec4 fogMin;
    vec4 fogMax;
    vec2 inverseSize;
    float fogOctaves;
    float windPhase;
    float pixelsPerUnit;    // the inverse of pixelSize
    float decalLift;        // how much nearer blended surfaces are drawn; at depth 1, under perspective
    vec3 slicing;           // of the lamps' clusters: the first depth, how far slices are about even, and their octaves
    uint listStride;        // words from one cluster's list to the next
    vec3 lightsEye;         // the eye, in the coordinates of the lights
    float exposure;         // takes their lux to the sunlight's units
    vec3 lampMapsEye;       // and in those of their shadows
} view;

vec3 positionAt(vec2 pixel, float depth) {
    vec4 position = view.positionFromPixel * vec4(pixel, depth, 1.0);
    return position.xyz / position.w;
}

vec3 towardEye(vec3 position) {
    return normalize(view.eye.xyz - position * view.eye.w);
}

float pixelSizeAt(vec3 position) {
    return view.pixelSize * mix(1.0, dot(position, view.forward), view.eye.w);
}
