// refused: address space
// mended: (thread float4 & => (device float4 &
#include <metal_stdlib>
using namespace metal;

void set(thread float4 &x) { x = 1; }

kernel void main_(device float4 *out [[buffer(0)]]) {
    set(out[0]);
}
