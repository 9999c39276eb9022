// refused: not a constant expression
// mended:  [[function_constant(0)]] =>  = 4
#include <metal_stdlib>
using namespace metal;

constant int count [[function_constant(0)]];

kernel void main_(device float4 *out [[buffer(0)]]) {
    float all[count];
}
