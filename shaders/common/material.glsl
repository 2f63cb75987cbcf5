// The material's factors.

layout(set = 1, binding = 0, std140) uniform Material {
    vec4 baseColor;
    vec3 emissive;
    float cutoff;
    vec3 sway;
    float windPhase;
    float metallic;
    float roughness;
    float normalScale;
    float occlusionStrength;
    vec4 uvRows[10]; // two for each texture; w selects the set
    float transmission;
    float mirror;
} material;
