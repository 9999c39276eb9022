// A small library, which `unit_test.rs` tests.

uniform float exposure;

// Hue, saturation and value are each from 0 to 1.
vec3 hsv_to_rgb(vec3 hsv) {
    vec3 sector = mod(6.0 * hsv.x + vec3(0.0, 4.0, 2.0), 6.0);
    vec3 pure = clamp(abs(sector - 3.0) - 1.0, 0.0, 1.0);
    return hsv.z * mix(vec3(1.0), pure, hsv.y);
}

vec3 tone_map(vec3 light) {
    vec3 exposed = exposure * light;
    return exposed / (1.0 + exposed);
}

float encode_gamma(float linear) {
    return pow(linear, 1.0 / 2.2);
}
