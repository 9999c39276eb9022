// refused: cannot initialize
// mended: = out[0] => = int4(out[0])
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    int4 whole = out[0];
}
