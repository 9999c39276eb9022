// refused: from 0 to 30
// mended: 31 => 30
#include <metal_stdlib>
using namespace metal;

kernel void main_(device int *a [[buffer(31)]]) {
    *a = 1;
}
