// refused: not assignable
// mended: constant float4 => device float4
#include <metal_stdlib>
using namespace metal;

kernel void main_(constant float4 *out [[buffer(0)]]) {
    out[0] = 1;
}
