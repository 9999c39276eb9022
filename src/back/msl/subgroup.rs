//! The functions of subgroups, which MSL calls SIMD-groups.

use super::{Need, Printer};
use crate::back::text::Precedence;
use crate::dialect::Stage;
use crate::tree::{LayoutKey, NodeId, Scalar, Type};

impl Printer<'_> {
    pub(super) fn require_subgroups(&mut self, call: NodeId) {
        self.require_version(23, self.shader.span(call), "SIMD-group functions on every platform");
        if self.shader.stage() == Stage::Vertex {
            self.refuse(self.shader.span(call), "subgroups in vertex shaders");
        }
    }

    pub(super) fn subgroup_function(&mut self, name: &str, more: &str, call: NodeId) {
        let ty = self.shader.ty(call);
        let arguments = self.shader.children(call);
        self.require_subgroups(call);
        if ty.scalar().is_some_and(|scalar| scalar.bits() == 64) {
            let only_moves = name.contains("shuffle") || name.contains("broadcast");
            return match only_moves && ty.is_integer() {
                true => self.wide_move(name, more, call),
                false => self.refuse_overload(call),
            };
        }
        let carried = if ty.is_bool() { ty.with_scalar(Scalar::Uint16) } else { ty };
        self.converted_result(carried, ty, |this| {
            this.call_with(name, |this| {
                this.operand_as(arguments[0], carried, Precedence::ASSIGNMENT);
                if let Some(&invocation) = arguments.get(1) {
                    this.put(", ");
                    this.argument_of(invocation, Scalar::Uint16);
                }
                this.put(more);
            });
        });
    }

    /// Moves each component as two words.
    fn wide_move(&mut self, name: &str, more: &str, call: NodeId) {
        let ty = self.shader.ty(call);
        let arguments = self.shader.children(call);
        let [whole, scalar] = [ty, ty.resized(1)].map(|ty| self.type_text(ty));
        let (parameter, lane) =
            if arguments.len() > 1 { (", uint lane", ", ushort(lane)") } else { ("", more) };
        let moved = |component: &&str| {
            format!("as_type<{scalar}>({name}(as_type<uint2>(x{component}){lane}))")
        };
        let components =
            if ty.is_scalar() { &[""] } else { &[".x", ".y", ".z", ".w"][..ty.rows() as usize] };
        let parts = Vec::from_iter(components.iter().map(moved)).join(", ");
        let rest = format!("({whole} x{parameter}) {{\n    return {whole}({parts});\n}}");
        self.helper(name, &whole, &rest);
        self.arguments(arguments);
    }

    /// Writes `dfdx`, `dfdy` or `fwidth` in a work group, where Metal's quads are four invocations
    /// in a row.
    pub(super) fn quad_derivative(&mut self, name: &str, call: NodeId) {
        let shader = self.shader;
        let properties = &shader.properties;
        let is_two_wide =
            properties.work_group_size()[0] == 2 && properties.work_group_ids()[0].is_none();
        match properties.derivative_group() {
            None => self.refuse(shader.span(call), "derivatives in this stage"),
            Some(LayoutKey::DerivativeGroupQuads) if !is_two_wide => {
                self.refuse_for_now(shader.span(call), "`derivative_group_quadsKHR`");
            }
            Some(_) => self.require_subgroups(call),
        }
        let [ty, scalar] =
            [shader.ty(call), shader.ty(call).resized(1)].map(|it| self.type_text(it));
        // Of two neighbours, each subtracts itself from the other, and the second changes the sign.
        let step = |bit: u32| {
            let difference = format!("quad_shuffle_xor(x, ushort({bit})) - x");
            format!("({difference}) * {scalar}((lane & {bit}u) == 0u ? 1 : -1)")
        };
        let value = match name {
            "dfdx" => step(1),
            "dfdy" => step(2),
            _ => format!("abs({}) + abs({})", step(1), step(2)),
        };
        self.helper(name, &ty, &format!("({ty} x, uint lane) {{\n    return {value};\n}}"));
        self.put("(");
        self.argument(shader.children(call)[0]);
        self.needed(Need::QuadIndex, ", cf_2lane)");
    }

    pub(super) fn ballot(&mut self, call: NodeId) {
        self.require_subgroups(call);
        let [vote] = self.shader.operands(call);
        let is_vector = self.shader.ty(call) == Type::UVEC4;
        self.put(if is_vector { "uint4(as_type<uint2>(" } else { "" });
        self.clause("simd_vote::vote_t(simd_ballot(", vote, "))");
        self.put(if is_vector { "), 0u, 0u)" } else { "" });
    }
}
