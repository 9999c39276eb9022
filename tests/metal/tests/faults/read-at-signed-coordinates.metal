// refused: 'read'
// mended: (int2 => (uint2
#include <metal_stdlib>
using namespace metal;

kernel void main_(texture2d<float> image [[texture(0)]]) {
    float4 texel = image.read(int2(0));
}
