//! A shader that is written for an older version computes what the driver computes from the newer
//! one.

use chamfer::{Options, Target};

use crate::fragment_program;

/// Asserts that `color` comes out the same in `target`'s `version` as in GLSL 4.50, for each `x` of
/// `inputs`.
#[track_caller]
fn assert_same(target: Target, version: u16, code: &str, inputs: &[[f64; 4]]) {
    let fragment = format!("#version 450\nuniform vec4 x; out vec4 color;\n{code}");
    let [mut own, mut older] = [(Target::Glsl, 450), (target, version)].map(|(target, version)| {
        fragment_program(
            &Options { target, target_version: Some(version), verify: true, ..Options::default() },
            &fragment,
        )
    });
    for input in inputs {
        let [wanted, found] =
            [&mut own, &mut older].map(|program| program.uniform("x", input).color());
        let is_close = |(a, b): (&f32, &f32)| {
            a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= 1e-4 * a.abs().max(1e-3)
        };
        assert!(
            wanted.iter().zip(&found).all(is_close),
            "{code} of {input:?} is {found:?}, not {wanted:?}"
        );
    }
}

#[track_caller]
fn assert_same_values(target: Target, version: u16, expressions: &[&str], inputs: &[[f64; 4]]) {
    for expression in expressions {
        assert_same(
            target,
            version,
            &format!("void main() {{ ivec4 i = ivec4(x); color = vec4({expression}); }}"),
            inputs,
        );
    }
}

#[test]
fn functions_of_floats_in_essl_100() {
    let expressions = [
        "trunc(x)",
        "roundEven(x)",
        "round(x * 1.01)",
        "modf(x, color) + color * 10.0",
        "sinh(x) + cosh(x.yzwx)",
        "tanh(x * 20.0)",
        "asinh(x) + acosh(abs(x) + 1.5) + atanh(x / 9.0)",
        "mix(x, x.wzyx, lessThan(x, vec4(0)))",
        "fma(x, x.yzwx, x)",
        "isinf(x * 2e38)",
    ];
    assert_same_values(
        Target::Essl,
        100,
        &expressions,
        &[[0.5, 1.5, -2.5, -0.3], [3.7, -3.7, 0.25, 2.0]],
    );
}

#[test]
fn functions_of_matrices_in_essl_100() {
    for size in ["2", "3", "4"] {
        let code = "void main() {
            matN m = matN(mat4(x, x.yzwx * x, x.zxwy + 1.0, x.wyxz * x.yxzw));
            matN r = inverse(m) * determinant(m) + transpose(m) + outerProduct(m[0], m[1]);
            color = mat4(r) * vec4(1, 3, 7, 17);
        }";
        assert_same(
            Target::Essl,
            100,
            &code.replace("matN", &format!("mat{size}")),
            &[[1.0, 2.0, -3.0, 0.5]],
        );
    }
}

#[test]
fn integer_operators_in_essl_100() {
    let expressions = [
        "abs(i) % 5",
        "abs(i) + sign(i) * 1000",
        "clamp(i, -7, 20) + min(i, i.yzwx) * max(i, 3)",
        "~i",
        "i << 3",
        "i >> ivec4(0, 1, 2, 5)",
        "i & i.yzwx",
        "i | i.yzwx",
        "i ^= i.yzwx",
    ];
    assert_same_values(
        Target::Essl,
        100,
        &expressions,
        &[[13.0, 6.0, -21.0, -100.0], [0.0, -1.0, 255.0, 90.0]],
    );
}

#[test]
fn packing_and_bit_fields_in_glsl_330() {
    let bytes = |word: &str| format!("uvec4({word}) >> uvec4(0, 8, 16, 24) & 255u");
    let packed =
        ["packUnorm2x16(x.xy)", "packSnorm2x16(x.zw)", "packUnorm4x8(x)", "packSnorm4x8(x)"]
            .map(bytes);
    let halves = ["packHalf2x16(x.xy)", "packHalf2x16(x.zw)"].map(bytes);
    let expressions = Vec::from_iter(packed.iter().chain(&halves).map(String::as_str));
    assert_same_values(
        Target::Glsl,
        330,
        &expressions,
        &[[0.25, 1.5, -0.75, 0.0], [0.75, -1e6, 1.0 / 65536.0, 40000.0]],
    );
    let expressions = [
        "unpackUnorm2x16(i.x), unpackSnorm2x16(i.y)",
        "unpackUnorm4x8(i.z) + unpackSnorm4x8(i.y)",
        "unpackHalf2x16(i.x), unpackHalf2x16(i.z) * 1e6",
        "bitCount(i) + findLSB(i) * 40 + findMSB(i) * 1600",
        "bitfieldExtract(i, 3, 9) + ivec4(bitfieldExtract(uvec4(i), 30, 2))",
        "bitfieldInsert(i, i.yzwx, 4, 6) & 0xfff",
        "bitfieldReverse(i) >> 20",
    ];
    assert_same_values(
        Target::Glsl,
        330,
        &expressions,
        &[
            [0.0, -1.0, 4660.0, 1024.0],
            [31744.0, -2147450880.0, 77.0, -9.0],
            [15360.0, 5.0, 1.0, 2.0],
        ],
    );
}

#[test]
fn control_flow_and_arrays_in_essl_100() {
    let code = "
        struct Log { float entries[3]; int count; };
        const float weights[3] = float[](1, 10, 100);
        Log note(Log log, float value) { log.entries[log.count++ % 3] += value; return log; }
        void main() {
            Log log = Log(float[](0, 0, 0), 0), empty = log;
            color = vec4(0);
            int k = int(x.x);
            do {
                switch (k) {
                    case 0: float late = 2.0;
                    default: log = note(log, x.y); if (k == 5) continue;
                    case 2: late = 3.0; if (log.count > 2) break; log = note(log, late); break;
                    case 3: continue;
                }
                color.w = float(k);
            } while (++k < int(x.z));
            color.xyz = vec3(log == empty, 0, 0);
            for (int i = 0, j = 2; i < 3; i++, j--) {
                if (i == int(x.w)) continue; color.y += log.entries[j] * weights[i];
            }
            for (int i = 2; i >= int(x.w); i--)
                color[k % 2 + 1] += (k > 4 ? log : empty).entries[i];
        }";
    assert_same(
        Target::Essl,
        100,
        code,
        &[[0.0, 1.0, 7.0, 1.0], [3.0, 2.0, 0.0, 0.0], [2.0, 5.0, 6.0, 2.0]],
    );
}
