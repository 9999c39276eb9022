//! The passes that lower OpenGL's interface for the targets with bind groups.

use crate::diagnostic::{Diagnostic, Report, Result, Span};
use crate::dialect::Api;
use crate::pipeline::guarantee::Term::{Guarantees, Needs};
use crate::pipeline::{Context, Guarantee, Options, Pass};
use crate::transforms::emulation::draw_id_uniforms;
use crate::transforms::lowering::*;
use crate::tree::{Contents, Holds, ImageKind, NodeId, Op, Shader, Storage, Type};

const OTHER_BUILTINS: &str = "uses other variables for built-ins";
const OTHER_UNIFORMS: &str = "takes the same values from other uniforms";

pub(super) const BUILTINS: &[Pass] = &[
    Pass::each("vertex-index-builtins", "replaces gl_VertexID and gl_InstanceID", vertex_indices)
        .lowering()
        .changes_meaning(OTHER_BUILTINS)
        .only_for(&[Contents::SPECIAL_BUILTIN]),
    Pass::plain(
        "replace-opengl-builtins",
        "replaces gl_FragColor, gl_NumSamples and their like",
        replace_opengl_builtins,
    )
    .lowering()
    .changes_meaning(OTHER_BUILTINS),
    Pass::program(
        "declare-fixed-function",
        "makes gl_Vertex and its like ordinary variables",
        |shaders, _| declare_fixed_function(shaders),
    )
    .when(|options| options.capabilities().has_bind_groups || options.core_profile)
    .changes_meaning(OTHER_BUILTINS),
    Pass::program(
        "name-builtins",
        "gives the user's names to the variables that stand for built-ins",
        |shaders, context| name_builtins(shaders, &context.options.builtin_names),
    )
    .unless_lean()
    .when(|options| !options.builtin_names.is_empty())
    .changes_meaning(OTHER_BUILTINS),
    Pass::plain(
        "guard-layer-and-mask",
        "lets the host switch off gl_Layer and gl_SampleMask",
        guard_layer_and_mask,
    )
    .lowering()
    .changes_meaning(OTHER_BUILTINS)
    .only_for(&[Contents::SPECIAL_BUILTIN]),
];

/// What changes the inputs, outputs and uniforms that the host sees.
pub(super) const INTERFACE: &[Pass] = &[
    Pass::program(
        "drop-inactive-interface",
        "removes unused uniforms, blocks and varyings",
        |shaders, context| {
            drop_inactive_interface(shaders, &context.options.feedback_varyings);
            Ok(())
        },
    )
    .lowering()
    .changes_meaning("drops the outputs that the next stage does not read")
    .only_for(&[Contents::OPENGL]),
    Pass::program(
        "pack-varyings",
        "packs varyings that would take too many locations",
        |shaders, context| {
            let locations = context.options.capabilities().varying_locations;
            pack_varyings(shaders, locations.unwrap_or(16))
        },
    )
    .lowering()
    .when(|options| options.capabilities().varying_locations.is_some())
    .changes_meaning("passes varyings in other variables")
    .only_for(&[Contents::UNLOCATED_PORT, Contents::SPECIAL_BUILTIN]),
    Pass::program("assign-locations", "numbers the inputs and outputs", |shaders, _| {
        assign_locations(shaders);
        Ok(())
    })
    .lowering()
    .only_for(&[Contents::UNLOCATED_PORT, Contents::SPECIAL_BUILTIN]),
    Pass::program("match-interpolation", "gives outputs their inputs' qualifiers", |shaders, _| {
        match_interpolation(shaders);
        Ok(())
    })
    .lowering()
    .when(|options| options.capabilities().needs_equal_interpolation)
    .only_for(&[Contents::FRAGMENT]),
    Pass::program("mark-read-only-buffers", "marks what WebGPU binds read-only", |shaders, _| {
        mark_read_only_buffers(shaders);
        Ok(())
    })
    .lowering()
    .when(|options| options.capabilities().binds_read_only_buffers)
    .only_for(&[Contents::BUFFER, Contents::OPAQUE]),
    Pass::plain(
        "fetch-to-input-attachment",
        "reads the framebuffer through input attachments",
        fetch_to_input_attachment,
    )
    .lowering()
    .changes_meaning("reads attachments for the framebuffer")
    .only_for(&[Contents::FETCHED_COLOR, Contents::SPECIAL_BUILTIN]),
    Pass::program("half-uniforms", "stores mediump uniforms in 16 bits", |shaders, _| {
        half_uniforms(shaders)
    })
    .unless_lean()
    .lowering()
    .off()
    .changes_meaning("rounds these uniforms"),
    Pass::plain(
        "push-constants-to-uniforms",
        "makes the push constants a uniform block",
        push_constants_to_uniforms,
    )
    .lowering()
    .when(Options::is_for_sdl_gpu),
    Pass::plain(
        "reject-opengl-only",
        "rejects subroutines, and built-ins that Vulkan lacks",
        |shader| reject_opengl_only(shader),
    )
    .lowering()
    .only_for(&[Contents::OPENGL, Contents::SPECIAL_BUILTIN, Contents::LOOSE_UNIFORM]),
];

