#version 300 es
// The rules below rewrite this shader. "Passes" shows what they change.
precision highp float;

uniform vec2 resolution;
uniform float time;
out vec4 color;

void main() {
    vec2 at = 1.2 * (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    float depth = 1.0 - pow(at.x, 2.0) - pow(at.y, 2.0);
    vec3 normal = vec3(at, sqrt(max(depth, 0.0)));
    vec3 sun = normalize(vec3(sin(time), 0.6, 0.8));
    float light = min(max(dot(normal, sun), 0.0), 1.0);
    vec3 lit = vec3(0.9, 0.5, 0.2) * light + 0.5 * pow(light, 60.0);
    color = vec4(mix(vec3(0.05), lit, smoothstep(0.0, 0.02, depth)), 1.0);
}
