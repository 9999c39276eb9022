//! Which scopes and memory semantics an atomic function or a barrier accepts
//! (`GL_KHR_memory_scope_semantics`).

use spirv::{MemorySemantics as Semantics, Scope};

use super::{Checker, forbid};
use crate::diagnostic::{Result, Span};
use crate::tree::{Builtin, NodeId, Overload, Requirement};

const ORDERS: Semantics =
    Semantics::ACQUIRE.union(Semantics::RELEASE).union(Semantics::ACQUIRE_RELEASE);
const OPTIONS: Semantics =
    Semantics::MAKE_AVAILABLE.union(Semantics::MAKE_VISIBLE).union(Semantics::VOLATILE);
const STORAGE: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);

/// Whether `scope` is a group of invocations that run together.
pub(super) fn is_group_scope(scope: u32) -> bool {
    matches!(Scope::from_u32(scope), Some(Scope::Workgroup | Scope::Subgroup))
}

fn acquires(semantics: Semantics) -> bool {
    semantics.intersects(Semantics::ACQUIRE | Semantics::ACQUIRE_RELEASE)
}

fn releases(semantics: Semantics) -> bool {
    semantics.intersects(Semantics::RELEASE | Semantics::ACQUIRE_RELEASE)
}

impl Checker<'_> {
    /// Checks each pair of storage classes and semantics among the arguments above `mark`.
    #[cold]
    pub(super) fn check_semantics(
        &self,
        overload: Overload,
        span: Span,
        mark: usize,
    ) -> Result<()> {
        let mut if_equal = None;
        for (position, parameter) in overload.parameters().iter().enumerate() {
            if parameter.requirement != Requirement::StorageSemantics {
                continue;
            }
            let storage = self.mask(self.stack[mark + position], STORAGE)?;
            let semantics =
                storage | self.mask(self.stack[mark + position + 1], ORDERS | OPTIONS)?;
            let fault = match if_equal.replace(semantics) {
                None => {
                    self.check_scopes(overload.function(), &self.stack[mark..mark + position])?;
                    fault_for(overload.function(), semantics)
                }
                Some(if_equal) => unequal_fault(if_equal, semantics),
            };
            let fault = general_fault(semantics).or(fault);
            forbid(fault.is_some(), span, fault.unwrap_or_default())?;
        }
        Ok(())
    }

    /// The last of `arguments` is the scope of the memory. Before it, a barrier has that of the
    /// invocations that wait.
    fn check_scopes(&self, function: Builtin, arguments: &[NodeId]) -> Result<()> {
        use Builtin::{ControlBarrier, ControlBarrierArrive, ControlBarrierWait};
        let check = |argument: NodeId, is_allowed: fn(u32) -> bool, message: &str| {
            let is_wrong = self.shader.integer(argument).is_some_and(|it| !is_allowed(it as u32));
            forbid(is_wrong, self.shader.span(argument), message)
        };
        if matches!(function, ControlBarrier | ControlBarrierArrive | ControlBarrierWait) {
            let message = "only `gl_ScopeWorkgroup` or `gl_ScopeSubgroup` can wait at a barrier";
            check(arguments[0], is_group_scope, message)?;
        }
        let is_scope = |it| Scope::from_u32(it).is_some_and(|it| it != Scope::CrossDevice);
        check(arguments[arguments.len() - 1], is_scope, "this is the value of no `gl_Scope...`")
    }

    fn mask(&self, argument: NodeId, allowed: Semantics) -> Result<Semantics> {
        let bits = self.constant_integer(argument, "a mask of semantics")?;
        let mask = Semantics::from_bits_retain(bits as u32);
        let message = "this mask has bits that mean nothing here";
        forbid(!allowed.contains(mask), self.shader.span(argument), message)?;
        Ok(mask)
    }
}

fn general_fault(semantics: Semantics) -> Option<&'static str> {
    Some(if (semantics & ORDERS).bits().count_ones() > 1 {
        "to acquire and release, write `gl_SemanticsAcquireRelease`"
    } else if semantics.intersects(ORDERS) != semantics.intersects(STORAGE) {
        "acquiring or releasing needs a storage class, and a storage class needs one of them"
    } else if semantics.contains(Semantics::MAKE_AVAILABLE) && !releases(semantics) {
        "`gl_SemanticsMakeAvailable` needs a release"
    } else if semantics.contains(Semantics::MAKE_VISIBLE) && !acquires(semantics) {
        "`gl_SemanticsMakeVisible` needs an acquire"
    } else {
        return None;
    })
}

fn fault_for(function: Builtin, semantics: Semantics) -> Option<&'static str> {
    use Builtin::*;
    Some(match function {
        AtomicStore | ImageAtomicStore | ControlBarrierArrive if acquires(semantics) => {
            "this function cannot acquire"
        }
        AtomicLoad | ImageAtomicLoad | ControlBarrierWait if releases(semantics) => {
            "this function cannot release"
        }
        MemoryBarrier if !semantics.intersects(ORDERS) => {
            "a memory barrier must acquire or release"
        }
        MemoryBarrier | ControlBarrier | ControlBarrierArrive | ControlBarrierWait
            if semantics.contains(Semantics::VOLATILE) =>
        {
            "a barrier cannot be volatile"
        }
        _ => return None,
    })
}

/// A comparison that fails only loads, and may not ask for more than one that succeeds.
fn unequal_fault(if_equal: Semantics, semantics: Semantics) -> Option<&'static str> {
    let is_stronger = acquires(semantics) && !acquires(if_equal)
        || !if_equal.contains(semantics & (STORAGE | Semantics::MAKE_VISIBLE));
    Some(if releases(semantics) {
        "a comparison that fails cannot release"
    } else if is_stronger {
        "a comparison that fails cannot have stronger semantics than one that succeeds"
    } else if (if_equal ^ semantics).contains(Semantics::VOLATILE) {
        "both outcomes of a comparison must be volatile, or neither"
    } else {
        return None;
    })
}
