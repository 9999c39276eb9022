// refused: address space
// mended: const thread => const device
#include <metal_stdlib>
using namespace metal;

float4 get(const thread float4 &x) { return x; }

kernel void main_(device float4 *out [[buffer(0)]]) {
    out[0] = get(out[1]);
}
