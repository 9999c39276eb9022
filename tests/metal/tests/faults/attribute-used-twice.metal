// refused: `attribute(0)` is used more than once
// mended: b [[attribute(0)]] => b [[attribute(1)]]
#include <metal_stdlib>
using namespace metal;

struct In {
    float4 a [[attribute(0)]];
    float4 b [[attribute(0)]];
};

vertex float4 main_(In in [[stage_in]]) { return in.a + in.b; }
