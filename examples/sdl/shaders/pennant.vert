#version 330 core

uniform mat3 placement;
uniform float time;
in vec2 position;
out vec2 uv;

void main() {
    uv = position;
    vec2 waving = position + vec2(0.0, 0.2 * position.x * sin(time));
    gl_Position = vec4((placement * vec3(waving, 1.0)).xy, -0.5, 1.0);
}
