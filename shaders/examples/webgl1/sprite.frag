// Batched 2D sprites with an optional outline.
precision mediump float;

#define UNITS 4
#define DIRECTIONS 8

uniform sampler2D textures[UNITS];
uniform vec2 outlineWidth;
uniform vec4 outlineColor;

varying vec2 vCoordinates;
varying vec4 vTint;
varying float vUnit;

vec4 fetch(vec2 at) {
    vec4 color;
    for (int i = 0; i < UNITS; i++) {
        if (abs(vUnit - float(i)) < 0.5) {
            color = texture2D(textures[i], at);
        }
    }
    return color;
}

void main() {
    vec4 color = fetch(vCoordinates) * vTint;
    float coverage = 0.0;
    for (int i = 0; i < DIRECTIONS; i++) {
        float angle = radians(360.0) * float(i) / float(DIRECTIONS);
        coverage = max(coverage, fetch(vCoordinates + vec2(cos(angle), sin(angle)) * outlineWidth).a);
    }
    gl_FragColor = color + outlineColor * coverage * (1.0 - color.a);
}
