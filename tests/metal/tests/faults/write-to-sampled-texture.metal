// refused: 'write'
// mended: <float> => <float, access::write>
#include <metal_stdlib>
using namespace metal;

kernel void main_(texture2d<float> image [[texture(0)]]) {
    image.write(float4(1), uint2(0));
}
