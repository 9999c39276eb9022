//! The functions of `GL_EXT_ray_query`, as methods of an `intersection_query`.

use super::Printer;
use crate::back::text::Precedence;
use crate::diagnostic::Span;
use crate::tree::{Builtin, NodeId, Type};

/// The method for a function. `*` stands for `committed` or `candidate`.
fn method(function: Builtin, is_committed: bool) -> Option<&'static str> {
    use Builtin::*;
    Some(match function {
        RayQueryProceedEXT => "next",
        RayQueryTerminateEXT => "abort",
        RayQueryConfirmIntersectionEXT => "commit_triangle_intersection",
        RayQueryGenerateIntersectionEXT => "commit_bounding_box_intersection",
        RayQueryGetRayTMinEXT => "get_ray_min_distance",
        RayQueryGetWorldRayOriginEXT => "get_world_space_ray_origin",
        RayQueryGetWorldRayDirectionEXT => "get_world_space_ray_direction",
        RayQueryGetIntersectionCandidateAABBOpaqueEXT => "is_candidate_non_opaque_bounding_box",
        RayQueryGetIntersectionTypeEXT => "get_*_intersection_type",
        RayQueryGetIntersectionTEXT if is_committed => "get_committed_distance",
        RayQueryGetIntersectionTEXT => "get_candidate_triangle_distance",
        RayQueryGetIntersectionInstanceCustomIndexEXT => "get_*_user_instance_id",
        RayQueryGetIntersectionInstanceIdEXT => "get_*_instance_id",
        RayQueryGetIntersectionGeometryIndexEXT => "get_*_geometry_id",
        RayQueryGetIntersectionPrimitiveIndexEXT => "get_*_primitive_id",
        RayQueryGetIntersectionBarycentricsEXT => "get_*_triangle_barycentric_coord",
        RayQueryGetIntersectionFrontFaceEXT => "is_*_triangle_front_facing",
        RayQueryGetIntersectionObjectRayDirectionEXT => "get_*_ray_direction",
        RayQueryGetIntersectionObjectRayOriginEXT => "get_*_ray_origin",
        RayQueryGetIntersectionObjectToWorldEXT => "get_*_object_to_world_transform",
        RayQueryGetIntersectionWorldToObjectEXT => "get_*_world_to_object_transform",
        _ => return None,
    })
}

pub(super) const QUERY: &str =
    "raytracing::intersection_query<raytracing::instancing, raytracing::triangle_data>";
pub(super) const SCENE: &str = "raytracing::instance_acceleration_structure";

/// The numbers are those of `gl_RayFlagsOpaqueEXT` and its kin.
const INITIALIZE: &str = "uint flags, uint mask,
    float3 origin, float t_min, float3 direction, float t_max
) {
    using namespace raytracing;
    intersection_params params;
    if (flags & 1u) params.force_opacity(forced_opacity::opaque);
    if (flags & 2u) params.force_opacity(forced_opacity::non_opaque);
    if (flags & 4u) params.accept_any_intersection(true);
    if (flags & 16u) params.set_triangle_cull_mode(triangle_cull_mode::back);
    if (flags & 32u) params.set_triangle_cull_mode(triangle_cull_mode::front);
    if (flags & 64u) params.set_opacity_cull_mode(opacity_cull_mode::opaque);
    if (flags & 128u) params.set_opacity_cull_mode(opacity_cull_mode::non_opaque);
    if (flags & 256u) params.set_geometry_cull_mode(geometry_cull_mode::triangle);
    if (flags & 512u) params.set_geometry_cull_mode(geometry_cull_mode::bounding_box);
    query.reset(raytracing::ray(origin, direction, t_min, t_max), scene, mask & 0xffu, params);
}";

impl Printer<'_> {
    /// Writes the type of a query, or of an acceleration structure.
    pub(super) fn ray_type(&mut self, ty: Type) {
        self.require_version(24, Span::NONE, "ray queries");
        self.language.has_rays = true;
        self.put(if ty == Type::RAY_QUERY { QUERY } else { SCENE });
    }

    pub(super) fn ray_query(&mut self, function: Builtin, call: NodeId) {
        let shader = self.shader;
        let arguments = shader.children(call);
        if function == Builtin::RayQueryInitializeEXT {
            let rest = format!("(\n    thread {QUERY}& query,\n    {SCENE} scene, {INITIALIZE}");
            self.helper("initialize", "void", &rest);
            return self.arguments(arguments);
        }
        let choice = arguments.get(1).filter(|&&it| shader.ty(it) == Type::BOOL);
        let is_committed = choice.and_then(|&it| shader.boolean(it)) == Some(true);
        let Some(method) = method(function, is_committed) else {
            return self.refuse_function(call);
        };
        let [before, after] = match function {
            // Metal counts both from `none`, which GLSL has only for a committed one.
            Builtin::RayQueryGetIntersectionTypeEXT if is_committed => ["uint(", ")"],
            Builtin::RayQueryGetIntersectionTypeEXT => ["(uint(", ") - 1u)"],
            Builtin::RayQueryGetIntersectionCandidateAABBOpaqueEXT => ["(!", ")"],
            _ if shader.ty(call) == Type::INT => ["int(", ")"],
            _ => ["", ""],
        };
        self.put(before);
        self.expression(arguments[0], Precedence::POSTFIX);
        self.put(".");
        let method = method.replace('*', if is_committed { "committed" } else { "candidate" });
        self.call(&method, if choice.is_some() { &[] } else { &arguments[1..] });
        self.put(after);
    }
}
