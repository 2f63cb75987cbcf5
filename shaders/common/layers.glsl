// A pixel's translucent surfaces are cut into layers by depth: see renderer/passes/layers.rs.

// The depth at which the layer that starts at `depth` ends. Surfaces that all but coincide share one.
float endOfLayer(float depth) {
    return depth * view.layerGap.x + view.layerGap.y;
}

// Whether it holds for any of the four fragments that share derivatives.
bool anyInQuad(bool holds) {
    float inRow = max(float(holds), abs(dFdxFine(float(holds))));
    return max(inRow, abs(dFdyFine(inRow))) > 0.0;
}
