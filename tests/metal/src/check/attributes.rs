//! Where each attribute may stand, since when, and on which types (sections 5.1 and 5.2).

use Place::*;

use super::Checker;
use crate::Result;
use crate::Version::{self, *};
use crate::syntax::{Attribute, Stage, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The function itself.
    Entry(Stage),
    Parameter(Stage),
    /// A member of a vertex function's or a kernel's `[[stage_in]]`.
    VertexInput,
    VertexOutput,
    /// A member of a fragment function's `[[stage_in]]`.
    FragmentInput,
    FragmentOutput,
    /// A member of what a mesh has for each primitive.
    PrimitiveOutput,
}

impl Place {
    fn describe(self) -> String {
        match self {
            Entry(stage) => format!("a {} function", stage.name()),
            Parameter(stage) => format!("a parameter of a {} function", stage.name()),
            VertexInput => "a vertex input".into(),
            VertexOutput => "a vertex output".into(),
            FragmentInput => "a fragment input".into(),
            FragmentOutput => "a fragment output".into(),
            PrimitiveOutput => "a primitive of a mesh".into(),
        }
    }
}

const VERTEX: Place = Parameter(Stage::Vertex);
const FRAGMENT: Place = Parameter(Stage::Fragment);
const KERNEL: Place = Parameter(Stage::Kernel);
const OBJECT: Place = Parameter(Stage::Object);
const MESH: Place = Parameter(Stage::Mesh);

const PARAMETERS: &[Place] = &[VERTEX, FRAGMENT, KERNEL, OBJECT, MESH];
const MEMBERS: &[Place] = &[VertexInput, VertexOutput, FragmentInput, FragmentOutput];
const GRID: &[Place] = &[KERNEL, OBJECT, MESH];
const PIXEL: &[Place] = &[FRAGMENT, FragmentInput];
const VARYING: &[Place] = &[VertexOutput, FragmentInput, FRAGMENT];

const ANY: &str = "";
const INDEX: &str = "ushort uint";
const POSITION: &str = "ushort ushort2 ushort3 uint uint2 uint3";

pub const INTERPOLATIONS: &str = "flat center_perspective center_no_perspective \
    centroid_perspective centroid_no_perspective sample_perspective sample_no_perspective";
/// These attributes of one kernel must all have the same number of components.
pub const GRID_POSITIONS: &str = "thread_position_in_grid thread_position_in_threadgroup \
    threadgroup_position_in_grid threadgroups_per_grid threads_per_grid threads_per_threadgroup \
    dispatch_threads_per_threadgroup grid_origin grid_size";
/// These only add to what another attribute, or none, says that a variable is.
const MODIFIERS: &str = "function_constant raster_order_group invariant index post_depth_coverage";

/// Names, where they may stand, the first version, and the types.
const RULES: &[(&str, &[Place], Version, &str)] = &[
    ("vertex", &[Entry(Stage::Vertex)], V2_3, ANY),
    ("fragment", &[Entry(Stage::Fragment)], V2_3, ANY),
    ("kernel", &[Entry(Stage::Kernel)], V2_3, ANY),
    ("object max_total_threadgroups_per_mesh_grid", &[Entry(Stage::Object)], V3_0, ANY),
    ("mesh", &[Entry(Stage::Mesh)], V3_0, ANY),
    ("early_fragment_tests", &[Entry(Stage::Fragment)], V2_1, ANY),
    (
        "max_total_threads_per_threadgroup",
        &[Entry(Stage::Kernel), Entry(Stage::Object), Entry(Stage::Mesh)],
        V2_1,
        ANY,
    ),
    ("buffer texture sampler function_constant", PARAMETERS, V2_1, ANY),
    ("function_constant", MEMBERS, V2_1, ANY),
    ("threadgroup", GRID, V2_1, ANY),
    ("payload", &[OBJECT, MESH], V3_0, ANY),
    ("stage_in", &[VERTEX, FRAGMENT, KERNEL], V2_1, ANY),
    ("raster_order_group", &[FRAGMENT, FragmentOutput], V2_1, ANY),
    ("vertex_id instance_id base_vertex base_instance", &[VERTEX], V2_1, INDEX),
    ("amplification_id amplification_count", &[VERTEX, FRAGMENT, OBJECT, MESH], V2_2, INDEX),
    ("attribute", &[VertexInput], V2_1, ANY),
    ("position", VARYING, V2_1, "float4"),
    ("invariant", &[VertexOutput, FragmentInput], V2_1, "float4"),
    ("point_size clip_distance", &[VertexOutput, FragmentInput], V2_1, "float"),
    ("render_target_array_index viewport_array_index", VARYING, V2_1, "uchar ushort uint"),
    ("user", VARYING, V2_1, ANY),
    ("user flat", &[PrimitiveOutput], V3_0, ANY),
    (
        "primitive_id render_target_array_index viewport_array_index",
        &[PrimitiveOutput],
        V3_0,
        INDEX,
    ),
    ("primitive_culled", &[PrimitiveOutput], V3_0, "bool"),
    (INTERPOLATIONS, VARYING, V2_1, ANY),
    ("front_facing", PIXEL, V2_1, "bool"),
    ("point_coord", PIXEL, V2_1, "float2"),
    ("sample_id sample_mask post_depth_coverage", PIXEL, V2_1, "uint"),
    ("primitive_id", PIXEL, V2_2, "uint"),
    ("barycentric_coord", PIXEL, V2_2, "float float2 float3"),
    ("color", &[FRAGMENT, FragmentInput, FragmentOutput], V2_1, ANY),
    ("index", &[FragmentOutput], V2_1, ANY),
    ("depth", &[FragmentOutput], V2_1, "float"),
    ("sample_mask stencil", &[FragmentOutput], V2_1, "uint"),
    (GRID_POSITIONS, GRID, V2_1, POSITION),
    (
        "thread_index_in_threadgroup thread_execution_width threads_per_simdgroup \
         thread_index_in_simdgroup simdgroup_index_in_threadgroup simdgroups_per_threadgroup \
         dispatch_simdgroups_per_threadgroup thread_index_in_quadgroup \
         quadgroup_index_in_threadgroup quadgroups_per_threadgroup \
         dispatch_quadgroups_per_threadgroup",
        GRID,
        V2_1,
        INDEX,
    ),
    (
        "threads_per_simdgroup thread_index_in_simdgroup thread_index_in_quadgroup",
        &[FRAGMENT],
        V2_2,
        INDEX,
    ),
];

