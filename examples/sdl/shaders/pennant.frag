#version 330 core

uniform vec3 tint;
uniform float time;
uniform sampler2D cloth;
in vec2 uv;
out vec4 color;

void main() {
    // The light grows towards the top of each stripe, which is 48 pixels high.
    float light = 0.4 + 0.6 * fract((gl_FragCoord.y + 8.0 * time) / 48.0);
    color = vec4(texture(cloth, uv).rgb * tint * light, 1.0);
}
