#version 430
// Each kind of resource, declared in another order than SDL's.
layout(local_size_x = 1) in;

struct Light { vec3 color; float weights[2]; };

layout(std430) buffer Found { float found[]; };
layout(binding = 0) uniform atomic_uint runs;
layout(r32f) uniform image2D written;
layout(std140) uniform Scene { bool is_on; layout(row_major) mat2x3 turn; Light sun; };
layout(std430) buffer Lamps { uint count; Light lamps[]; };
layout(r32f) uniform image2D loaded;
uniform sampler2D maps[2];
uniform Light loose[2];
uniform int choice = 1;

float fetch(sampler2D map) {
    return texture(map, vec2(0.5)).x;
}

void main() {
    found[0] = fetch(maps[choice]);
    found[1] = fetch(maps[0]);
    found[2] = imageLoad(loaded, ivec2(0)).x + float(imageSize(loaded).x);
    found[3] = is_on ? turn[1][2] : 0.0;
    found[4] = sun.weights[1];
    found[5] = lamps[count - 1u].weights[1];
    found[6] = loose[1].color.z;
    found[7] = loose[1].weights[1];
    atomicCounterIncrement(runs);
    imageStore(written, ivec2(0), vec4(9.0));
}
