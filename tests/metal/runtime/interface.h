// What a shader asks of the runtime. This is read both as C++ and as C++ for OpenCL.
#pragma once

// The numbers are those of the enums in samplers.h.
struct __sampler_state {
    int min_linear, mag_linear, mip_filter, address[3], compare, in_pixels;
};

struct __lookup {
    __sampler_state sampler;
    int axes;
    bool is_cube, is_integer;
    unsigned layer;
    float point[3], dx[3], dy[3];
    int offset[3];
    // The level if `has_level`, and otherwise a bias.
    float lod, min_lod;
    bool has_level, compares;
    float reference;
};

extern "C" {

// invocations.cpp

void __read_input(void *four_words);
void __write_output(const void *four_words);
bool __is_fragment();
bool __is_helper();
void __discard();
unsigned __lane_index();
void __wait_for_threadgroup();
// Fills `all` with the value of each lane of the SIMD-group that has come to the same call. Returns
// a bit for each of those.
unsigned __exchange(const void *own, unsigned size, void *all);

// resources.cpp

unsigned long __buffer_address(unsigned index);
void __read_sampler(unsigned index, __sampler_state *state);
// Returns whether the constant has been given a value.
bool __read_function_constant(unsigned index, void *value, unsigned size);

// sampling.cpp. A texture is its index in the argument table.

unsigned __level_count(unsigned long texture);
unsigned __channel_count(unsigned long texture);
unsigned __extent(unsigned long texture, unsigned level, int axis);
void *__find_texel(unsigned long texture, const unsigned *place, unsigned level);
float __level_of_detail(unsigned long texture, const __lookup *lookup);
void __sample(unsigned long texture, const __lookup *lookup, void *texel);
void __gather_four(unsigned long texture, const __lookup *lookup, int component, void *texel);
}
