#version 120
#include "/lib/wind.glsl"

varying vec2 uv;

void main() {
    gl_Position = gl_ModelViewProjectionMatrix * sway(gl_Vertex);
    uv = gl_MultiTexCoord0.st;
}
