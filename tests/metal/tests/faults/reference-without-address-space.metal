// refused: must name its address space
// mended: (float &x => (thread float &x
#include <metal_stdlib>
using namespace metal;

void set(float &x) { x = 1; }

kernel void main_(device float4 *out [[buffer(0)]]) {
    float s;
    set(s);
}
