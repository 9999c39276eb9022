#version 450
// Moves particles one step around an attractor, and bounces them off the walls of a box.
layout(local_size_x = 64) in;

struct Particle {
    vec4 position;
    vec4 velocity;
};

layout(std430, set = 0, binding = 0) buffer Particles {
    Particle particles[];
};

layout(set = 0, binding = 1) uniform Simulation {
    vec3 attractor;
    float seconds;
    vec3 bounds;
    uint count;
} simulation;

vec3 pull(vec3 position) {
    vec3 offset = simulation.attractor - position;
    float inverseDistance = inversesqrt(dot(offset, offset) + 0.01);
    return offset * inverseDistance * inverseDistance * inverseDistance;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= simulation.count) {
        return;
    }
    vec3 position = particles[index].position.xyz;
    vec3 velocity = particles[index].velocity.xyz + pull(position) * simulation.seconds;
    position += velocity * simulation.seconds;
    for (int axis = 0; axis < 3; axis++) {
        if (abs(position[axis]) > simulation.bounds[axis]) {
            position[axis] = sign(position[axis]) * simulation.bounds[axis];
            velocity[axis] *= -0.8;
        }
    }
    particles[index] = Particle(vec4(position, 1.0), vec4(velocity, 0.0));
}
