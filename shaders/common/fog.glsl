// How the fog volume's layers divide the view's depth: about evenly for the first `fogScale`, and geometrically
// beyond. `share` runs from 0 to 1 through the volume.

float fogDepth(float share) {
    return view.fogNear + view.fogScale * (exp2(share * view.fogOctaves) - 1.0);
}

float fogShare(float depth) {
    return min(log2(1.0 + max(depth - view.fogNear, 0.0) / view.fogScale) / view.fogOctaves, 1.0);
}
