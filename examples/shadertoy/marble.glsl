// A tile of veined stone that repeats without a seam: iChannel0 for blocks.glsl.

float hash(vec2 cell) {
    uvec2 bits = uvec2(cell) * uvec2(2654435761u, 2246822519u);
    uint mixed = (bits.x ^ (bits.y >> 3) ^ (bits.x >> 15)) * 3266489917u + bits.y;
    return float((mixed ^ (mixed >> 16)) * 668265263u >> 8) / 16777216.0;
}

float noise(vec2 at, float period) {
    vec2 cell = floor(at * period), part = smoothstep(0.0, 1.0, fract(at * period));
#define CORNER(x, y) hash(mod(cell + vec2(x, y), period))
    return mix(mix(CORNER(0, 0), CORNER(1, 0), part.x),
               mix(CORNER(0, 1), CORNER(1, 1), part.x), part.y);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 at = fragCoord / iResolution.xy;
    float swirl = 0.0;
    for (float period = 4.0; period < 100.0; period *= 2.0)
        swirl += noise(at, period) * 3.0 / period;
    float vein = pow(1.0 - abs(sin(3.14159265 * (at.x + 2.0 * at.y) + 5.0 * swirl)), 4.0);
    fragColor = vec4(mix(vec3(0.92, 0.9, 0.87), vec3(0.42, 0.45, 0.5), vein), 1.0);
}
