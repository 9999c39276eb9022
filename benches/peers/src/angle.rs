//! ANGLE's translator, as Servo has it.

use std::collections::HashMap;
use std::hint::black_box;

use chamfer::Options;
use chamfer::dialect::{Extension, Limit, Limits, Spec, Stage};
use mozangle::shaders::{BuiltInResources, CompileOptions, Output, ShaderSpec, ShaderValidator};

use crate::Peer;
use crate::shaders::{Case, Dialect};

const GL_FRAGMENT_SHADER: u32 = 0x8B30;
const GL_VERTEX_SHADER: u32 = 0x8B31;

pub fn peer(task: &str) -> Option<Peer> {
    let (output, options): (fn() -> Output, fn(&Dialect) -> Options) = match task {
        "essl" | "check" => (|| Output::Essl, crate::stated),
        "glsl" => (
            || Output::Glsl330Core,
            |it| Options { target_version: Some(330), ..crate::stated(it) },
        ),
        _ => return None,
    };
    mozangle::shaders::initialize().expect("ANGLE starts");
    let translates = task != "check";
    let mut validators = HashMap::new();
    let compile = move |case: &Case| {
        let validator = validators
            .entry((case.dialect_index, case.stage))
            .or_insert_with(|| validator(case, output()));
        let Some(validator) = validator else { return false };
        let is_hardened = case.dialect.spec.is_some_and(Spec::is_webgl);
        let is_accepted =
            validator.compile(&[&case.text], compile_options(translates, is_hardened)).is_ok();
        if is_accepted && translates {
            black_box((validator.object_code(), validator.uniform_name_map()));
        }
        is_accepted
    };
    Some(Peer { compile: Box::new(compile), options })
}

/// What chamfer does for WebGL and no more: none of the driver workarounds that `mozangle()` turns
/// on.
fn compile_options(translates: bool, is_hardened: bool) -> CompileOptions {
    let mut options = CompileOptions::mozangle();
    options.set_emulateAbsIntFunction(0);
    options.set_emulateIsnanFloatFunction(0);
    options.set_emulateAtan2FloatFunction(0);
    options.set_enforcePackingRestrictions(0);
    options.set_objectCode(translates.into());
    options.set_variables(translates.into());
    options.set_limitExpressionComplexity(is_hardened.into());
    options.set_limitCallStackDepth(is_hardened.into());
    let rewrites = (translates && is_hardened).into();
    options.set_clampIndirectArrayBounds(rewrites);
    options.set_initGLPosition(rewrites);
    options.set_initOutputVariables(rewrites);
    options.set_initializeUninitializedLocals(rewrites);
    options.set_emulateGLDrawID(1);
    options
}

fn validator(case: &Case, output: Output) -> Option<ShaderValidator> {
    let stage = match case.stage {
        Stage::Vertex => GL_VERTEX_SHADER,
        Stage::Fragment => GL_FRAGMENT_SHADER,
        _ => return None,
    };
    let spec = match case.dialect.spec? {
        Spec::WebGl1 => ShaderSpec::WebGL,
        Spec::WebGl2 => ShaderSpec::WebGL2,
        Spec::Gles => ShaderSpec::Gles3,
        _ => return None,
    };
    ShaderValidator::new(stage, spec, output, &resources(&case.dialect))
}

/// chamfer's default limits, and the extensions that the record enables.
fn resources(dialect: &Dialect) -> BuiltInResources {
    let mut resources = BuiltInResources::default();
    let limits = Limits::for_spec(dialect.spec);
    macro_rules! copy {
        ($($limit:ident)*; $($extension:ident)*) => {
            $(resources.$limit = limits[Limit::$limit];)*
            $(resources.$extension = dialect.extensions.contains(Extension::$extension).into();)*
        };
    }
    copy! {
        MaxVertexAttribs MaxVertexUniformVectors MaxFragmentUniformVectors MaxVaryingVectors
        MaxVertexOutputVectors MaxFragmentInputVectors MaxVertexTextureImageUnits
        MaxTextureImageUnits MaxCombinedTextureImageUnits MaxDrawBuffers MaxDualSourceDrawBuffers
        MinProgramTexelOffset MaxProgramTexelOffset FragmentPrecisionHigh;
        OES_standard_derivatives EXT_frag_depth EXT_shader_texture_lod EXT_draw_buffers
        EXT_blend_func_extended ANGLE_multi_draw OVR_multiview2
        NV_shader_noperspective_interpolation OES_sample_variables
        OES_shader_multisample_interpolation
    }
    resources.MaxViewsOVR = limits[Limit::MaxViews];
    resources
}
