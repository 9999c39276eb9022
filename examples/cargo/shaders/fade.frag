#version 450

layout(binding = 0) uniform Fade { vec4 color; float amount; };
layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = mix(texture(picture, at), color, amount);
}
