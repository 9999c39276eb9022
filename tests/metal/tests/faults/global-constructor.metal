// refused: needs a constant value
// mended: sin(1.0) => 0.84
#include <metal_stdlib>
using namespace metal;

constant float scale = sin(1.0);

kernel void main_(device float4 *out [[buffer(0)]]) {
    out[0] = scale;
}
