//! Storage buffers, which are read and written by the offsets of their bytes.
//!
//! The tree has `buffer.as_vec3[offset]` for the `vec3` at an offset.

use super::Printer;
use crate::back::text::Precedence;
use crate::target::builtins::{AtomicOperation, atomic_operation};
use crate::tree::{NodeId, Op, Qualifiers, Scalar, Storage, Type, VariableId};

impl Printer<'_> {
    /// Whether `node` is a scalar or a vector in a storage buffer.
    #[inline]
    pub(super) fn is_in_buffer(&self, node: NodeId) -> bool {
        let shader = self.shader;
        shader.op(node) == Op::Index
            && matches!(shader.op(shader.children(node)[0]), Op::Field(_))
            && shader.root_variable(node).is_some_and(|id| shader[id].storage == Storage::Buffer)
    }

    /// Writes the buffer that `place` is in, a dot, and `method`.
    fn method_of_buffer(&mut self, place: NodeId, method: &str) {
        let [view] = self.shader.operands(place);
        let [buffer] = self.shader.operands(view);
        self.expression(buffer, Precedence::POSTFIX);
        self.put_all(&[".", method]);
    }

    /// The same for `Load` or `Store`, up to the offset. Only DXC has them for other types than
    /// words.
    fn access(&mut self, place: NodeId, method: &str) {
        let ty = self.shader.ty(place);
        self.method_of_buffer(place, method);
        if !is_of_words(ty) {
            self.require_model(62, self.shader.span(place), "16-bit and 64-bit types in buffers");
            self.put("<");
            self.at(self.shader.span(place), |this| this.type_name(ty));
            self.put(">");
        } else if ty.is_vector() {
            self.number(ty.rows());
        }
        self.clause("(", self.shader.children(place)[1], "");
    }

    pub(super) fn load(&mut self, place: NodeId) {
        let load = |this: &mut Self| {
            this.access(place, "Load");
            this.put(")");
        };
        match self.shader.ty(place).scalar() {
            Some(Scalar::Float) => self.call_with("asfloat", load),
            Some(Scalar::Int) => self.call_with("asint", load),
            _ => load(self),
        }
    }

    pub(super) fn store(&mut self, place: NodeId, value: NodeId) {
        self.access(place, "Store");
        self.put(", ");
        match self.shader.ty(place).scalar() {
            Some(Scalar::Float | Scalar::Int) => self.typed_call("asuint", value),
            _ => self.argument(value),
        }
        self.put(")");
    }

    /// Writes how many words `buffer` has.
    pub(super) fn word_count(&mut self, buffer: NodeId) {
        let ty = self.shader.root_variable(buffer).map_or("", |id| self.buffer_type(id));
        let rest = format!(
            "({ty} buffer) {{\n    uint size;\n    buffer.GetDimensions(size);\n    \
             return size / 4;\n}}"
        );
        self.helper("word_count", "int", &rest);
        self.arguments(&[buffer]);
    }

    pub(super) fn buffer_type(&self, id: VariableId) -> &'static str {
        if self.shader[id].qualifiers.contains(Qualifiers::READONLY) {
            "ByteAddressBuffer"
        } else if self.has_interlock() {
            "RasterizerOrderedByteAddressBuffer"
        } else {
            "RWByteAddressBuffer"
        }
    }

    /// Writes a call of an atomic function, which puts the old value into `result`.
    pub(super) fn atomic(&mut self, call: NodeId, result: Option<VariableId>) {
        let shader = self.shader;
        let arguments = shader.children(call);
        let ty = shader.ty(call);
        let name = match shader.called_builtin(call).and_then(atomic_operation) {
            _ if !ty.is_integer() => return self.refuse_overload(call),
            Some(AtomicOperation::Add) => "InterlockedAdd",
            Some(AtomicOperation::Min) => "InterlockedMin",
            Some(AtomicOperation::Max) => "InterlockedMax",
            Some(AtomicOperation::And) => "InterlockedAnd",
            Some(AtomicOperation::Or) => "InterlockedOr",
            Some(AtomicOperation::Xor) => "InterlockedXor",
            Some(AtomicOperation::Exchange) => "InterlockedExchange",
            Some(AtomicOperation::CompareAndSwap) => "InterlockedCompareExchange",
            None => return,
        };
        if !is_of_words(ty) {
            self.require_model(66, shader.span(call), "atomic functions of 64 bits");
        }
        let values = if self.is_in_buffer(arguments[0]) {
            self.method_of_buffer(arguments[0], name);
            let opening = if is_of_words(ty) { "(" } else { "64(" };
            self.clause(opening, shader.children(arguments[0])[1], "");
            arguments[1..].to_vec()
        } else if shader.ty(arguments[0]).is_opaque() {
            self.call_opening(name);
            self.atomic_texel(call)
        } else {
            self.call_opening(name);
            self.argument(arguments[0]);
            arguments[1..].to_vec()
        };
        for value in values {
            self.put(", ");
            // A literal has no sign of its own, and that of the value chooses the function.
            self.constructor_with(ty, |this| this.argument(value));
        }
        if let Some(result) = result {
            self.put(", ");
            self.symbol(self.symbols.variable(result));
        }
        self.put(")");
    }

    fn call_opening(&mut self, name: &str) {
        self.put_all(&[name, "("]);
    }
}

fn is_of_words(ty: Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar.bits() == 32)
}
