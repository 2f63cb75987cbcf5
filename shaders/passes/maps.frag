#version 460
// Lays the cascades' windows out side by side. Tiles that no reader needs are blue, and changed ones are red.

#include "../common/variant.glsl"
#include "../common/view.glsl"
#include "../common/shadows.glsl"

layout(location = 0) out vec4 color;

const vec3 BACKGROUND = vec3(0.01), CHANGED = vec3(1.0, 0.35, 0.25), UNNEEDED = vec3(0.15, 0.25, 0.5);
// A window's cell is this much wider than it, which leaves a border.
const float CELL = 1.02;
// Receivers take up about a third of the depth range, so grey falls by this much across it, from this at its start,
const float GREY_SLOPE = 2.8, GREY_START = 2.0;
// to no less than this, in a display's gamma.
const float DARKEST = 0.05, GAMMA = 2.2;

void main() {
    uint rows = heliodon.cascadeCount > 2 ? 2 : 1, columns = max((heliodon.cascadeCount + rows - 1) / rows, 1);
    vec2 cells = vec2(columns, rows), fit = 1.0 / (view.inverseSize * cells);
    vec2 place = (gl_FragCoord.xy - 0.5 / view.inverseSize) / min(fit.x, fit.y) + 0.5 * cells;
    uint i = uint(place.y) * columns + uint(place.x);
    vec2 texel = (fract(place) - 0.5) * CELL * heliodon.resolution;
    color = vec4(BACKGROUND, 1.0);
    bool outside = any(lessThan(place, vec2(0.0))) || any(greaterThanEqual(place, cells));
    if (outside || i >= heliodon.cascadeCount || max(abs(texel.x), abs(texel.y)) > 0.5 * heliodon.resolution) return;

    vec3 at = vec3((texel + heliodon.cascades[i].center) / heliodon.resolution, i);
    float grey = pow(clamp(GREY_START - GREY_SLOPE * textureLod(heliodonDepthMap, at, 0.0).r, DARKEST, 1.0), GAMMA);
    bvec2 state = heliodonTileState(i, heliodonTile(texel));
    color.rgb = grey * (state.y ? CHANGED : state.x ? vec3(1.0) : UNNEEDED);
}
