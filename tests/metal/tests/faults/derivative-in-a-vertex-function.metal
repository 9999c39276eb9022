// refused: cannot call `dfdx`
// mended: vertex  => fragment 
#include <metal_stdlib>
using namespace metal;

float slope(float x) { return dfdx(x); }

vertex float4 main_() { return slope(1); }
