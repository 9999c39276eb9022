//! The register of each resource.
//!
//! From shader model 5.1 on, it is the binding, in the space of the group. In 5.0 there are no
//! spaces and few registers, so each stage counts from 0 in each class.

use std::ops::Range;

use hashbrown::HashMap;

use super::Printer;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Stage;
use crate::interface::{HlslRegister, Reflection, RegisterClass, RegisterContents};
use crate::tree::{LayoutKey, Storage};

/// The space of the push constants, in `b0`, and of the parameters of the draw, in `b1`.
const CONSTANTS_SPACE: u32 = 254;
/// From here on, a space is given to each resource whose registers would overlap another's. An
/// array has one binding in Vulkan, but a register for each element.
const FIRST_SPARE_SPACE: u32 = 256;

/// What wants a register.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub contents: RegisterContents,
    pub class: RegisterClass,
    pub group: u32,
    pub binding: u32,
    /// The registers that it takes. `None` for an array without a size.
    pub count: Option<u32>,
}

#[derive(Default)]
pub(super) struct Registers {
    given: Vec<HlslRegister>,
    /// What is taken of each class in each space, in order.
    taken: HashMap<(RegisterClass, u32), Vec<Range<u32>>>,
    spare_spaces: u32,
}

/// The letter of `class`, and how many of them Direct3D 11 has. The 64 `u`s are those of 11.1.
fn letter_and_count(class: RegisterClass) -> (&'static str, u32) {
    match class {
        RegisterClass::ConstantBuffer => ("b", 14),
        RegisterClass::ShaderResource => ("t", 128),
        RegisterClass::Sampler => ("s", 16),
        RegisterClass::UnorderedAccess => ("u", 64),
    }
}

impl Printer<'_> {
    /// Gives out the registers for `request`, and returns the position of the entry for them.
    pub(super) fn assign_register(&mut self, request: Request, span: Span) -> usize {
        let Request { contents, class, group, binding, count } = request;
        let (space, register) = match contents {
            _ if self.language.model == 50 => (0, self.next_dense_register(request, span)),
            RegisterContents::PushConstants => (CONSTANTS_SPACE, 0),
            RegisterContents::DrawParameters => (CONSTANTS_SPACE, 1),
            RegisterContents::Resource => (group, binding),
        };
        let registers = &mut self.language.registers;
        let wanted = register..count.map_or(u32::MAX, |count| register.saturating_add(count));
        let taken = registers.taken.entry((class, space)).or_default();
        let next = taken.partition_point(|other| other.end <= wanted.start);
        let is_taken = taken.get(next).is_some_and(|other| other.start < wanted.end);
        let is_reserved = contents == RegisterContents::Resource && space >= CONSTANTS_SPACE;
        let (space, register) = if is_taken || is_reserved {
            registers.spare_spaces += 1;
            (FIRST_SPARE_SPACE + registers.spare_spaces - 1, 0)
        } else {
            taken.insert(next, wanted);
            (space, register)
        };
        let stage = self.shader.stage();
        registers.given.push(HlslRegister {
            stage,
            contents,
            group,
            binding,
            class,
            register,
            space,
        });
        registers.given.len() - 1
    }

    fn next_dense_register(&mut self, request: Request, span: Span) -> u32 {
        let shader = self.shader;
        let taken = self.language.registers.taken.get(&(request.class, 0));
        let mut next = taken.and_then(|taken| taken.last()).map_or(0, |last| last.end);
        // The render targets take the first `u` registers.
        if request.class == RegisterClass::UnorderedAccess && shader.stage() == Stage::Fragment {
            let colors = shader.globals().filter(|&(id, _)| shader[id].storage == Storage::Out);
            let last =
                colors.filter_map(|(id, _)| shader[id].layout.get(LayoutKey::Location)).max();
            next = next.max(last.map_or(0, |last| last + 1));
        }
        let (letter, limit) = letter_and_count(request.class);
        if request.count.is_none_or(|count| next.saturating_add(count) > limit) {
            let message = format!("shader model 5.0 has only {limit} `{letter}` registers");
            self.fail(Diagnostic::error(span, message).with_note("give `--target-version 51`"));
        }
        next
    }

    /// Writes the likes of ` : register(t3, space1)`.
    pub(super) fn register(&mut self, position: usize) {
        let HlslRegister { class, register, space, .. } = self.language.registers.given[position];
        self.put_all(&[" : register(", letter_and_count(class).0]);
        self.number(register);
        if space != 0 {
            self.put(", space");
            self.number(space);
        }
        self.put(")");
    }

    pub(super) fn reflect_registers(&mut self, reflection: &mut Reflection) {
        reflection.hlsl_registers.append(&mut self.language.registers.given);
    }
}
