// refused: must be `constant`
// mended: const float => constant float
#include <metal_stdlib>
using namespace metal;

const float scale = 2;

kernel void main_(device float4 *out [[buffer(0)]]) {
    out[0] = scale;
}
