// WebGL 1. For WebGPU, the loose uniforms move into one buffer, and the
// texture gets a sampler. The reflection says where everything went.
precision mediump float;

uniform sampler2D map;
uniform vec2 resolution;
uniform float time;
varying vec2 uv;

void main() {
    vec2 at = (uv - 0.5) * vec2(resolution.x / resolution.y, 1.0);
    float wave = sin(28.0 * length(at) - 3.0 * time);
    vec3 texel = texture2D(map, at + 0.02 * wave * at).rgb;
    gl_FragColor = vec4(texel * (0.85 + 0.15 * wave), 1.0);
}
