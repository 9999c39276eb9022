// refused: call to 'max' is ambiguous
// mended: , 0) => , 0.0)
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    out[0].x = max(out[1].x, 0);
}
