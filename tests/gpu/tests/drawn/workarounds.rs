//! A workaround draws what the shader draws without it, on a driver that does not have the bug.

use chamfer::{Options, Target};
use chamfer_gpu::opengl::{Draw, Program};

use crate::{fragment_program, opengl_targets};

/// Draws `main` after `globals`, where `p` runs from -1.5 to 1.5 and `i` from 0 to 15, with and
/// without `passes`.
#[track_caller]
fn keeps_the_picture(passes: &str, globals: &str, main: &str, prepare: impl Fn(&mut Program)) {
    let fragment = format!(
        "#version 310 es\nprecision highp float; precision highp int; out vec4 c; {globals}
        void main() {{
            vec2 p = gl_FragCoord.xy - 2.0; int i = int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y);
            {main}
        }}"
    );
    for plain in opengl_targets(None) {
        let changed =
            Options { enable: passes.split(' ').map(String::from).collect(), ..plain.clone() };
        let [expected, found] = [plain, changed].map(|options| {
            let mut program = fragment_program(&options, &fragment);
            prepare(&mut program);
            program.draw(Draw::default()).remove(0).pixels
        });
        assert!(
            expected.iter().any(|pixel| *pixel != expected[0]),
            "the picture is flat: {:?}",
            expected[0]
        );
        let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-4 * a.abs().max(1.0);
        assert!(
            expected.as_flattened().iter().zip(found.as_flattened()).all(is_near),
            "{expected:?}\n{found:?}"
        );
    }
}

#[test]
fn angles_are_right_in_each_quadrant_and_on_the_axes() {
    let main = "c = vec4(atan(p.y, p.x), atan(p.yx, vec2(0.0, p.y)), atan(0.0, -p.x));";
    keeps_the_picture("atan2-by-quadrant atan-negate-by-multiply", "", main, |_| {});
}

#[test]
fn constructors_fill_pad_and_convert() {
    let main = "mat3 m = mat3(mat2(p, i, p.x > 0.0)) * mat3(p.y); mat2x3 n = mat2x3(m);
        c = vec4(n) + vec4(ivec3(m), m[2][2]) + vec4(bvec4(mat2(p.x + 0.5)));";
    keeps_the_picture(
        "scalarize-constructors explicit-bool-casts splat-scalar-operands",
        "",
        main,
        |_| {},
    );
}

#[test]
fn jumps_leave_what_they_left_before() {
    let main = "int k = 0; c = vec4(0);
        do {
            switch (k++) { case 9: default:
                if (k % 2 == i % 2) continue;
                switch (k) { case 2: c.z++; case 3: break; default: c.w++; }
                if (k > 4 && !(i > 9 || c.w++ > 5.0)) break;
                c.x++;
            }
            c.y += float(k);
        } while (k < i);";
    let passes =
        "one-body-switch-to-loop do-while-to-while loop-and-true logic-to-ternary not-by-compare";
    keeps_the_picture(passes, "", main, |_| {});
}

fn counting(floats: u16) -> Vec<u8> {
    (0..floats).flat_map(|it| f32::from(it).to_ne_bytes()).collect()
}

#[test]
fn transposed_matrices_are_read_from_the_same_bytes() {
    let globals = "struct S { float f; mat3x2 m[2]; };
        layout(std140, row_major) uniform B { mat2x3 m; layout(column_major) mat2 plain; S s[2]; };
        float last(S whole) { return whole.m[1][2].x + whole.f; }";
    let main = "c = vec4(m[i % 2][i % 3], (m * p).z + plain[1].x, s[i % 2].m[i / 8][1].y, \
        last(s[i % 2])); c.x += s[1].f;";
    keeps_the_picture("row-to-column-major", globals, main, |program| {
        _ = program.block("B", &counting(64))
    });
}

#[test]
fn transposed_matrices_are_stored_to_the_same_bytes() {
    let globals = "struct S { mat2x3 m; mat2 list[2]; };
        layout(std430, row_major, binding = 0) coherent buffer B { S s[16]; };
        layout(std430, binding = 0) coherent buffer Raw { float raw[]; };
        void turn(float by, inout vec2 v) { v = v.yx * by; }";
    let main = "S own = s[i]; own.m[1] += p.xyx; s[i] = own; int k = 0;
        s[i].m[k++][k] = 50.0; s[i].m[k].zx += p; s[i].list[0] *= mat2(1, 2, 3, 4);
        turn(float(++k), s[i].list[k - 1][1]);
        s[i].m[0].x++; memoryBarrierBuffer(); c = vec4(0);
        for (int at = 0; at < 14; at++) c[at % 4] += raw[14 * i + at] * float(at + 1);";
    keeps_the_picture("row-to-column-major", globals, main, |program| {
        _ = program.storage(0, &counting(16 * 14))
    });
}

#[test]
fn our_pack_functions_give_the_same_bits() {
    let main = "vec4 v = vec4(p, p * 0.3); mediump vec4 low = vec4(i) / 16.0;
        uvec4 bits = uvec4(packSnorm4x8(v), packUnorm4x8(low), packHalf2x16(p * 9.0),
            packUnorm2x16(v.zw));
        c = vec4((bits & 0xfffu) ^ (bits >> 20)) + unpackSnorm2x16(packSnorm2x16(v.zw)).xyxy;";
    keeps_the_picture(
        "own-pack-helpers highp-pack-argument scalarize-vector-and",
        "",
        main,
        |_| {},
    );
}

#[test]
fn an_unrolled_loop_reads_each_sampler_and_still_jumps() {
    let fragment =
        "precision highp float; uniform sampler2D s[3]; uniform float skipped, last; void main() {
        gl_FragColor = vec4(0);
        for (int i = 0; i < 3; i++) {
            if (float(i) == skipped) continue;
            gl_FragColor += texture2D(s[i], vec2(0.5));
            if (float(i) == last) break;
        }
    }";
    for options in opengl_targets(None) {
        let mut program = fragment_program(
            &Options { enable: vec!["unroll-sampler-loops".into()], ..options },
            fragment,
        );
        for (name, value) in [("s[0]", 1.0), ("s[1]", 0.5), ("s[2]", 0.25)] {
            program.texture(name, [1; 3], &[[value; 4]]);
        }
        for (skipped, last, sum) in [(9.0, 9.0, 1.75), (1.0, 9.0, 1.25), (0.0, 1.0, 0.5)] {
            assert_eq!(
                program.uniform("skipped", &[skipped]).uniform("last", &[last]).color(),
                [sum; 4]
            );
        }
    }
}

#[test]
fn the_stand_ins_for_isnan_find_one() {
    let fragment = "#version 330\nuniform float one; out vec4 c;
        void main() {
            vec3 v = normalize(vec3(one - 1.0));
            c = vec4(isnan(v.xy), !isnan(one), !isnan(one - 1.0));
        }";
    let workaround = Options { enable: vec!["isnan-by-compare".into()], ..Options::default() };
    for options in [workaround, Options { target_version: Some(100), ..Options::default() }] {
        assert_eq!(fragment_program(&options, fragment).uniform("one", &[1.0]).color(), [1.0; 4]);
    }
}

#[test]
fn a_uniform_may_hide_a_built_in_that_a_pass_calls() {
    let fragment =
        "#version 330\nuniform float exp2; out vec4 c; void main() { c = vec4(pow(exp2, 0.5)); }";
    let options =
        Options { target: Target::Glsl, enable: vec!["pow-by-exp2".into()], ..Options::default() };
    assert_eq!(fragment_program(&options, fragment).uniform("exp2", &[16.0]).color(), [4.0; 4]);
}
