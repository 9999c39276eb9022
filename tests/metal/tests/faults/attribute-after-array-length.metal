// refused: applies to the type
// mended: [2] [[clip_distance]] =>  [[clip_distance]] [2]
#include <metal_stdlib>
using namespace metal;

struct Out {
    float4 at [[position]];
    float clip[2] [[clip_distance]];
};

vertex Out main_() { return Out{}; }
