//! Generated programs, and the drivers' faults that they have shown.

use chamfer::Target;
use chamfer_gpu::{disagreements, disagreements_in_sweeps};

use crate::{fragment_program, opengl_targets};

#[test]
fn the_interpreter_and_all_drivers_agree() {
    for seed in 0..32 {
        // Lavapipe 22.3 loses a value in a loop of the right SPIR-V that DXC makes for seed 22.
        let mut targets = Target::ALL.to_vec();
        targets.retain(|&target| (seed, target) != (22, Target::Hlsl));
        if let Some(found) = disagreements(seed, &targets).pop() {
            panic!("seed {seed}: {found}");
        }
    }
}

#[test]
fn they_agree_on_every_operator_and_function() {
    if let Some(found) = disagreements_in_sweeps(0, Target::ALL).pop() {
        panic!("{found}");
    }
}

#[track_caller]
fn draws(body: &str, wanted: [f32; 4]) {
    let fragment = format!(
        "#version 310 es\nprecision highp float; precision highp int;
        uniform int n; layout(std140) uniform B {{ vec4 v; }}; out vec4 c;
        int g = 0; void set(out float x) {{ x = 5.0; g++; }}
        void main() {{ c = vec4(0); {body} }}"
    );
    let block = Vec::from_iter([1.0_f32, 2.0, 3.0, 4.0].into_iter().flat_map(f32::to_ne_bytes));
    for options in opengl_targets(None) {
        assert_eq!(
            fragment_program(&options, &fragment).uniform("n", &[1.0]).block("B", &block).color(),
            wanted
        );
    }
}

#[test]
fn a_continue_leaves_two_switches() {
    let body = "for (int i = 0; i < 3; i++) {
        switch (n) { case 1: c.x++; switch (i) { case 1: c.y++; continue; } c.z++; } c.w++;
    }";
    draws(body, [3.0, 1.0, 2.0, 2.0]);
}

#[test]
fn an_index_goes_through_the_swizzle_of_a_member() {
    draws(
        "int k = 3; c = vec4(v.wzyx[0], v.wzyx[n], v.wzyx.yx[1], v.wzyx[k]);",
        [4.0, 3.0, 4.0, 1.0],
    );
    draws("vec3 copy = v.wzy; c.x = copy[0];", [4.0, 0.0, 0.0, 0.0]);
    draws("vec4 copy = v; c.x = copy.xyw[2];", [4.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_wide_matrix_has_a_short_diagonal() {
    draws("mat4x2 m = mat4x2(2.0); c = vec4(m[1], m[n + 2]);", [0.0, 2.0, 0.0, 0.0]);
}

#[test]
fn a_result_goes_to_the_element_that_was_passed() {
    draws(
        "vec2 a[2] = vec2[](v.xy, v.zw); set(a[g & n].y); c = vec4(a[0], a[1]);",
        [1.0, 5.0, 3.0, 4.0],
    );
}

#[test]
fn a_bit_field_of_a_constant_has_all_its_bits() {
    let body = "uint a = bitfieldInsert(0x80000000u, 1u, 1, n),
            b = bitfieldExtract(0xdead0000u, 16, 4 * n);
        c = vec4(a >> 16, a & 7u, b, 0);";
    draws(body, [32768.0, 2.0, 13.0, 0.0]);
}
