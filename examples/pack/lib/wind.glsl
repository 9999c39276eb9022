uniform float seconds;

vec4 sway(vec4 position) {
    return position + vec4(0.05 * sin(seconds + position.y), 0.0, 0.0, 0.0);
}
