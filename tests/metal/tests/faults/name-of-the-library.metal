// refused: reference to 'level' is ambiguous
// mended: = level; => = ::level;
#include <metal_stdlib>
using namespace metal;

constant float level = 2;

kernel void main_(device float4 *out [[buffer(0)]]) {
    out[0] = level;
}
