// refused: same number of components
// mended: uint n => uint3 n
#include <metal_stdlib>
using namespace metal;

kernel void main_(uint3 at [[thread_position_in_grid]], uint n [[threads_per_grid]]) {}
