// refused: not assignable
// mended: b = a => b[0] = a[0]
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    float a[2] = {1, 2}, b[2];
    b = a;
}
