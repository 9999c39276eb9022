// refused: to 'thread int4'
// mended: int4 less => bool4 less
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    int4 less = out[0] < out[1];
}
