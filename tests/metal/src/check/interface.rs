//! The parameters and results of entry points (section 5.2).

use super::Checker;
use super::attributes::{GRID_POSITIONS, Place, lists, role_of};
use crate::Result;
use crate::syntax::{Function, Numeric, Stage, Variable, is_texture};

impl Checker<'_> {
    pub(super) fn interface(&self, function: &Function) -> Result<()> {
        let Some(stage) = function.stage else { return Ok(()) };
        self.attributes(&function.head, Place::Entry(stage))?;
        let mut inputs = Vec::from_iter(&function.parameters);
        for parameter in &function.parameters {
            self.attributes(parameter, Place::Parameter(stage))?;
            self.parameter(parameter)?;
            if parameter.attribute("stage_in").is_some() {
                let place = if stage == Stage::Fragment {
                    Place::FragmentInput
                } else {
                    Place::VertexInput
                };
                inputs.extend(self.members(parameter, place)?);
            }
            if parameter.type_name == "mesh" {
                self.mesh(parameter, stage)?;
            }
        }
        self.slots(inputs)?;
        self.grid_positions(function)?;
        self.result(&function.head, stage)
    }

    fn parameter(&self, parameter: &Variable) -> Result<()> {
        let (element, _) = parameter.elements();
        let expected = match parameter.space.filter(|_| parameter.indirection.is_some()) {
            Some("device" | "constant") => Some("buffer"),
            Some("threadgroup") => Some("threadgroup"),
            Some("object_data") => Some("payload"),
            Some(_) => {
                return self.source.error(parameter.head.start, "an entry point cannot take this");
            }
            None if is_texture(element) => Some("texture"),
            None if element == "sampler" => Some("sampler"),
            None if element.ends_with("acceleration_structure") => Some("buffer"),
            None => None,
        };
        let role = role_of(parameter);
        let is_valid = match (role, expected) {
            (Some(role), Some(expected)) => role.name == expected,
            (Some(role), None) if role.name == "stage_in" => true,
            (Some(role), None) if role.name == "color" => is_passable(parameter),
            (Some(role), None) => !lists("buffer texture sampler threadgroup payload", role.name),
            // Metal picks the index of a resource that has none. A mesh has no attribute.
            (None, _) => expected.is_some() || Numeric::named(element).is_none(),
        };
        if !is_valid || parameter.indirection.is_none() && !parameter.lengths.is_empty() {
            let name = parameter.name;
            let message = format!("the type of `{name}` does not go with its attributes");
            return self.source.error(parameter.head.start, message);
        }
        Ok(())
    }

    fn mesh(&self, parameter: &Variable, stage: Stage) -> Result<()> {
        let (Stage::Mesh, &[vertex, primitive, ..]) = (stage, &parameter.type_arguments[..]) else {
            return self.source.error(parameter.head.start, "only a mesh function takes a mesh");
        };
        let holder = |type_name| Variable { type_name, ..parameter.clone() };
        let mut members = self.vertex_members(&holder(vertex))?;
        if primitive != "void" {
            members.extend(self.members(&holder(primitive), Place::PrimitiveOutput)?);
        }
        self.slots(members)
    }

    fn vertex_members(&self, holder: &Variable) -> Result<Vec<&Variable<'_>>> {
        let members = self.members(holder, Place::VertexOutput)?;
        if !members.iter().any(|member| member.attribute("position").is_some()) {
            return self.source.error(holder.head.start, "a vertex needs a `position`");
        }
        Ok(members)
    }

    fn grid_positions(&self, function: &Function) -> Result<()> {
        let is_position = |parameter: &&Variable| {
            parameter.attributes.iter().any(|attribute| lists(GRID_POSITIONS, attribute.name))
        };
        let positions = Vec::from_iter(function.parameters.iter().filter(is_position));
        let count = |parameter: &Variable| parameter.numeric().map(|numeric| numeric.count);
        match positions.windows(2).find(|pair| count(pair[0]) != count(pair[1])) {
            Some(pair) => self.source.error(
                pair[1].head.start,
                "positions and sizes in the grid must all have the same number of components",
            ),
            None => Ok(()),
        }
    }

    fn result(&self, head: &Variable, stage: Stage) -> Result<()> {
        let error = |message: &str| self.source.error(head.head.start, message);
        match (stage, head.type_name) {
            (_, "void") | (Stage::Vertex, "float4") => Ok(()),
            (Stage::Fragment, _) if is_passable(head) => Ok(()),
            (Stage::Vertex, _) => self.slots(self.vertex_members(head)?),
            (Stage::Fragment, _) => {
                let members = self.members(head, Place::FragmentOutput)?;
                let writes_depth = members.iter().any(|member| member.attribute("depth").is_some());
                if writes_depth && head.attribute("early_fragment_tests").is_some() {
                    return error("a function with `early_fragment_tests` cannot write `depth`");
                }
                self.slots(members)
            }
            _ => error(&format!("a {} function returns `void`", stage.name())),
        }
    }

    /// Checks and returns the members of the struct that passes between stages.
    fn members(&self, holder: &Variable, place: Place) -> Result<Vec<&Variable<'_>>> {
        let found = self.source.find_struct(holder.type_name);
        let Some(found) = found.filter(|found| !found.members.is_empty()) else {
            let message = format!("`{}` is not a struct with members", holder.type_name);
            return self.source.error(holder.head.start, message);
        };
        for member in &found.members {
            self.attributes(member, place)?;
            let (name, at) = (member.name, member.head.start);
            let role = role_of(member).map(|role| role.name);
            let is_misplaced = member.type_name == "interpolant" && place != Place::FragmentInput;
            let is_array = member.lengths.len() > usize::from(role == Some("clip_distance"));
            let is_flag = matches!(role, Some("front_facing" | "primitive_culled"));
            if is_array || is_misplaced || !is_passable(member) && !is_flag {
                return self.source.error(at, format!("the type of `{name}` cannot pass stages"));
            }
            if role.is_none() && matches!(place, Place::VertexInput | Place::FragmentOutput) {
                return self.source.error(at, format!("`{name}` needs an attribute"));
            }
        }
        Ok(found.members.iter().collect())
    }
}

fn is_passable(variable: &Variable) -> bool {
    variable.numeric().is_some_and(|numeric| !matches!(numeric.scalar, "bool" | "long" | "ulong"))
}
