#version 460
// Lays the cascades' windows out side by side. Tiles that no reader needs are blue, and changed ones are red.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/shadows.glsl"

layout(location = 0) out vec4 color;

void main() {
    uint rows = heliodon.cascadeCount > 2 ? 2 : 1, columns = max((heliodon.cascadeCount + rows - 1) / rows, 1);
    vec2 cells = vec2(columns, rows), fit = 1.0 / (view.inverseSize * cells);
    vec2 place = (gl_FragCoord.xy - 0.5 / view.inverseSize) / min(fit.x, fit.y) + 0.5 * cells;
    uint i = uint(place.y) * columns + uint(place.x);
    vec2 texel = (fract(place) - 0.5) * 1.02 * heliodon.resolution;
    color = vec4(vec3(0.01), 1.0);
    bool outside = any(lessThan(place, vec2(0.0))) || any(greaterThanEqual(place, cells));
    if (outside || i >= heliodon.cascadeCount || max(abs(texel.x), abs(texel.y)) > 0.5 * heliodon.resolution) return;

    vec3 at = vec3((texel + heliodon.cascades[i].center) / heliodon.resolution, i);
    // Receivers take up about a third of the depth range.
    float grey = pow(clamp(2.0 - 2.8 * textureLod(heliodonDepthMap, at, 0.0).r, 0.05, 1.0), 2.2);
    bvec2 state = heliodonTileState(i, heliodonTile(texel));
    color.rgb = grey * (state.y ? vec3(1.0, 0.35, 0.25) : state.x ? vec3(1.0) : vec3(0.15, 0.25, 0.5));
}
