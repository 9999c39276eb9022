#version 450
#include "gamma.glsl"

layout(location = 0) in vec3 color;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(encode(color), 1.0);
}
