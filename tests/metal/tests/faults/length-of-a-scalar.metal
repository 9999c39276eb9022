// refused: call to 'length' is ambiguous
// mended: [1].x) => [1].xy)
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    out[0].x = length(out[1].x);
}
