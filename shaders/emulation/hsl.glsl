// What the HSL equations of GL_KHR_blend_equation_advanced share.

float luminosity(vec3 c) {
    return dot(c, vec3(0.30, 0.59, 0.11));
}

float lowest(vec3 c) {
    return min(c.r, min(c.g, c.b));
}

float highest(vec3 c) {
    return max(c.r, max(c.g, c.b));
}

// The colour that takes each of the three from another. One that would leave 0..1 is drawn towards
// the grey of its luminosity.
vec3 combineHsl(vec3 ofHue, vec3 ofSaturation, vec3 ofLuminosity) {
    float range = highest(ofHue) - lowest(ofHue);
    float saturation = highest(ofSaturation) - lowest(ofSaturation);
    vec3 c = range > 0.0 ? (ofHue - lowest(ofHue)) * saturation / range : vec3(0.0);
    float grey = luminosity(ofLuminosity);
    c += grey - luminosity(c);
    float low = lowest(c), high = highest(c);
    if (low < 0.0 && low < grey) c = grey + (c - grey) * grey / (grey - low);
    if (high > 1.0 && high > grey) c = grey + (c - grey) * (1.0 - grey) / (high - grey);
    return c;
}
