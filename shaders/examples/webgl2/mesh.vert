#version 300 es
// A skinned mesh.
#define SKINNED
#define MAX_BONES 64

layout(std140) uniform Camera {
    mat4 viewProjection;
    vec3 eye;
    float exposure;
} camera;

uniform mat4 model;
#ifdef SKINNED
uniform mat4 bones[MAX_BONES];
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;
#endif

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinates;

out vec3 vPosition;
out vec3 vNormal;
out vec2 vCoordinates;

mat4 pose() {
#ifdef SKINNED
    mat4 sum = mat4(0.0);
    for (int i = 0; i < 4; i++) {
        sum += bones[joints[i]] * weights[i];
    }
    return model * sum;
#else
    return model;
#endif
}

void main() {
    mat4 toWorld = pose();
    vec4 world = toWorld * vec4(position, 1.0);
    vPosition = world.xyz;
    vNormal = transpose(inverse(mat3(toWorld))) * normal;
    vCoordinates = coordinates;
    gl_Position = camera.viewProjection * world;
}
