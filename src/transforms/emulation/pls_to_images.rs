//! Keeps the planes of `GL_ANGLE_shader_pixel_local_storage` in images.
//!
//! `layout(binding = 1, rgba8) uniform pixelLocalANGLE p;` becomes
//! `layout(binding = 1, r32ui) uniform coherent uimage2D cf_plane1;`. The pixel is loaded before
//! the first statement of `main` that may reach a plane, and stored after the last. The tests of
//! depth and stencil come early, so that a hidden fragment stores nothing.

use std::ops::Range;

use super::planes::{Plane, hold_planes_in_globals};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{
    CallGraph, Dimension, Image, ImageKind, LayoutGroup, LayoutKey, NodeId, Op, Precision,
    Qualifiers, Scalar, Shader, StaticUse, Storage, Type, Variable, VariableId,
};
use crate::tree_util::{declare_global, expression, find_main, uses_where};

/// What the device can do with the images.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlaneImages {
    /// Whether it can both load and store formats of four channels. If not, each texel is one word.
    pub has_native_formats: bool,
    /// Whether it can order overlapping fragments. If not, the host puts barriers between them.
    pub has_interlock: bool,
}

/// How a plane's `$value` is kept in an image.
struct Encoding {
    format: LayoutKey,
    /// The value of `$texel`.
    load: &'static str,
    /// The texel for `$value`.
    store: &'static str,
}

impl Encoding {
    fn of(format: LayoutKey, images: PlaneImages) -> Self {
        let native = Self { format, load: "$texel", store: "$value" };
        match format {
            _ if images.has_native_formats => native,
            LayoutKey::Rgba8 => Self {
                format: LayoutKey::R32ui,
                load: "unpackUnorm4x8($texel.x)",
                store: "uvec4(packUnorm4x8($value))",
            },
            LayoutKey::Rgba8ui => Self {
                format: LayoutKey::R32ui,
                load: "$texel.xxxx >> uvec4(0, 8, 16, 24) & 255u",
                store: "uvec4($value.x | $value.y << 8 | $value.z << 16 | $value.w << 24)",
            },
            LayoutKey::Rgba8i => Self {
                format: LayoutKey::R32i,
                load: "$texel.xxxx << ivec4(24, 16, 8, 0) >> 24",
                store: "ivec4($value.x & 255 | ($value.y & 255) << 8 | ($value.z & 255) << 16
                    | $value.w << 24)",
            },
            _ => native,
        }
    }
}

/// Gives each plane an image. It must run after the passes that change `gl_FragCoord`, so that the
/// images lie as the attachments do.
///
/// # Errors
/// If the shader has no `main`, or returns from it.
pub fn pls_to_images(shader: &mut Shader, images: PlaneImages) -> Result<()> {
    let planes = hold_planes_in_globals(shader)?;
    if planes.is_empty() {
        return Ok(());
    }
    let (main, section) = critical_section(shader, &planes)?;
    let mut loads = Vec::new();
    let mut stores = Vec::new();
    for plane in &planes {
        let Encoding { format, load, store } = Encoding::of(plane.format, images);
        let image = declare_image(shader, plane, format)?;
        let value = plane.value;
        let texel = expression!(shader, "imageLoad($image, ivec2(gl_FragCoord.xy))", image)?;
        let loaded = expression!(shader, load, texel)?;
        loads.push(expression!(shader, "$value = $loaded", value, loaded)?);
        if plane.is_written {
            let texel = expression!(shader, store, value)?;
            let text = "imageStore($image, ivec2(gl_FragCoord.xy), $texel)";
            stores.push(expression!(shader, text, image, texel)?);
        }
    }
    shader.properties.input.set(LayoutKey::EarlyFragmentTests, 0);
    if images.has_interlock {
        shader.properties.input.set(LayoutKey::PixelInterlockOrdered, 0);
        loads.insert(0, expression!(shader, "beginInvocationInterlockARB()")?);
        stores.push(expression!(shader, "endInvocationInterlockARB()")?);
    }
    shader.splice(main, section.end..section.end, stores);
    shader.splice(main, section.start..section.start, loads);
    Ok(())
}

/// The body of `main`, and the shortest run of its statements that holds every access to `planes`.
fn critical_section(shader: &Shader, planes: &[Plane]) -> Result<(NodeId, Range<usize>)> {
    let returns = |body: NodeId| shader.descendants(body).any(|it| shader.op(it) == Op::Return);
    let Some((_, main)) = find_main(shader).filter(|&(_, body)| !returns(body)) else {
        let message = "pixel local storage needs a `main` that does not return";
        return Err(Diagnostic::error(Span::NONE, message));
    };
    let mut reaches_plane = vec![false; shader.function_ids().len()];
    for (node, _) in uses_where(shader, |id| planes.iter().any(|plane| plane.value == id)) {
        if let Some(function) = shader.enclosing_function(node) {
            reaches_plane[function.index()] = true;
        }
    }
    let graph = CallGraph::new(shader);
    for caller in graph.callees_first().unwrap_or_default() {
        let calls_such = graph.callees(caller).any(|(callee, _)| reaches_plane[callee.index()]);
        reaches_plane[caller.index()] |= calls_such;
    }
    let is_access = |node| matches!(shader.op(node), Op::Call(it) if reaches_plane[it.index()]);
    let has_access = |&statement: &NodeId| shader.descendants(statement).any(is_access);
    let statements = shader.children(main);
    let first = statements.iter().position(has_access).unwrap_or(0);
    let end = statements.iter().rposition(has_access).map_or(first, |last| last + 1);
    Ok((main, first..end))
}

fn declare_image(shader: &mut Shader, plane: &Plane, format: LayoutKey) -> Result<VariableId> {
    let ty = Type::of_image(Image {
        kind: ImageKind::Storage,
        texel: if let LayoutGroup::Format(texel) = format.group() { texel } else { Scalar::Float },
        dimension: Dimension::D2,
        arrayed: false,
        multisampled: false,
        shadow: false,
    });
    let name = shader.names.intern(&plane.name());
    let mut image = Variable::internal(name, ty, Precision::None, Storage::Uniform);
    image.qualifiers = Qualifiers::COHERENT | Qualifiers::RESTRICT;
    image.static_use = StaticUse::NAMED;
    image.span = plane.span;
    image.layout.set(LayoutKey::Binding, plane.binding);
    image.layout.set(format, 0);
    declare_global(shader, image, None)
}
