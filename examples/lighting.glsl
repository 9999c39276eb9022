#version 300 es
// A library of lighting. Each material says for itself how rough it is.
precision highp float;

struct Light { vec3 direction; vec3 color; };
uniform Light sun;

float roughness();

float diffuse(vec3 normal, Light light) { return max(dot(normal, light.direction), 0.0); }

float specular(vec3 normal, Light light) {
    return pow(max(reflect(-light.direction, normal).z, 0.0), 2.0 / roughness());
}

vec3 shade(vec3 albedo, vec3 normal) {
    return (albedo * diffuse(normal, sun) + specular(normal, sun)) * sun.color;
}

vec3 unusedHere(vec3 color) { return color / (1.0 + color); }
