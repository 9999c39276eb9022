//! Indices that are out of range, and indices or built-ins that are used twice.

use std::collections::HashSet;

use super::Checker;
use super::attributes::role_of;
use crate::Result;
use crate::syntax::{Attribute, Variable};

/// How many indices each attribute has, from Metal's feature set tables.
const COUNTS: [(&str, u64); 9] = [
    ("buffer", 31),
    ("texture", 128),
    ("sampler", 16),
    ("threadgroup", 31),
    ("attribute", 31),
    ("color", 8),
    ("index", 2),
    ("function_constant", 65536),
    ("id", 1 << 31),
];

impl Checker<'_> {
    /// The function constants, and the members of each argument buffer.
    pub(super) fn program_scope_slots(&self) -> Result<()> {
        let scopes = self.source.structs.iter().map(|found| (&found.members, "id"));
        for (variables, name) in scopes.chain([(&self.source.globals, "function_constant")]) {
            let mut taken = HashSet::new();
            for variable in variables {
                if let Some(attribute) = variable.attribute(name) {
                    self.take(variable, attribute, &mut taken)?;
                }
            }
        }
        Ok(())
    }

    /// The inputs of an entry point, or its outputs.
    pub(super) fn slots(&self, variables: Vec<&Variable>) -> Result<()> {
        let mut taken = HashSet::new();
        for variable in variables {
            // Function constants may keep two users of one index apart.
            let is_optional = variable.attribute("function_constant").is_some();
            let taken = if is_optional { &mut HashSet::new() } else { &mut taken };
            if let Some(role) = role_of(variable) {
                self.take(variable, role, taken)?;
            }
        }
        Ok(())
    }

    fn take(
        &self,
        variable: &Variable,
        role: &Attribute,
        taken: &mut HashSet<String>,
    ) -> Result<()> {
        let name = role.name;
        let slots = match self.first_index(variable, role)? {
            Some(first) => {
                let source = match variable.attribute("index") {
                    Some(index) => self.first_index(variable, index)?,
                    None => None,
                };
                let suffix = if source == Some(1) { ", index(1)" } else { "" };
                let indices = first..first + variable.elements().1;
                Vec::from_iter(indices.map(|index| format!("{name}({index}){suffix}")))
            }
            None if name == "depth" || role.argument.is_empty() => vec![name.to_owned()],
            None => vec![format!("{name}({})", role.argument)],
        };
        match slots.into_iter().find(|slot| !taken.insert(slot.clone())) {
            Some(slot) => self.source.error(role.at, format!("`{slot}` is used more than once")),
            None => Ok(()),
        }
    }

    /// The attribute's index, if it takes one and that is a number.
    fn first_index(&self, variable: &Variable, attribute: &Attribute) -> Result<Option<u64>> {
        let Some(&(name, count)) = COUNTS.iter().find(|(name, _)| *name == attribute.name) else {
            return Ok(None);
        };
        let is_in_range = match attribute.index() {
            Some(first) => first.saturating_add(variable.elements().1) <= count,
            None => attribute.argument.starts_with(char::is_alphabetic),
        };
        if !is_in_range {
            let message = format!("the index of `{name}` must be from 0 to {}", count - 1);
            return self.source.error(attribute.at, message);
        }
        Ok(attribute.index())
    }
}
