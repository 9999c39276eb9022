#version 450
// Adds bloom to a high dynamic range picture, and maps it to the display.
layout(set = 0, binding = 0) uniform texture2D scene;
layout(set = 0, binding = 1) uniform texture2D bloom;
layout(set = 0, binding = 2) uniform sampler linear;

layout(push_constant) uniform Grading {
    float exposure;
    float bloomStrength;
    float vignette;
} grading;

layout(location = 0) in vec2 coordinates;
layout(location = 0) out vec4 color;

vec3 encode(vec3 value) {
    vec3 curve = 1.055 * pow(value, vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, value * 12.92, lessThan(value, vec3(0.0031308)));
}

void main() {
    vec3 radiance = texture(sampler2D(scene, linear), coordinates).rgb;
    radiance += texture(sampler2D(bloom, linear), coordinates).rgb * grading.bloomStrength;
    radiance *= grading.exposure * (1.0 - grading.vignette * smoothstep(0.3, 0.8, distance(coordinates, vec2(0.5))));
    float luminance = dot(radiance, vec3(0.2126, 0.7152, 0.0722));
    color = vec4(encode(clamp(radiance / (1.0 + luminance), 0.0, 1.0)), 1.0);
}
