// refused: 'as_type'
// mended: -2147483648 => int(0x80000000)
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    out[0] = as_type<float>(as_type<int>(out[1].x) & -2147483648);
}
