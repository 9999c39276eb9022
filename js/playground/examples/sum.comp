#version 450
// Vulkan's GLSL. Each work group adds up 64 numbers in shared memory.
layout(local_size_x = 64) in;

layout(set = 0, binding = 0) readonly buffer Terms { float terms[]; };
layout(set = 0, binding = 1) writeonly buffer Sums { float sums[]; };

shared float partial[64];

void main() {
    uint own = gl_LocalInvocationID.x;
    partial[own] = terms[gl_GlobalInvocationID.x];
    for (uint width = 32u; width > 0u; width /= 2u) {
        barrier();
        if (own < width) partial[own] += partial[own + width];
    }
    if (own == 0u) sums[gl_WorkGroupID.x] = partial[0];
}
