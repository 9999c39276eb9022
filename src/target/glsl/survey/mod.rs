//! Finds all that a shader needs beyond the core of some version.
//!
//! It runs for every translation, so it does not walk the tree. It looks up the kinds of node that
//! can need something, and asks whether a node is attached only when it has something to report.

mod constructs;
mod declarations;
mod expressions;

pub use expressions::integer_operations;

use super::{Construct, GlslTarget, sized};
use crate::diagnostic::Span;
use crate::dialect::{Feature, Stage, ray_stages};
use crate::tree::{
    Key, Layout, LayoutKey, Name, Namespace, NodeId, Qualifiers, Scalar, Shader, StructId, Type,
    TypeKind,
};

/// Calls `report` with each construct of `shader` that the core of `target` lacks or spells
/// differently, and with the built-in variables that may need a redeclaration.
///
/// One construct may be reported many times, and the order is not that of the source.
pub(super) fn survey(
    shader: &Shader,
    target: &GlslTarget,
    report: &mut dyn FnMut(Construct, Span),
) {
    let mut survey = Survey {
        shader,
        target,
        report,
        node: Shader::ROOT,
        span: Span::NONE,
        seen_structs: Vec::new(),
        has_narrow_type: false,
    };
    survey.whole_shader();
    survey.builtin_variables();
    survey.declarations();
    survey.expressions();
    if survey.has_narrow_type {
        sized::report_arithmetic(shader, survey.report);
    }
}

struct Survey<'a> {
    shader: &'a Shader,
    target: &'a GlslTarget,
    report: &'a mut dyn FnMut(Construct, Span),
    /// The node that is being looked at.
    node: NodeId,
    /// Where to report, or [`Span::NONE`] for the node's own span.
    span: Span,
    seen_structs: Vec<bool>,
    /// Whether a type of 8 or 16 bits has been seen.
    has_narrow_type: bool,
}

impl Survey<'_> {
    /// Calls `look` for each node of `key`, attached or not.
    #[inline]
    fn each(&mut self, key: impl Into<Key>, look: fn(&mut Self, NodeId)) {
        let key = key.into();
        if self.shader.may_contain(key) {
            self.each_of_key(key, look);
        }
    }

    fn each_of_key(&mut self, key: Key, look: fn(&mut Self, NodeId)) {
        for node in self.shader.find_including_detached(key) {
            self.move_to(node);
            look(self, node);
        }
    }

    fn move_to(&mut self, node: NodeId) {
        self.node = node;
        self.span = Span::NONE;
    }

    /// Reports `construct`, unless the target's core has it.
    fn need(&mut self, construct: Construct) {
        let mut is_core = false;
        construct.for_each_spelling(self.shader.stage(), |_, availability| {
            is_core |= availability.is_core_in(self.target.version);
        });
        if !is_core {
            self.report(construct);
        }
    }

    fn need_feature(&mut self, feature: Feature) {
        self.need(Construct::Feature(feature));
    }

    fn need_keyword(&mut self, keyword: &str) {
        let name = self.shader.names.find(keyword).unwrap_or(Name::EMPTY);
        self.need(Construct::Word(name));
    }

    fn report(&mut self, construct: Construct) {
        if self.shader.is_attached(self.node) {
            let has_span = self.span != Span::NONE;
            let span = if has_span { self.span } else { self.shader.span(self.node) };
            (self.report)(construct, span);
        }
    }

    fn whole_shader(&mut self) {
        let properties = &self.shader.properties;
        match self.shader.stage() {
            Stage::Vertex | Stage::Fragment => {}
            Stage::TessControl | Stage::TessEvaluation => self.need_feature(Feature::Tessellation),
            Stage::Geometry => self.need_feature(Feature::Geometry),
            Stage::Compute => self.need_feature(Feature::Compute),
            Stage::Task | Stage::Mesh => self.need_feature(Feature::Meshes),
            ray_stages!() => self.need_feature(Feature::RayTracing),
        }
        self.layout(&properties.input);
        self.layout(&properties.output);
        if !properties.feedback_strides.is_empty() {
            self.need(Construct::Layout(LayoutKey::XfbStride));
        }
        if let Some(span) = properties.index_past_default {
            (self.report)(constructs::INDEX_PAST_DEFAULT, span);
        }
        if properties.invariant_all {
            self.need_keyword("invariant");
        }
    }

    fn qualifiers(&mut self, qualifiers: Qualifiers) {
        // The writer leaves these out where they are not legal.
        let qualifiers = qualifiers - (Qualifiers::CONST | Qualifiers::SMOOTH);
        if qualifiers.is_empty() {
            return;
        }
        for keyword in qualifiers.keywords() {
            self.need_keyword(keyword);
        }
    }

    fn layout(&mut self, layout: &Layout) {
        for (key, _) in layout.iter() {
            self.need(Construct::Layout(key));
        }
    }

    #[inline]
    fn ty(&mut self, ty: Type) {
        let is_basic = matches!(ty.scalar(), Some(Scalar::Float | Scalar::Int | Scalar::Bool));
        let is_in_every_version = is_basic && (ty.columns() == 1 || ty.columns() == ty.rows());
        if !is_in_every_version {
            self.rare_type(ty);
        }
    }

    fn rare_type(&mut self, ty: Type) {
        match self.shader.types.kind(ty) {
            TypeKind::Array(element, _) => {
                if element.is_array() {
                    self.need_feature(Feature::ArraysOfArrays);
                }
                self.ty(element);
            }
            TypeKind::Struct(id) => self.structure(id),
            TypeKind::Reference(_) => self.report(constructs::REFERENCE),
            TypeKind::Subroutine(_) => self.need_keyword("subroutine"),
            _ if ty == Type::UINT => self.need_feature(Feature::Unsigned),
            _ => {
                self.has_narrow_type |= ty.scalar().is_some_and(|scalar| scalar.bits() < 32);
                self.need(Construct::Word(ty.keyword().unwrap_or(Name::EMPTY)));
            }
        }
    }

    fn structure(&mut self, id: StructId) {
        let shader = self.shader;
        let definition = &shader[id];
        if definition.namespace == Namespace::Builtin {
            if &shader[definition.name] != "gl_DepthRangeParameters" {
                self.need(constructs::FIXED_FUNCTION_STRUCT);
            }
            return;
        }
        self.seen_structs.resize(shader.types.struct_ids().len(), false);
        if self.seen_structs[id.index()] || !shader.is_attached(self.node) {
            return;
        }
        self.seen_structs[id.index()] = true;
        for field in &definition.fields {
            self.ty(field.ty);
            self.qualifiers(field.qualifiers);
            self.layout(&field.layout);
            if field.layout.has(LayoutKey::Location) {
                self.need_feature(Feature::MemberLocations);
            }
            if field.layout.has(LayoutKey::Offset) {
                self.need_feature(Feature::MemberOffsets);
            }
        }
    }
}
