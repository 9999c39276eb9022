// refused: address of vector element
// mended: &out->x => out
#include <metal_stdlib>
using namespace metal;

kernel void main_(device uint4 *out [[buffer(0)]]) {
    atomic_fetch_add_explicit((device atomic_uint *)&out->x, 1, memory_order_relaxed);
}
