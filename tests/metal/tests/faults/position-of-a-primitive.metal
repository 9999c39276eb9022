// refused: no attribute of a primitive
// mended: [[position]] float4 centre => [[user(locn0)]] float4 centre
#include <metal_stdlib>
using namespace metal;

struct Corner {
    float4 at [[position]];
};

struct Face {
    [[position]] float4 centre;
};

[[mesh]] void main_(mesh<Corner, Face, 3, 1, topology::triangle> out) {}
