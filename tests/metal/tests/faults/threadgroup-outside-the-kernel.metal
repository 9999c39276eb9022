// refused: declared in the kernel
// mended: threadgroup int => int
#include <metal_stdlib>
using namespace metal;

void count() {
    threadgroup int total;
}

kernel void main_(device float4 *out [[buffer(0)]]) {
    count();
}
