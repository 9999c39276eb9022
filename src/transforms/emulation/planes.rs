//! What `pls-to-images` and `pls-to-fetch` share: a global holds each plane's value while the
//! shader runs.
//!
//! `pixelLocalStoreANGLE(plane, v)` becomes `store(v)`, which clamps and rounds as the plane's
//! format does, and `pixelLocalLoadANGLE(plane)` becomes `load()`. So both passes compute the same.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::transforms::lowering::specialise_calls;
use crate::tree::{
    Builtin, FunctionId, LayoutKey, Namespace, NodeId, Op, Precision, Shader, Storage, Type,
    Variable, VariableId,
};
use crate::tree_util::{declare_global, drop_globals, function, replace_variable};

/// A plane whose uniform is gone.
pub(super) struct Plane {
    pub binding: u32,
    pub format: LayoutKey,
    /// The global that holds its four components.
    pub value: VariableId,
    /// Whether the shader may store to it.
    pub is_written: bool,
    pub span: Span,
    uniform: VariableId,
}

impl Plane {
    /// The name of what stands for it in the interface.
    pub fn name(&self) -> String {
        format!("plane{}", self.binding)
    }

    /// The function that stores its argument in `value`.
    pub fn store(&self, shader: &mut Shader) -> Result<FunctionId> {
        let stored = match self.format {
            LayoutKey::Rgba8 => "floor(clamp(v, 0.0, 1.0) * 255.0 + 0.5) / 255.0",
            LayoutKey::Rgba8i => "clamp(v, -128, 127)",
            LayoutKey::Rgba8ui => "min(v, 255u)",
            _ => "$T(v.x, 0, 0, 1)",
        };
        let text = format!("void storePlane($T v) {{ $value = {stored}; }}");
        function!(shader, &text, T = shader[self.value].ty, value = self.value)
    }

    /// A call keeps its place among the operands around it, which a bare name may not.
    fn load(&self, shader: &mut Shader) -> Result<FunctionId> {
        let ty = (shader[self.value].ty, shader[self.uniform].precision);
        function!(shader, "$T loadPlane() { return $value; }", T = ty, value = self.value)
    }
}

/// Replaces the planes of `shader` with globals, and returns them.
pub(super) fn hold_planes_in_globals(shader: &mut Shader) -> Result<Vec<Plane>> {
    let mut planes = Vec::new();
    if shader.properties.pixel_local_planes.is_empty() {
        return Ok(planes);
    }
    let declared = shader.function_ids().len();
    specialise_calls(shader, &|_, ty| ty.plane_texel().is_some())?;
    // GLSL output keeps a user's names, and two copies of a function have the same parameters.
    for copy in shader.function_ids().skip(declared) {
        shader[copy].namespace = Namespace::Internal;
    }
    for (uniform, _) in Vec::from_iter(shader.globals()) {
        let Variable { ty, ref layout, span, .. } = shader[uniform];
        let Some((texel, format)) = ty.plane_texel().zip(layout.format()) else { continue };
        let binding = layout.get(LayoutKey::Binding).unwrap_or(0);
        let name = shader.names.intern(&format!("local{binding}"));
        let ty = Type::vector(texel, 4);
        let value = Variable::internal(name, ty, Precision::None, Storage::Global);
        let value = declare_global(shader, value, None)?;
        planes.push(Plane { binding, format, value, is_written: false, span, uniform });
    }
    let accesses = [Builtin::PixelLocalLoadANGLE.into(), Builtin::PixelLocalStoreANGLE.into()];
    for call in shader.find_any(&accesses) {
        replace_access(shader, call, &mut planes)?;
    }
    drop_globals(shader, |shader, id| shader[id].ty.plane_texel().is_some());
    // What still names a plane, such as the left of a comma, makes no use of it.
    for plane in &planes {
        replace_variable(shader, plane.uniform, plane.value)?;
    }
    Ok(planes)
}

fn replace_access(shader: &mut Shader, call: NodeId, planes: &mut [Plane]) -> Result<()> {
    let [handle] = shader.operands(call);
    let Some(plane) = planes.iter_mut().find(|it| shader.symbol(handle) == Some(it.uniform)) else {
        let message = "a plane must be named by a uniform or a parameter";
        return Err(Diagnostic::error(shader.span(handle), message));
    };
    let is_store = shader.called_builtin(call) == Some(Builtin::PixelLocalStoreANGLE);
    plane.is_written |= is_store;
    let access = if is_store { plane.store(shader)? } else { plane.load(shader)? };
    let value = shader.take_children(call).into_iter().skip(1);
    shader.wrap(call, |shader, _| shader.build(Op::Call(access), value))
}
