#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_long_vector : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Layouts and names that a host does not get right by itself.
layout(local_size_x = 8, local_size_y = 4) in;

struct Light { vec3 color; float weights[2]; };
struct Tagged { uint64_t address; uint tag; };
struct Default { float u8; };
layout(buffer_reference) buffer Node { float value; };

layout(binding = 0) uniform Padded {
    bool is_on;
    vec3 eye;
    float steps[3];
    mat3 normal;
    layout(row_major) mat2x3 rows;
    Light lights[2][3];
    bvec2 flags;
    dvec3 wide;
};
layout(binding = 1, std430) buffer Narrow {
    uint8_t byte;
    i16vec3 shorts;
    float16_t half_bits;
    int64_t signed_long;
    Node node;
    vector<int8_t, 5> fives[2];
    Light rest[];
} narrow;
layout(binding = 2, scalar) buffer Tight {
    Tagged one;
    uint after_one;
    Tagged two[2];
    uint after_two;
    vec3 points[];
};
layout(binding = 3, std430) buffer Bare { vec3 only[][2]; };
layout(binding = 4, std430) buffer Self {
    float type, self, self_, _, crate, delete, far, NULL, INT8_MAX, _Time, _padding0;
    float SHADERS_ODD_COMP_COMPUTE;
    Default fn;
    vec4 end;
} words;
layout(push_constant) uniform Late {
    layout(offset = 32) float second;
    layout(offset = 16) float first;
};

void main() {}
