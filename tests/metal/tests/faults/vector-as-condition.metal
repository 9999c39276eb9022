// refused: 'bool'
// mended: (out[0] == out[1]) => (all(out[0] == out[1]))
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    if (out[0] == out[1]) out[2] = 1;
}
