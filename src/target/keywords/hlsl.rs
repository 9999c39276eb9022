//! The names that a user's symbol cannot have in HLSL.

use super::word_set::WordSet;
use super::{is_numeric_type, starts_with_any};

/// Whether `name` is a keyword or a type, or would hide something that the writer names.
pub(crate) fn is_keyword(name: &str) -> bool {
    let is_intrinsic = name.starts_with(|first: char| first.is_ascii_uppercase())
        && (starts_with_any(name, &FAMILIES)
            || ["PASS", "TECHNIQUE", "DECL", "ASM"].iter().any(|it| it.eq_ignore_ascii_case(name)));
    RESERVED.contains(name)
        || PREDECLARED.contains(name)
        || is_numeric_type(name, &SCALARS)
        || is_intrinsic
}

const SCALARS: [&str; 20] = [
    "bool",
    "double",
    "dword",
    "float",
    "float16_t",
    "float32_t",
    "float64_t",
    "half",
    "int",
    "int16_t",
    "int32_t",
    "int64_t",
    "min10float",
    "min12int",
    "min16float",
    "min16int",
    "min16uint",
    "uint",
    "uint16_t",
    "uint64_t",
];

/// How the names of other types, functions and macros start.
const FAMILIES: [&str; 30] = [
    "AllMemoryBarrier",
    "CANDIDATE_",
    "CF_",
    "COMMITTED_",
    "DeviceMemoryBarrier",
    "DispatchMesh",
    "EvaluateAttribute",
    "GetAttributeAtVertex",
    "GetRenderTargetSample",
    "GroupMemoryBarrier",
    "HIT_KIND_",
    "Interlocked",
    "IsHelperLane",
    "NonUniformResourceIndex",
    "QuadRead",
    "RAY_FLAG_",
    "RWBuffer",
    "RWByte",
    "RWStructured",
    "RWTexture",
    "RasterizerOrdered",
    "SetMeshOutputCounts",
    "Texture1D",
    "Texture2D",
    "Texture3D",
    "TextureCube",
    "WaveActive",
    "WaveGet",
    "WavePrefix",
    "WaveRead",
];

static RESERVED: WordSet = WordSet::new(
    "AppendStructuredBuffer BlendState Buffer ByteAddressBuffer CompileShader ComputeShader
     ConstantBuffer ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader
     GeometryShader HullShader Hullshader InputPatch LineStream NULL OutputPatch PixelShader
     PointStream RasterizerState RayDesc RayQuery RaytracingAccelerationStructure RenderTargetView
     SamplerComparisonState SamplerState StructuredBuffer Technique Texture TextureBuffer
     TriangleStream VertexShader alignas alignof and asm asm_fragment auto bool break case catch
     cbuffer center centroid char class column_major compile compile_fragment const const_cast
     constexpr continue decl decltype default defined delete discard do double dword dx
     dynamic_cast else enum explicit export extern false float for friend fxgroup globallycoherent
     goto groupshared half hlsl if in indices inline inout int interface line lineadj linear long
     matrix mutable namespace new noexcept nointerpolation noperspective not nullptr operator or
     out packoffset pass payload pixelfragment pixelshader point precise primitives private
     protected public register reinterpret_cast return row_major sample sampler sampler1D
     sampler2D sampler3D samplerCUBE sampler_state shared short signed sizeof snorm stateblock
     stateblock_state static static_assert static_cast string struct switch tbuffer technique
     technique10 technique11 template texture this throw triangle triangleadj true try typedef
     typeid typename typeof uint uniform union unorm unsigned using vector vertexfragment
     vertexshader vertices virtual vk void volatile wchar_t while xor",
);

static PREDECLARED: WordSet = WordSet::new(
    "Inputs Outputs Patch Payload Primitive abort abs acos all any asdouble asfloat asfloat16 asin
     asint asint16 asuint asuint16 atan atan2 ceil clamp clip cos cosh countbits cross ddx
     ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees determinant distance dot dot4add_i8packed
     dot4add_u8packed dst exp exp2 f16tof32 f32tof16 faceforward firstbithigh firstbitlow floor
     fma fmod frac frexp fwidth input isinf isnan ldexp length lerp lit log log10 log2 mad main
     max min modf mul noise normalize output patch pow primitive printf radians rcp reflect
     refract reversebits round rsqrt saturate select sign sin sincos sinh smoothstep sqrt step
     stream tan tanh transpose trunc",
);
