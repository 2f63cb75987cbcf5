// From 0 to 1, and spread evenly over any three by three pixels (Jimenez, 2014) and over any few turns.
float noiseAt(vec2 pixel, uint turn) {
    const float GOLDEN = 0.618034;
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))) + GOLDEN * float(turn));
}
