#version 120

uniform sampler2D leaves;
varying vec2 uv;

void main() {
    vec4 leaf = texture2D(leaves, uv);
    gl_FragData[0] = vec4(mix(gl_Fog.color.rgb, leaf.rgb, 0.9), leaf.a);
}