/// What reshapes opaque uniforms, which the host goes on knowing as the source has them.
pub(super) const OPAQUE_VALUES: &[Pass] = &[
    Pass::plain("drop-idle-opaques", "drops opaque values that are not arguments", |shader| {
        // Vulkan's GLSL allows no other use.
        if shader.dialect.api == Api::OpenGl { drop_unused_opaques(shader) } else { Ok(()) }
    })
    .lowering()
    .contract(&[Guarantees(OPAQUES_ARE_ARGUMENTS)])
    .only_for(&[Contents::OPENGL]),
    Pass::plain(
        "extract-struct-samplers",
        "takes samplers out of structs",
        extract_struct_samplers,
    )
    .lowering()
    .contract(&[Needs(OPAQUES_ARE_ARGUMENTS), Guarantees(NO_OPAQUE_MEMBERS)])
    .changes_meaning(OTHER_UNIFORMS)
    .only_for(&[Contents::OPAQUE]),
    Pass::each(
        "specialise-opaque-calls",
        "copies functions for the uniforms that they take",
        |shader, context| specialise_opaque_calls(shader, descriptors(context.options)),
    )
    .lowering()
    .contract(&[Needs(NO_OPAQUE_MEMBERS), Guarantees(SPECIALISED)])
    .only_for(&[Contents::OPAQUE]),
    Pass::plain(
        "flatten-opaque-arrays",
        "gives arrays of resources one dimension",
        flatten_opaque_arrays,
    )
    .lowering()
    .contract(&[Needs(SPECIALISED), Guarantees(FLATTENED)])
    .changes_meaning(OTHER_UNIFORMS)
    .only_for(&[Contents::RESOURCE_ARRAY]),
    Pass::plain("counters-to-buffer", "turns atomic counters into buffers", counters_to_buffer)
        .lowering()
        .contract(&[Needs(FLATTENED)])
        .changes_meaning(OTHER_UNIFORMS)
        .only_for(&[Contents::OPAQUE, Contents::IMPURE_BUILTIN]),
];

pub(super) const RESOURCES: &[Pass] = &[
    Pass::plain("rectangles-as-2d", "makes rectangle and external textures 2D", rectangles_as_2d)
        .lowering()
        .contract(&[Needs(NO_OPAQUE_MEMBERS)])
        .changes_meaning(OTHER_UNIFORMS)
        .only_for(&[Contents::OPAQUE]),
    Pass::each("r32f-as-uint", "stores r32f images as r32ui", |shader, context| {
        r32f_as_uint(shader, context.reflection)
    })
    .lowering()
    .off()
    .contract(&[Needs(SPECIALISED)])
    .changes_meaning(OTHER_UNIFORMS),
    Pass::program("gather-uniforms", "moves loose uniforms into one block", |shaders, context| {
        gather_uniforms(shaders, context.reflection)
    })
    .lowering()
    .when(binds_whole_program)
    .contract(&[Needs(Guarantee::REFLECTED), Needs(NO_OPAQUE_MEMBERS)])
    .changes_meaning(OTHER_UNIFORMS)
    .only_for(&[Contents::LOOSE_UNIFORM]),
    Pass::program("assign-bindings", "gives each resource a binding", |shaders, context| {
        let options = context.options;
        assign_bindings(shaders, &options.bindings, descriptors(options), context.reflection)
    })
    .lowering()
    .when(binds_whole_program)
    .contract(&[Needs(Guarantee::REFLECTED), Needs(FLATTENED)]),
    Pass::program("bind-for-sdl-gpu", "binds each stage as SDL expects", bind_stages_for_sdl)
        .lowering()
        .when(Options::is_for_sdl_gpu)
        .contract(&[Needs(Guarantee::REFLECTED), Needs(NO_OPAQUE_MEMBERS), Needs(FLATTENED)])
        .changes_meaning(OTHER_UNIFORMS),
    Pass::plain(
        "read-only-images-as-textures",
        "reads images that nothing writes as textures",
        read_only_images_as_textures,
    )
    .lowering()
    .when(Options::is_for_sdl_gpu)
    .contract(&[Needs(SPECIALISED)])
    .changes_meaning(OTHER_UNIFORMS),
];

