//! Registers and the layout of buffers.

use chamfer::interface::Slot;
use chamfer::pipeline::{Bindings, ChosenBinding};
use chamfer::{Api, Options, Stage};

use super::{BOTH, FRAGMENT, compute, for_model, fragment, program};

const RESOURCES: &str = "layout(set = 1, binding = 4) uniform sampler2D map;
    layout(set = 2, binding = 7) uniform Tint { vec4 tint; };
    layout(binding = 5) buffer Read { vec4 read; };
    layout(binding = 6) buffer Written { vec4 written; };
    layout(push_constant) uniform Pushed { float gain; };
    void main() { written = color = texture(map, v.xy) * tint * gain + read; }";

#[test]
fn a_register_is_the_binding_in_the_space_of_the_group() {
    for model in [None, Some(51)] {
        fragment(model, RESOURCES).has(&[
            "map : register(t4, space1)",
            "cbuffer Tint : register(b7, space2)",
            "cbuffer Pushed : register(b0, space254)",
            " ByteAddressBuffer read_1 : register(t5)",
            "RWByteAddressBuffer written_1 : register(u6)",
        ]);
    }
}

#[test]
fn model_5_0_counts_from_zero_and_after_the_render_targets() {
    fragment(Some(50), RESOURCES).lacks("space").has(&[
        "map : register(t1)",
        "cbuffer Tint : register(b1)",
        "cbuffer Pushed : register(b0)",
        "register(t0)",
        "register(u1)",
    ]);
    let maps = String::from_iter((0..17).map(|at| format!("color += texture(maps[{at}], v.xy);")));
    let text = format!("layout(binding = 0) uniform sampler2D maps[17]; void main() {{ {maps} }}");
    fragment(Some(50), &text).is_refused("only 16 `s` registers");
}

#[test]
fn a_vector_of_halves_may_end_its_row() {
    let text = "#extension GL_EXT_shader_16bit_storage : require
        layout(binding = 0) uniform Halves { f16vec4 first, second; };
        void main() { color = vec4(first) + vec4(second); }";
    fragment(None, text).lacks("packoffset");
}

#[test]
fn chosen_bindings_become_registers() {
    let [map, sampler, uniforms] =
        [(1, 4), (3, 0), (0, 9)].map(|(group, binding)| Slot { group, binding });
    let chosen = [
        ("map".into(), ChosenBinding { slot: map, sampler: Some(sampler) }),
        (Bindings::DEFAULT_BLOCK.into(), ChosenBinding { slot: uniforms, sampler: None }),
    ];
    let bindings = Bindings { group: 0, chosen: chosen.into() };
    let text = format!(
        "{FRAGMENT} uniform sampler2D map; uniform vec4 tint;
        void main() {{ color = texture(map, v.xy) * tint; }}"
    );
    let options = Options { api: Some(Api::OpenGl), bindings, ..for_model(None) };
    let outcome = program(options, &[(Stage::Fragment, &text)]);
    for register in ["register(t4, space1)", "register(s0, space3)", "register(b9)"] {
        outcome.has(&[register]);
    }
}

#[test]
fn an_array_that_would_overlap_gets_a_spare_space() {
    let text = "layout(binding = 0) uniform texture2D maps[100];
        layout(binding = 1) uniform texture2D single; layout(binding = 2) uniform sampler state;
        void main() {
            color = texture(sampler2D(maps[int(v.z)], state), v.xy)
                + texture(sampler2D(single, state), v.xy);
        }";
    fragment(None, text).has(&["maps[100] : register(t0, space256)", "single : register(t1)"]);
}

/// For 5.0, `D3DReflect` must give the reflection's offsets.
#[test]
fn members_keep_their_offsets() {
    for order in ["column_major", "row_major"] {
        let text = format!(
            "struct Inner {{ bool on; mat2 m; float f[2]; vec3 t; }};
            layout(std140, {order}, binding = 0) uniform Awkward {{
                float first; mat2 small; float floats[3]; bool flag; vec3 triple; vec2 pair;
                mat3x2 wide[2]; Inner inner[2]; int last;
            }};
            void main() {{ color = vec4(small * pair, inner[last].f[1], floats[last]); }}"
        );
        for model in BOTH {
            fragment(model, &text).has(&["float2 pair : packoffset(c8)", " inner[2]"]);
        }
    }
}

/// DXC's DXIL transposes an array that is copied between two orders, and a `row_major` part of an
/// `inout` parameter. It rejects a computed column of this matrix in a buffer of the other order.
#[test]
fn only_the_matrices_of_constant_buffers_are_row_major() {
    for order in ["column_major", "row_major"] {
        let text = format!(
            "struct S {{ mat4x2 m[2]; }};
            layout(std140, {order}, binding = 0) uniform B {{ S s; int n; }};
            vec2 column(inout S own) {{ return own.m[n][n]; }}
            void main() {{ S copy = s; color = vec4(column(copy), s.m[1][n]); }}"
        );
        for model in BOTH {
            let written = fragment(model, &text);
            written.has(&["{ float4x2 m[2]; }", "{ row_major float", "for ("]);
            written.lacks("column_major").lacks("copy = s;");
        }
    }
}

#[test]
fn what_is_coherent_is_globally_so() {
    let text = "layout(binding = 1) volatile buffer B { uint flag; };
        layout(binding = 2, r32ui) uniform coherent uimage2D image;
        void main() {
            while (atomicOr(flag, 0u) == 0u) {}
            imageStore(image, ivec2(0), imageLoad(image, ivec2(1)));
        }";
    for model in BOTH {
        compute(model, text)
            .has(&["globallycoherent RWTexture2D<uint>", "globallycoherent RWByteAddressBuffer"]);
    }
}
