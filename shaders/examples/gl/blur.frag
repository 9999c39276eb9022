#version 330 core
// One direction of a Gaussian blur that stops at edges in depth.
uniform sampler2D image;
uniform sampler2D depth;
uniform vec2 direction;
uniform float sharpness = 40.0;

in vec2 coordinates;
out vec4 color;

const float WEIGHTS[5] = float[](0.2270, 0.1946, 0.1216, 0.0541, 0.0162);

void main() {
    vec2 texel = direction / textureSize(image, 0);
    float center = texture(depth, coordinates).r, total = 0;
    color = vec4(0);
    for (int i = 1 - WEIGHTS.length(); i < WEIGHTS.length(); i++) {
        vec2 at = coordinates + texel * i;
        float weight = WEIGHTS[abs(i)] * exp2(-sharpness * abs(texture(depth, at).r - center));
        color += texture(image, at) * weight;
        total += weight;
    }
    color /= total;
}
