//! Cooperative matrices and long vectors.

use spirv::Op;

use super::{Case, compute};

const PRELUDE: &str = "layout(local_size_x = 32) in;
    layout(binding = 0) buffer B { float data[]; };
    #define A(rows, columns) coopmat<float, gl_ScopeSubgroup, rows, columns, gl_MatrixUseA>
    #define B(rows, columns) coopmat<float, gl_ScopeSubgroup, rows, columns, gl_MatrixUseB>
    #define C(rows, columns) \\
        coopmat<float, gl_ScopeSubgroup, rows, columns, gl_MatrixUseAccumulator>
";

fn kernel(extensions: &str, text: &str) -> Case {
    let extensions = format!("KHR_memory_scope_semantics KHR_cooperative_matrix {extensions}");
    compute(&extensions, &format!("{PRELUDE}{text}"))
}

#[test]
fn a_product_of_matrices() {
    let text = "@ A(16, 8) a; B(8, 32) b = B(8, 32)(2.0);
        coopMatLoad(a, data, 4, 8, gl_CooperativeMatrixLayoutColumnMajor);
        coopMatStore(coopMatMulAdd(a, b, C(16, 32)(0.0)), data, 0, 32, 0);";
    let module = kernel("", text).module();
    let needs = "CooperativeMatrixKHR VulkanMemoryModel \
        SPV_KHR_cooperative_matrix SPV_KHR_vulkan_memory_model";
    assert_eq!(module.needs(), needs);
    let types = module.all(Op::TypeCooperativeMatrixKHR);
    let mut shapes = Vec::from_iter(types.iter().map(|it| module.values(&it[2..])));
    shapes.sort();
    assert_eq!(shapes, [[3, 8, 32, 1], [3, 16, 8, 0], [3, 16, 32, 2]]);
    let load = module.only(Op::CooperativeMatrixLoadKHR);
    assert_eq!(module.values(&load[3..5]), [1, 8]);
    let product = module.only(Op::CooperativeMatrixMulAddKHR);
    assert_eq!((product[2], product[1]), (load[1], module.only(Op::CooperativeMatrixStoreKHR)[1]));
}

#[test]
fn shapes_and_uses_must_fit() {
    kernel("", "@ A(16, 8) a; B(16, 8) b; C(16, 8) c; coopMatMulAdd(a, b, c);").fails("M×K");
    kernel("", "@ A(8, 8) a; C(8, 8) c; coopMatMulAdd(a, a, c);").fails("the uses must be");
    kernel("", "shared A(8, 8) a;").fails("cannot be `shared`");
    kernel("", "@ A(8, 8) a; float own[64]; coopMatLoad(a, own, 0, 8, 0);").fails("`buffer` or");
}

#[test]
fn a_shape_may_be_specialised() {
    let text = "layout(constant_id = 5) const uint N = 16;
        @ coopMatStore(C(N, N)(1.0), data, 0, N, 0);";
    let module = kernel("", text).module();
    let size = module.only(Op::SpecConstant)[1];
    assert_eq!(module.only(Op::TypeCooperativeMatrixKHR)[3..5], [size, size]);
}

#[test]
fn inlining_a_later_argument_does_not_copy_the_memory() {
    let text = "shared float tile[256];
        uint at(uint i) { tile[0] = 1.0; if (i > 3u) return i * 8u; return 0u; }
        @ A(8, 8) a; coopMatLoad(a, tile, at(gl_WorkGroupID.x), 8u, 0);
        coopMatStore(a, data, 0, 8, 0);";
    let module = kernel("", text).optimized().module();
    assert_eq!(module.count(Op::FunctionCall), 0);
    let pointer = module.only(Op::CooperativeMatrixLoadKHR)[2];
    let chains = module.all(Op::AccessChain);
    let tile = chains.iter().find(|it| it[1] == pointer).unwrap()[2];
    assert_eq!(module.storage_class(tile), spirv::StorageClass::Workgroup);
}

#[test]
fn a_function_that_is_only_passed_on_is_kept() {
    let text = "float larger(const in float a, const in float b) { return max(a, b); }
        @ tensorLayoutNV<2> t = setTensorLayoutDimensionNV(createTensorLayoutNV(2), 16u, 16u);
        C(16, 16) c, reduced;
        coopMatLoadTensorNV(c, data, 0, t);
        coopMatReduceNV(reduced, c, gl_CooperativeMatrixReduceRowNV, larger);
        coopMatStoreTensorNV(reduced, data, 0, t);";
    let module = kernel("NV_cooperative_matrix2", text).optimized().module();
    let reduction = module.only(Op::CooperativeMatrixReduceNV);
    assert_eq!(
        (reduction[2], reduction[3]),
        (module.only(Op::CooperativeMatrixLoadTensorNV)[1], 1)
    );
    assert!(module.all(Op::Function).iter().any(|function| function[1] == reduction[4]));
    let wrong = text.replace("const in float b", "const in int b");
    kernel("NV_cooperative_matrix2", &wrong).fails("must take (float, float)");
}

#[test]
fn a_long_vector_has_the_functions_of_a_short_one() {
    let text = "layout(binding = 0) buffer B { vector<float, 7> a; vector<float, 3> b; float f; };
        @ a = max(a, vector<float, 7>(1.0)) * 2.0; f = a[6] + float(a.length()); b = vec3(f);";
    let module = compute("EXT_long_vector", text).module();
    assert_eq!(module.needs(), "LongVectorEXT SPV_EXT_long_vector");
    assert_eq!(module.decorations("B"), "0: Offset 0, 1: Offset 32, 2: Offset 44, BufferBlock");
    let long = module.only(Op::TypeVectorIdEXT)[0];
    assert_eq!(module.value(module.only(Op::TypeVectorIdEXT)[2]), 7);
    assert_eq!(module.only(Op::ExtInst)[0], long);
    assert_eq!(module.only(Op::VectorTimesScalar)[0], long);
}

#[test]
fn only_long_vectors_keep_their_width_in_bit_functions() {
    let extensions = "EXT_long_vector EXT_shader_explicit_arithmetic_types";
    let text = "layout(binding = 0) buffer B { T a; }; @ a = bitfieldReverse(a);";
    let module = compute(extensions, &text.replace('T', "vector<uint8_t, 5>")).module();
    assert_eq!((module.count(Op::BitReverse), module.count(Op::UConvert)), (1, 0));
    compute(extensions, &text.replace('T', "u8vec4")).fails("but this is `ivec4`");
}
