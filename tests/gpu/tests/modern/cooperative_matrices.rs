//! Products of cooperative matrices, in tiles of the size that lavapipe has.

use chamfer::{Source, Stage};
use chamfer_gpu::vulkan::Resource::Storage;
use chamfer_gpu::vulkan::{self, Program};

use crate::{in_each_variant, shader};

const EXTENSIONS: [&str; 3] = [
    "KHR_cooperative_matrix",
    "KHR_memory_scope_semantics",
    "EXT_shader_explicit_arithmetic_types",
];

const TILE: usize = 8;

/// The side of each matrix.
const SIDE: usize = 2 * TILE;

/// A work group is one subgroup, and makes one tile of `2 * (A * B + C) - 1`. It converts A and B
/// to `Factor` in shared memory. B is in columns, and the others are in rows.
const PRODUCT: &str = "
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const uint TILE = 16;
    const uint SIDE = 2 * TILE;
    layout(binding = 0) readonly buffer A { int a[]; };
    layout(binding = 1) readonly buffer B { int b[]; };
    layout(binding = 2) buffer C { Sum c[]; };
    shared Factor left[SIDE * SIDE], right[SIDE * SIDE];
    #define Tile(Component, use) coopmat<Component, gl_ScopeSubgroup, TILE, TILE, use>
    #define Sums Tile(Sum, gl_MatrixUseAccumulator)
    const int ROWS = gl_CooperativeMatrixLayoutRowMajor;
    const int COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;

    // Inlining this must not turn the array before it in a call into a copy.
    uint element(uint line, uint step) {
        if (line == 0) return step;
        return line * SIDE + step;
    }
    void accumulate(inout Sums sums, uvec2 corner, uint step) {
        Tile(Factor, gl_MatrixUseA) from_a;
        Tile(Factor, gl_MatrixUseB) from_b;
        coopMatLoad(from_a, left, element(corner.y, step), SIDE, ROWS);
        coopMatLoad(from_b, right, corner.x * SIDE + step, SIDE, COLUMNS);
        sums = coopMatMulAdd(from_a, from_b, sums);
    }
    void main() {
        for (uint i = gl_LocalInvocationIndex; i < SIDE * SIDE; i += gl_WorkGroupSize.x) {
            left[i] = Factor(a[i]);
            right[i] = Factor(b[i]);
        }
        barrier();
        uvec2 corner = TILE * uvec2(gl_WorkGroupID.x % 2, gl_WorkGroupID.x / 2);
        Sums sums;
        coopMatLoad(sums, c, corner.y * SIDE + corner.x, SIDE, ROWS);
        for (uint step = 0; step < SIDE; step += TILE) accumulate(sums, corner, step);
        sums = sums * Sum(2) - Sums(4);
        for (int i = 0; i < sums.length(); i++) sums[i] += Sum(3);
        coopMatStore(sums, c, corner.y * SIDE + corner.x, SIDE, ROWS);
    }";

/// Runs `PRODUCT` on small integers, so that floats are exact too. `bits` encodes a `Sum`.
fn multiplies(factor: &str, sum: &str, bits: fn(i32) -> u32) {
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b, c] = [(); 3].map(|()| [(); SIDE * SIDE].map(|()| random.i32(-20..=20)));
    let expected = Vec::from_iter((0..SIDE * SIDE).map(|at| {
        let (row, column) = (at / SIDE, at % SIDE);
        let product: i32 = (0..SIDE).map(|k| a[row * SIDE + k] * b[column * SIDE + k]).sum();
        bits(2 * (product + c[at]) - 1)
    }));
    let text = format!("#define Factor {factor}\n#define Sum {sum}\n{PRODUCT}");
    let text = shader(&EXTENSIONS, &text);
    in_each_variant(|options| {
        let program = Program::translate(options, &[Source::new(Stage::Compute, &text)])
            .specialize(0, vulkan::subgroup_size())
            .specialize(1, TILE as u32)
            .bind(&[Storage(&a.map(i32::cast_unsigned))])
            .bind(&[Storage(&b.map(i32::cast_unsigned))])
            .bind(&[Storage(&c.map(bits))]);
        assert_eq!(program.dispatch(4).words(2), expected);
    });
}

#[test]
fn halves_multiply_into_floats() {
    multiplies("float16_t", "float", |value| (value as f32).to_bits());
}

#[test]
fn signed_bytes_multiply_into_integers() {
    multiplies("int8_t", "int", i32::cast_unsigned);
}
