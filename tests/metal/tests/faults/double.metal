// refused: Metal has no `double`
// mended: double => float
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    double wide = out[0].x;
}
