// refused: atomic_float
// mended: _float => _uint
// version: 2.4
#include <metal_stdlib>
using namespace metal;

kernel void main_(device atomic_float *sum [[buffer(0)]]) {
    atomic_fetch_add_explicit(sum, 1, memory_order_relaxed);
}
