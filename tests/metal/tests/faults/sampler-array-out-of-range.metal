// refused: from 0 to 15
// mended: (9) => (8)
#include <metal_stdlib>
using namespace metal;

kernel void main_(array<sampler, 8> all [[sampler(9)]]) {
    sampler last = all[7];
}
