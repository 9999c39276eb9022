//! Rejects variables and temporaries so large that they would exhaust a driver, such as
//! `float a[1000000000];`.

use crate::diagnostic::{Result, Span};
use crate::dialect::{Limit, Limits};
use crate::interface::{Layouts, Packing, Rules};
use crate::transforms::normalize::drop_unnamed;
use crate::tree::{
    Function, Kind, Namespace, NodeId, Shader, StaticUse, Storage, Type, Variable, VariableId,
};

/// Holds each variable and temporary, and the private ones together, to their limits.
///
/// A block counts as it is laid out, and any other uniform as in std140, which is how drivers store
/// it. Outside WebGL, an array that only a folded `.length()` names does not count.
///
/// # Errors
/// At the first that is past a limit.
pub fn limit_variable_sizes(shader: &mut Shader) -> Result<()> {
    let dropped = drop_measured(shader);
    let shader = &*shader;
    let mut meter = Meter { shader, layouts: Layouts::new(&shader.types), private_total: 0 };
    for id in shader.variable_ids() {
        if shader[id].namespace == Namespace::User && dropped.binary_search(&id).is_err() {
            meter.check_variable(id)?;
        }
    }
    for id in shader.types.struct_ids() {
        if let Some(rules) = Rules::of_referent(shader, id) {
            let bytes = meter.layouts.block_size(id, rules) as usize;
            let message = "this block is too large";
            shader.limits.check(bytes, Limit::MaxVariableBytes, shader[id].span, message)?;
        }
    }
    for (function, _) in shader.definitions() {
        let Function { result, span, .. } = shader[function];
        meter.check_private(result, span, "this function's result is too large")?;
    }
    for node in temporaries(shader) {
        meter.check_private(shader.ty(node), shader.span(node), "this value is too large")?;
    }
    Ok(())
}

/// The expressions that make a new array or struct. An initialiser counts as its variable.
fn temporaries(shader: &Shader) -> Vec<NodeId> {
    let is_temporary = |&node: &NodeId| {
        let ty = shader.ty(node);
        (ty.is_array() || ty.is_struct())
            && shader.is_attached(node)
            && shader.parent(node).is_some_and(|parent| shader.declared(parent).is_none())
    };
    let kinds = [Kind::Constant, Kind::Construct, Kind::Call, Kind::CallSubroutine, Kind::Ternary];
    let mut nodes = Vec::new();
    for kind in kinds {
        nodes.extend(shader.find_including_detached(kind).filter(is_temporary));
    }
    nodes.sort_unstable();
    nodes
}

struct Meter<'a> {
    shader: &'a Shader,
    layouts: Layouts<'a>,
    private_total: usize,
}

impl Meter<'_> {
    const TOO_LARGE: &'static str = "this variable is too large";

    fn limits(&self) -> &Limits {
        &self.shader.limits
    }

    /// No component counts as less than four bytes, since that is the size of a register.
    fn bytes(&mut self, ty: Type, rules: Rules) -> usize {
        let in_registers = self.shader.types.components(ty).saturating_mul(4);
        let laid_out = self.layouts.extent(ty, rules).size;
        usize::try_from(in_registers.max(laid_out.into())).unwrap_or(usize::MAX)
    }

    fn check_variable(&mut self, id: VariableId) -> Result<()> {
        let Variable { ty, span, storage, .. } = self.shader[id];
        if !matches!(storage, Storage::Uniform | Storage::Buffer) {
            return self.check_private(ty, span, Self::TOO_LARGE);
        }
        let is_block = self.shader.types.block(ty).is_some();
        let rules =
            if is_block { Rules::of_block(self.shader, id) } else { Rules::new(Packing::Std140) };
        let bytes = self.bytes(ty, rules);
        self.limits().check(bytes, Limit::MaxVariableBytes, span, Self::TOO_LARGE)
    }

    fn check_private(&mut self, ty: Type, span: Span, message: &str) -> Result<()> {
        if ty == Type::VOID {
            return Ok(());
        }
        let bytes = self.bytes(ty, Rules::new(Packing::Scalar));
        self.private_total = self.private_total.saturating_add(bytes);
        self.limits().check(bytes, Limit::MaxVariableBytes, span, message)?;
        self.limits().check(bytes, Limit::MaxPrivateVariableBytes, span, message)?;
        let together = "the variables and temporaries up to this one are too large together";
        self.limits().check(self.private_total, Limit::MaxPrivateBytes, span, together)
    }
}

/// Drops the arrays that only a folded `.length()` names, and returns them sorted. They are not
/// checked, so they must not reach a driver even if `drop-unused` is off.
fn drop_measured(shader: &mut Shader) -> Vec<VariableId> {
    let is_measured = |variable: &Variable| variable.static_use.contains(StaticUse::MEASURED);
    if shader.dialect.is_webgl() || !shader.variable_ids().any(|id| is_measured(&shader[id])) {
        return Vec::new();
    }
    drop_unnamed(shader, is_measured);
    let mut dropped = Vec::new();
    for declaration in shader.find_including_detached(Kind::Declaration) {
        if !shader.is_attached(declaration) {
            dropped.extend(shader.declared(declaration));
        }
    }
    dropped.sort_unstable();
    dropped
}