fn binds_whole_program(options: &Options) -> bool {
    options.capabilities().has_bind_groups && !options.is_for_sdl_gpu()
}

fn bind_stages_for_sdl(shaders: &mut [Shader], context: &mut Context<'_>) -> Result<(), Report> {
    let options = context.options;
    let Some(format) = options.capabilities().sdl_gpu_format.filter(|_| options.is_for_sdl_gpu())
    else {
        let message = "`bind-for-sdl-gpu` needs `--bindings sdl-gpu`";
        return Err(Diagnostic::error(Span::NONE, message).into());
    };
    bind_for_sdl_gpu(shaders, format, context.reflection)
}

fn vertex_indices(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    if !context.options.capabilities().has_draw_parameters {
        draw_id_uniforms(shader)?;
    }
    // SDL demands a first instance of 0 from each draw whose shader numbers the instances.
    if context.options.is_for_sdl_gpu() {
        instance_id_as_index(shader)?;
    }
    vertex_index_builtins(shader)
}

fn descriptors(options: &Options) -> Descriptors {
    match options.capabilities().longest_split_array {
        Some(longest) => Descriptors::Split { longest },
        None => Descriptors::Combined,
    }
}

const OPAQUES_ARE_ARGUMENTS: Guarantee =
    Guarantee::new("every opaque value is an argument").checked_by(find_discarded_opaque);
const NO_OPAQUE_MEMBERS: Guarantee =
    Guarantee::new("no struct holds an opaque value").checked_by(find_opaque_member);
const SPECIALISED: Guarantee =
    Guarantee::new("no parameter is an image, a counter or an array of opaque values")
        .checked_by(find_unpassable_parameter);
const FLATTENED: Guarantee =
    Guarantee::new("every array of resources has one dimension").checked_by(find_nested_resources);

fn holds_opaque(shader: &Shader, ty: Type) -> bool {
    shader.types.holds(ty).contains(Holds::OPAQUE)
}

fn find_discarded_opaque(shader: &Shader) -> Option<NodeId> {
    if shader.dialect.api != Api::OpenGl {
        return None;
    }
    shader.descendants(Shader::ROOT).find(|&node| {
        let user = shader.parent(node).map(|parent| shader.op(parent));
        holds_opaque(shader, shader.ty(node))
            && matches!(user, Some(Op::Block | Op::Loop(_) | Op::Comma | Op::Ternary))
    })
}

fn find_opaque_member(shader: &Shader) -> Option<NodeId> {
    shader.descendants(Shader::ROOT).find(|&node| {
        let ty = shader.ty(node);
        holds_opaque(shader, ty) && shader.types.innermost(ty).is_struct()
    })
}

fn find_unpassable_parameter(shader: &Shader) -> Option<NodeId> {
    for (function, definition) in shader.definitions() {
        for &parameter in &shader[function].parameters {
            let ty = shader[parameter].ty;
            let is_image = ty.image().is_some_and(|image| image.kind == ImageKind::Storage);
            if is_image || ty == Type::ATOMIC_UINT || ty.is_array() && holds_opaque(shader, ty) {
                return Some(definition);
            }
        }
    }
    None
}

fn find_nested_resources(shader: &Shader) -> Option<NodeId> {
    for (id, declaration) in shader.globals() {
        let ty = shader[id].ty;
        let is_resource = matches!(shader[id].storage, Storage::Uniform | Storage::Buffer)
            && (holds_opaque(shader, ty) || shader.types.block(ty).is_some());
        if is_resource && shader.types.dimensions(ty).count() > 1 {
            return Some(declaration);
        }
    }
    None
}
