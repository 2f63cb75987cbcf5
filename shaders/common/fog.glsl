// How the fog volume's layers divide the view's depth: evenly under an orthographic lens, and closer together
// near the eye under perspective. `share` runs from 0 to 1 through the volume.

float fogDepth(float share) {
    return view.fogNear + view.fogRange * share * mix(1.0, share, view.eye.w);
}

float fogShare(float depth) {
    float even = clamp((depth - view.fogNear) / view.fogRange, 0.0, 1.0);
    return mix(even, sqrt(even), view.eye.w);
}
