// refused: cannot bind to vector element
// mended: set(v.x) => set(s)
#include <metal_stdlib>
using namespace metal;

void set(thread float &x) { x = 1; }

kernel void main_(device float4 *out [[buffer(0)]]) {
    float4 v = 0;
    float s;
    set(v.x);
}
