//! The parts of the language that are neither a word nor a built-in.

use super::Extension::*;
use super::{Api, Availability, Stage};

const NO: u16 = Availability::NO_VERSION;

const fn since(es: u16, gl: u16) -> Availability {
    Availability::since(es, gl)
}

macro_rules! features {
    ($($name:ident $description:literal: $availability:expr;)*) => {
        /// A rule or construct that only some dialects have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature { $(#[doc = $description] $name),* }

        impl Feature {
            /// What a message calls it.
            pub const fn description(self) -> &'static str {
                match self { $(Self::$name => $description),* }
            }

            /// Where it exists.
            #[inline]
            pub const fn availability(self) -> &'static Availability {
                match self { $(Self::$name => &const { $availability }),* }
            }
        }
    };
}

features! {
    Geometry "a geometry shader": since(320, 150).or(&[EXT_geometry_shader, OES_geometry_shader]);
    Tessellation "a tessellation shader":
        since(320, 400).or(&[
            EXT_tessellation_shader,
            OES_tessellation_shader,
            ARB_tessellation_shader,
        ]);
    Compute "a compute shader": since(310, 430).or(&[ARB_compute_shader]);
    Meshes "a task or mesh shader": since(NO, NO).or(&[EXT_mesh_shader]);
    RayTracing "a ray tracing shader":
        since(NO, NO).or(&[EXT_ray_tracing, NV_ray_tracing]).only(Api::Vulkan);
    Vulkan "Vulkan's GLSL": since(310, 140).only(Api::Vulkan);

    LineContinuation "line continuation": since(300, 420).or(&[ARB_shading_language_420pack]);
    TokenPasting "`##`": since(NO, 130);
    Include "`#include`":
        since(NO, NO).or(&[GOOGLE_include_directive, ARB_shading_language_include]);
    NamedLines "a file name in `#line`":
        since(NO, NO).or(&[GOOGLE_cpp_style_line_directive, ARB_shading_language_include]);
    FloatSuffix "the suffix `f`": since(300, 120);
    Attributes "a `[[...]]` attribute": since(NO, NO)
        .or(&[EXT_control_flow_attributes, EXT_control_flow_attributes2]);
    FunctionAttributes "a `[[...]]` attribute on a function": since(NO, NO).or(&[
        EXT_function_control_attributes,
        EXT_subgroup_uniform_control_flow,
        EXT_maximal_reconvergence,
    ]);
    Strings "a string": since(NO, NO).or(&[EXT_debug_printf, EXT_abort, EXT_spirv_intrinsics]);

    Unsigned "`uint`": since(300, 130).or(&[EXT_gpu_shader4]);
    IntegerOperators "an integer operator such as `%`, `&` or `<<`":
        since(300, 130).or(&[EXT_gpu_shader4]);
    ImplicitConversions "an implicit conversion":
        since(NO, 120).or(&[EXT_shader_implicit_conversions]);
    SignedToUnsigned "an implicit conversion from `int` to `uint`":
        since(NO, 400).or(&[
            EXT_shader_implicit_conversions,
            ARB_gpu_shader5,
            MESA_shader_integer_functions,
        ]);
    RankedOverloads "choosing among overloads that need conversions":
        since(NO, 400).or(&[
            EXT_shader_implicit_conversions,
            ARB_gpu_shader5,
            ARB_gpu_shader_fp64,
            MESA_shader_integer_functions,
        ]);
    ConvertedReturn "an implicit conversion in `return`":
        since(NO, 420).or(&[EXT_shader_implicit_conversions, ARB_shading_language_420pack]);
    MatrixFromMatrix "constructing a matrix from a matrix": since(100, 120);
    ScalarSwizzle "a swizzle of a scalar": since(NO, 420).or(&[ARB_shading_language_420pack]);
    VectorLength "`.length()` of a vector or matrix":
        since(310, 420).or(&[ARB_shading_language_420pack]);
    ConstantCalls "a built-in call in a constant expression": since(100, 120);
    ConstantComma "a comma in a constant expression": since(100, 110).until(300, 120);

    Length64 "`.length64()`": since(NO, NO).or(&[EXT_shader_64bit_indexing]);
    ArrayValues "an array as a value": since(300, 120);
    ArraysOfArrays "an array of arrays": since(310, 430).or(&[ARB_arrays_of_arrays]);
    ImplicitArraySize "an array without a size or an initialiser": since(NO, 110);
    ImplicitArrayLength "`.length()` of an array without a size":
        since(NO, 430).or(&[ARB_shader_storage_buffer_object]);
    InitializerLists "an initialiser list": since(NO, 420).or(&[ARB_shading_language_420pack]);
    NullInitializers "an empty initialiser list": since(NO, NO).or(&[EXT_null_initializer]);
    ReferenceArithmetic "arithmetic on a buffer reference":
        since(NO, NO).or(&[EXT_buffer_reference2]);
    MatrixUseConversions "a conversion that changes the use of a cooperative matrix":
        since(NO, NO).or(&[NV_cooperative_matrix2, EXT_cooperative_matrix_maintenance1]);
    ComputeDerivatives "a derivative outside a fragment shader": since(NO, NO)
        .or(&[KHR_compute_shader_derivatives, NV_compute_shader_derivatives])
        .in_stages(&[Stage::Compute, Stage::Task, Stage::Mesh]);
    ComputedConst "a `const` local with a computed initialiser":
        since(NO, 420).or(&[ARB_shading_language_420pack]);
    ComputedGlobals "a global with a computed initialiser":
        since(NO, 110).or(&[EXT_shader_non_constant_global_initializers]);
    UniformInitializers "a uniform with an initialiser": since(NO, 120).only(Api::OpenGl);
    LooseUniforms "a uniform outside a block": since(100, 110).only(Api::OpenGl);
    EmbeddedStructs "a struct defined inside a struct": since(NO, 110).until(NO, 120);
    LocalPrototypes "a prototype inside a function": since(NO, 110).until(NO, 120);
    DynamicSamplerIndex "a sampler array with a computed index":
        since(320, 400).or(&[EXT_gpu_shader5, OES_gpu_shader5, ARB_gpu_shader5]);
    LoopSamplerIndex "a sampler array indexed by a loop": since(100, 110).until(300, 130);

    InOut "`in` and `out` on a global": since(300, 130);
    EarlyInOut "`in` and `out` on a global":
        since(300, 130).or(&[
            ARB_explicit_attrib_location,
            ARB_separate_shader_objects,
            EXT_gpu_shader4,
        ]);
    IntegerInterface "an integer input or output": since(300, 130).or(&[EXT_gpu_shader4]);
    FramebufferFetch "`inout` on a global":
        since(NO, NO).or(&[
            EXT_shader_framebuffer_fetch,
            EXT_shader_framebuffer_fetch_non_coherent,
        ]);
    AnyQualifierOrder "this order of qualifiers":
        since(310, 420).or(&[ARB_shading_language_420pack, EXT_gpu_shader4]);
    InvariantInputs "`invariant` on an input": since(100, 120).until(300, NO);
    AttributeArrays "an array as a vertex input": since(NO, 150);
    StructVaryings "a struct as an input or output": since(300, 150);
    DoubleAttributes "a `double` vertex input": since(NO, 410).or(&[ARB_vertex_attrib_64bit]);
    InterfaceLocations "`location` on a vertex input or a fragment output":
        since(300, 330).or(&[ARB_explicit_attrib_location, ARB_separate_shader_objects]);
    VaryingLocations "`location` on a varying": since(310, 410).or(&[ARB_separate_shader_objects]);
    UniformLocations "`location` on a uniform":
        since(310, 430).or(&[ARB_explicit_uniform_location]);
    MemberLocations "`location` on a block's member":
        since(320, 440).or(&[EXT_shader_io_blocks, OES_shader_io_blocks, ARB_enhanced_layouts]);
    MemberOffsets "`offset` on a block's member": since(NO, 440).or(&[ARB_enhanced_layouts]);
    LayoutExpressions "an expression in `layout`": since(NO, 440).or(&[ARB_enhanced_layouts]);
    UniformBlocks "a uniform block": since(300, 140).or(&[ARB_uniform_buffer_object]);
    VaryingBlocks "an input or output block":
        since(320, 150).or(&[
            EXT_shader_io_blocks,
            OES_shader_io_blocks,
            ARB_separate_shader_objects,
        ]);
    SharedBlocks "a `shared` block": since(NO, NO).or(&[EXT_shared_memory_block]);
    EmptyGlobals "a lone `;` outside a function": since(NO, 460);
}
