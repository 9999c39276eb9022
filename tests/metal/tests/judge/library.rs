//! The values that the stand-in library computes.

use chamfer_metal::{Address, Compare, Level, MipFilter, Resources, Sampler};

use crate::{dispatch, floats};

/// Runs `statements`, and then checks each line of `facts`.
#[track_caller]
fn assert_facts(parameters: &str, statements: &str, facts: &str, mut resources: Resources) {
    let facts = Vec::from_iter(facts.lines().map(str::trim));
    let stores = (0..).zip(&facts).map(|(index, fact)| format!("holds[{index}] = all({fact});\n"));
    let stores = String::from_iter(stores);
    let text = format!(
        "kernel void main_(device uint *holds [[buffer(0)]] {parameters}) {{
            {statements}{stores}
        }}"
    );
    let holds = dispatch(&text, facts.len() as u32, 1, &mut resources);
    let broken = Vec::from_iter(facts.iter().zip(holds).filter(|&(_, holds)| holds != 1));
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn vectors_and_matrices() {
    let statements = "float4 v = float4(1, 2, 3, 4);
        bool3 b = v.xyz > 1.5;
        b.xy = b.yx;
        packed_float3 p = v.xyz;
        p.zx += 1.0;
        p *= 2.0;
        float2x3 m = float2x3(1, 2, 3, 4, 5, 6);";
    let facts = "int4(v < 2.5) == int4(1, 1, 0, 0)
        float3(b) == float3(1, 0, 1)
        float((!b).y) == 1 && !any(b && !b)
        select(v, -v, v > 2.5) == float4(1, 2, -3, -4)
        float4(v.zw, 7, v.x) == float4(3, 4, 7, 1)
        bool2(float2(0.5, 0)) == bool2(true, false)
        float3(p) == float3(4, 4, 8)
        sizeof(p) == 12 && alignof(packed_float3) == 4 && sizeof(b) == 4 && sizeof(m) == 32
        m * float2(1, 10) == float3(41, 52, 63)
        float3(1, 10, 100) * m == float2(321, 654)
        (transpose(m) * m)[1] == float2(32, 77)
        determinant(float3x3(2, 0, 1, 1, 3, 0, 0, 5, 4)) == 29
        (float3x3(2) * 3)[1] == float3(0, 6, 0)
        cross(float3(1, 0, 0), float3(0, 1, 0)) == float3(0, 0, 1)";
    assert_facts("", statements, facts, Resources::default());
}

#[test]
fn numbers() {
    let facts = "round(2.5) == 3 && rint(2.5) == 2 && fmod(-7.0, 4.0) == -3 && fract(-1e-9) < 1
        frexp(12.0, exponent) == 0.75 && exponent == 4
        smoothstep(0.0, 4.0, 1.0) == 0.15625 && mix(2.0, 4.0, 0.25) == 2.5 && step(1.0, 1.0) == 1
        half(2049.0) == 2048 && sizeof(1.0) == 4
        clz(1) == 31 && clz(short(-1)) == 0 && ctz(0u) == 32 && popcount(char(-1)) == 8
        extract_bits(0xf0, 4, 4) == -1 && extract_bits(0xf0u, 4, 4) == 15
        insert_bits(0xffffu, 0u, 4, 8) == 0xf00f && reverse_bits(1u) == 0x80000000
        mulhi(-1, 2) == -1 && mulhi(~0u, 2u) == 1 && addsat(INT_MAX, 1) == INT_MAX
        pack_float_to_unorm4x8(float4(0, 1, 2, 0.5)) == 0x80ffff00
        unpack_snorm2x16_to_float(0x7fff8000) == float2(-1, 1)
        as_type<uint>(half2(1, -2)) == 0xc0003c00";
    assert_facts("", "int exponent;", facts, Resources::default());
}

#[test]
fn textures() {
    let level = |size, reds: &[f32]| Level {
        size,
        channels: 4,
        texels: reds.iter().map(|&red| floats([red, -red, 0.0, 1.0])).collect(),
    };
    let flat = vec![level([2, 2, 1], &[1.0, 2.0, 3.0, 4.0]), level([1, 1, 1], &[10.0])];
    let faces = vec![level([1, 1, 6], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0])];
    let blending = Sampler {
        is_linear: true,
        mip_filter: MipFilter::Linear,
        address: Address::Repeat,
        compare: Compare::Less,
    };
    let resources = Resources {
        textures: (0..).zip([flat.clone(), flat.clone(), flat, faces.clone(), faces]).collect(),
        samplers: [(0, blending)].into(),
        ..Resources::default()
    };
    let parameters = ", texture2d<float> t [[texture(0)]], depth2d<float> depth [[texture(1)]],
        texture2d<half, access::read_write> image [[texture(2)]],
        texturecube<float> cube [[texture(3)]], texture2d_array<float> layers [[texture(4)]],
        sampler s [[sampler(0)]]";
    let statements = "constexpr sampler nearest(filter::nearest, address::clamp_to_zero);
        image.write(half4(7), uint2(1, 0));";
    let facts = "t.get_width(1) == 1 && t.get_num_mip_levels() == 2 && layers.get_array_size() == 6
        t.read(uint2(0, 1)).xy == float2(3, -3) && image.read(uint2(1, 0)).x == 7
        t.sample(s, float2(0.5, 0.25)).x == 1.5 && t.sample(s, float2(0.25, 1.0)).x == 2
        t.sample(s, float2(0.25), level(0.5)).x == 5.5
        t.sample(s, float2(0.25), gradient2d(float2(1, 0), float2(0))).x == 10
        t.sample(nearest, float2(0.4), int2(1, 0)).x == 2 && t.sample(nearest, float2(2)).x == 0
        t.gather(s, float2(0.5), int2(0), component::y) == -float4(3, 4, 2, 1)
        depth.sample_compare(s, float2(0.5), 3.0) == 0.25
        cube.sample(nearest, float3(0.1, -1, 0.2)).x == 3 && layers.sample(s, float2(0), 9).x == 5";
    assert_facts(parameters, statements, facts, resources);
}
