// Batched 2D sprites: each vertex carries its tint and the texture unit to sample.
attribute vec2 position;
attribute vec2 coordinates;
attribute vec4 tint;
attribute float unit;

uniform mat3 projection;
uniform vec2 viewport;
uniform bool snapToPixels;

varying vec2 vCoordinates;
varying vec4 vTint;
varying float vUnit;

void main() {
    vec2 clip = (projection * vec3(position, 1.0)).xy;
    if (snapToPixels) {
        clip = floor((clip * 0.5 + 0.5) * viewport + 0.5) / viewport * 2.0 - 1.0;
    }
    vCoordinates = coordinates;
    vTint = vec4(tint.rgb * tint.a, tint.a);
    vUnit = unit;
    gl_Position = vec4(clip, 0.0, 1.0);
}
