#version 330 core
// Desktop OpenGL. Other APIs get a new range of depths, and bindings.

layout(std140) uniform Camera {
    mat4 viewProjection;
};
uniform mat4 bones[32];

in vec3 position;
in ivec4 joints;
in vec4 weights;
out vec3 world;

void main() {
    mat4 skin = mat4(0.0);
    for (int i = 0; i < 4; i++) {
        skin += weights[i] * bones[joints[i]];
    }
    world = (skin * vec4(position, 1.0)).xyz;
    gl_Position = viewProjection * vec4(world, 1.0);
}