/// Whether a list of words has this one.
pub fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// Whether an attribute says what its variable is, as `position` does and `flat` does not.
fn is_role(name: &str) -> bool {
    !lists(MODIFIERS, name) && !lists(INTERPOLATIONS, name)
}

pub fn role_of<'a>(variable: &'a Variable) -> Option<&'a Attribute<'a>> {
    variable.attributes.iter().find(|attribute| is_role(attribute.name))
}

impl Checker<'_> {
    pub(super) fn attributes(&self, variable: &Variable, place: Place) -> Result<()> {
        for attribute in &variable.attributes {
            let (name, at) = (attribute.name, attribute.at);
            let applies =
                |rule: &&(&str, &[Place], _, _)| lists(rule.0, name) && rule.1.contains(&place);
            let Some(&(_, _, since, types)) = RULES.iter().find(applies) else {
                let place = place.describe();
                return self.source.error(at, format!("`{name}` is no attribute of {place}"));
            };
            self.require_version(at, &format!("`{name}`"), since)?;
            if types != ANY && (variable.indirection.is_some() || !lists(types, variable.type_name))
            {
                let type_name = variable.type_name;
                return self.source.error(at, format!("`{type_name}` is not valid for `{name}`"));
            }
            if name == "depth" && !lists("any greater less", attribute.argument) {
                return self.source.error(at, "`depth` takes `any`, `greater` or `less`");
            }
        }
        self.combination(variable, place)
    }

    fn combination(&self, variable: &Variable, place: Place) -> Result<()> {
        let error = |message: &str| self.source.error(variable.head.start, message);
        let names = || variable.attributes.iter().map(|attribute| attribute.name);
        let has = |name| variable.attribute(name).is_some();
        let interpolations = Vec::from_iter(names().filter(|name| lists(INTERPOLATIONS, name)));
        let is_integer = variable.numeric().is_some_and(|numeric| !numeric.is_float());
        let is_off_center = interpolations.iter().any(|name| !name.starts_with("center_"));

        if !matches!(place, Entry(_)) && names().filter(|name| is_role(name)).count() > 1 {
            return error("these attributes are not compatible");
        }
        if interpolations.len() > 1
            || !interpolations.is_empty() && variable.type_name == "interpolant"
        {
            return error("a variable is interpolated in one way");
        }
        if is_integer && interpolations.iter().any(|&name| name != "flat") {
            return error("an integer can only be `flat`");
        }
        if is_off_center && (has("barycentric_coord") || has("position")) {
            return error("this built-in is only interpolated at the centre");
        }
        let partners =
            [("invariant", "position"), ("index", "color"), ("post_depth_coverage", "sample_mask")];
        match partners.into_iter().find(|&(modifier, role)| has(modifier) && !has(role)) {
            Some((modifier, role)) => error(&format!("`{modifier}` needs `{role}`")),
            None => Ok(()),
        }
    }
}
