// refused: no such options
// mended: , int2(1)) => )
#include <metal_stdlib>
using namespace metal;

kernel void main_(texturecube<float> sky [[texture(0)]]) {
    float4 texel = sky.sample(sampler(), float3(1), level(0), int2(1));
}
