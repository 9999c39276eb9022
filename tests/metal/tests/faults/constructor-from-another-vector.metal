// refused: no such constructor
// mended: (out[1].xy, => (half2(out[1].xy),
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    half3 color = half3(out[1].xy, half(1.0));
}
