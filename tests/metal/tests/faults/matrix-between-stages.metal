// refused: cannot pass stages
// mended: float2x2 => float4
#include <metal_stdlib>
using namespace metal;

struct Out {
    float4 at [[position]];
    float2x2 turn [[user(locn0)]];
};

vertex Out main_() { return Out{}; }
