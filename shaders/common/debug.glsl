// The colours of the displays that explain the cascades.

// Of no cascade, and of a tile that this frame changed.
const vec3 NEUTRAL = vec3(0.6), CHANGED = vec3(1.0, 0.15, 0.05);
// Every other tile is this much darker.
const float CHEQUER = 0.75;
// Cascades' hues are a golden angle apart, so that neighbours differ most.
const float HUE_STEP = 2.4, HUE_DEPTH = 0.42;
const vec3 HUE_PHASES = vec3(0.0, 4.2, 2.1);
// The darkest and the brightest that a channel of the texel display gets, so that shading still shows.
const vec2 TEXEL_COLORS = vec2(0.08, 0.88);

vec3 debugColor(Surface s, HeliodonSample sun) {
    if (sun.cascade < 0) return NEUTRAL;
    if (DISPLAY == DISPLAY_CASCADES) return 0.5 + HUE_DEPTH * cos(HUE_STEP * float(sun.cascade) + HUE_PHASES);
    if (DISPLAY == DISPLAY_TILES) {
        uvec2 tile = heliodonTile(sun.texel);
        bool changed = heliodonTileState(sun.cascade, tile).y;
        return (changed ? CHANGED : NEUTRAL) * (((tile.x ^ tile.y) & 1) == 1 ? 1.0 : CHEQUER);
    }
    // Green is a texel to a pixel; red is texels four times as wide, and blue a quarter as wide.
    vec2 texelSize = heliodon.cascades[sun.cascade].texelSize;
    float coarseness = clamp(0.5 * log2(sqrt(texelSize.x * texelSize.y) / pixelSizeAt(s.position)), -1.0, 1.0);
    return mix(TEXEL_COLORS.xxx, TEXEL_COLORS.yyy, max(vec3(coarseness, 1.0 - abs(coarseness), -coarseness), 0.0));
}
