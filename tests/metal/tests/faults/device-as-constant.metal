// refused: address space
// mended: constant float4 => device float4
#include <metal_stdlib>
using namespace metal;

float4 get(constant float4 &x) { return x; }

kernel void main_(device float4 *out [[buffer(0)]]) {
    out[0] = get(out[1]);
}
