// What the files of the runtime share.
//
// The runtime is a program that loads one compiled entry point. It reads words from standard input
// and writes words to standard output, in the order that `src/run/process.rs` gives.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "interface.h"

using Texel = std::array<uint32_t, 4>;

struct Level {
    // The third is the depth, or the count of layers and faces.
    std::array<int, 3> size;
    unsigned channels;
    std::vector<Texel> texels;
};

// main.cpp

[[noreturn]] void fail(const char *format, ...);
void read_bytes(void *bytes, size_t count);
void write_bytes(const void *bytes, size_t count);
uint32_t read_word();
void write_word(uint32_t word);

// resources.cpp

void read_resources();
void write_resources();
std::vector<Level> &levels_of(unsigned long texture);

// invocations.cpp

// Reads the inputs of a threadgroup or a quad, runs it and writes its outputs.
void run_group(void (*entry_point)(), bool is_fragment);
