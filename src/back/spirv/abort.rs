//! `abortEXT`, which stops the device and hands the host a message.

use spirv::{Decoration, Op as Opcode};

use super::Emitter;
use super::capability::newer;
use super::module::{Decorated, Id, NO_ID, push_string};
use crate::interface::{Packing, Rules};
use crate::tree::{NodeId, Op, Scalar, Type};

// Numbers that the `spirv` crate does not have.
const OP_ABORT: u32 = 5121;
const OP_CONSTANT_DATA: u32 = 5147;
const UTF_ENCODED: u32 = 5145;

impl Emitter<'_> {
    /// The message is a struct in scalar layout, of the format and then the other arguments.
    pub(super) fn abort(&mut self, call: NodeId) -> Id {
        let shader = self.shader;
        self.module.require_number(newer::ABORT);
        self.module.require_number(newer::CONSTANT_DATA);
        self.module.require(spirv::Capability::Int8);
        let (format, arguments) = match shader.children(call).split_first() {
            Some((&format, rest)) => (shader.op(format), rest),
            None => (Op::Empty, &[][..]),
        };
        let mut text = Vec::new();
        let format = if let Op::Text(format) = format { self.unescaped(format) } else { None };
        push_string(&mut text, &format.unwrap_or_default());
        let mut end = size_of_val(&text[..]) as u32;
        let [text_type, stored_text_type] = [(); 2].map(|()| self.text_type(end));
        self.module.decorate(stored_text_type, Decoration::ArrayStride, &[1]);
        let data = self.module.new_id();
        self.module.globals.push_numbered(OP_CONSTANT_DATA, &[text_type, data], &text);

        let (mut values, mut types, mut offsets) = (vec![data], vec![text_type], vec![0]);
        for &argument in arguments {
            let mut value = self.typed(argument);
            if value.ty.is_bool() {
                value = self.converted(value, Scalar::Uint);
            }
            let extent = self.layouts.extent(value.ty, Rules::new(Packing::Scalar));
            let offset = end.next_multiple_of(extent.align);
            end = offset + extent.size;
            values.push(value.id);
            types.push(self.ty(value.ty));
            offsets.push(offset);
        }
        let message_type = self.module.new_type(Opcode::TypeStruct, &types);
        types[0] = stored_text_type;
        let stored_type = self.module.new_type(Opcode::TypeStruct, &types);
        for (index, offset) in (0..).zip(offsets) {
            let member = Decorated::Member(stored_type, index);
            self.module.decorate_target(member, Decoration::Offset, &[offset]);
        }
        let message = self.module.value(Opcode::CompositeConstruct, message_type, &values);
        self.end_invocation(OP_ABORT, &[stored_type, message]);
        NO_ID
    }

    fn text_type(&mut self, bytes: u32) -> Id {
        let operands = [self.ty(Type::of(Scalar::Int8)), self.uint(bytes)];
        let id = self.module.new_type(Opcode::TypeArray, &operands);
        self.module.decorations.push(Opcode::Decorate, &[id, UTF_ENCODED]);
        id
    }
}
