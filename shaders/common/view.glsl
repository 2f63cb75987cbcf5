// The view. Positions are relative to its eye, along the world's axes.

layout(set = 0, binding = 0, std140) uniform View {
    mat4 clipFromPosition;
    mat4 positionFromPixel; // from gl_FragCoord.xyz
    vec4 eye;               // homogeneous: at infinity under an orthographic lens
    vec3 forward;
    float fogNear;
    vec3 toSun;             // or at night to the moon
    float fogScale;
    vec3 sunlight;          // how bright it makes a white surface, as exposed for the open air
    float fogDensity;
    vec3 up;
    float pixelSize;        // at depth 1, under perspective
    vec4 fogMin;
    vec4 fogMax;
    vec2 inverseSize;
    float fogOctaves;
    float windPhase;
    float pixelsPerUnit;    // the inverse of pixelSize
    float decalLift;        // how much nearer blended surfaces are drawn; at depth 1, under perspective
    vec2 layerGap;          // the scale and offset that take a depth just past the translucent layer that it lies in
    vec3 slicing;           // of the lamps' clusters: the first depth, how far slices are about even, and their octaves
    uint listStride;        // words from one cluster's list to the next
    vec3 lightsEye;         // the eye, in the coordinates of the lights
    float perLux;           // takes their lux to the sunlight's units
    vec3 lampMapsEye;       // and in those of their shadows,
    float stops;            // (the factor for the stops that the view asks for, which lights have already)
    vec3 skyMapsEye;        // and of the sky's
    uint turn;              // counts the frames that the temporal filter has seen
    vec4 depthFromZ;        // view depth is a quotient of two linear functions of gl_FragCoord.z
    mat3 skyFromWorld;      // to the axes of the sky's panorama
    mat4 ambient[3];        // the sky's light in red, green and blue, as quadratic forms in a normal and 1
    vec3 ground;            // the mean of the sky below the horizon
    float night;            // how far it has fallen
    vec3 skyTint;           // multiplies the panorama
    float disc;             // 1 under the atmosphere, where the sun's or the moon's shows
    vec4 background;
    vec2 marks;             // what alpha gains where a surface is unlit, and loses in shadow; see tone.glsl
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
