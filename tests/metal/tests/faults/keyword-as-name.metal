// refused: `vertex` is a keyword
// mended: vertex => corner
#include <metal_stdlib>
using namespace metal;

kernel void main_(device float4 *out [[buffer(0)]]) {
    float4 vertex = out[0];
}
