// refused: `buffer(0)` is used more than once
// mended: b [[buffer(0)]] => b [[buffer(1)]]
#include <metal_stdlib>
using namespace metal;

kernel void main_(device int *a [[buffer(0)]], device int *b [[buffer(0)]]) {
    *a = *b;
}
