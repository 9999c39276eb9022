//! The functions of `GL_EXT_ray_query`, as methods of a `RayQuery`.

use super::Printer;
use crate::back::text::Precedence;
use crate::tree::{Builtin, NodeId, Type};

/// The method for a function that takes only the query.
fn method(function: Builtin) -> Option<&'static str> {
    use Builtin::*;
    Some(match function {
        RayQueryProceedEXT => "Proceed",
        RayQueryTerminateEXT => "Abort",
        RayQueryConfirmIntersectionEXT => "CommitNonOpaqueTriangleHit",
        RayQueryGenerateIntersectionEXT => "CommitProceduralPrimitiveHit",
        RayQueryGetRayTMinEXT => "RayTMin",
        RayQueryGetRayFlagsEXT => "RayFlags",
        RayQueryGetWorldRayOriginEXT => "WorldRayOrigin",
        RayQueryGetWorldRayDirectionEXT => "WorldRayDirection",
        _ => return None,
    })
}

/// What follows `Committed` or `Candidate` in the method that asks about an intersection.
fn property(function: Builtin, is_committed: bool) -> Option<&'static str> {
    use Builtin::*;
    Some(match function {
        RayQueryGetIntersectionTypeEXT if is_committed => "Status",
        RayQueryGetIntersectionTypeEXT => "Type",
        RayQueryGetIntersectionTEXT if is_committed => "RayT",
        RayQueryGetIntersectionTEXT => "TriangleRayT",
        RayQueryGetIntersectionInstanceCustomIndexEXT => "InstanceID",
        RayQueryGetIntersectionInstanceIdEXT => "InstanceIndex",
        RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT => {
            "InstanceContributionToHitGroupIndex"
        }
        RayQueryGetIntersectionGeometryIndexEXT => "GeometryIndex",
        RayQueryGetIntersectionPrimitiveIndexEXT => "PrimitiveIndex",
        RayQueryGetIntersectionBarycentricsEXT => "TriangleBarycentrics",
        RayQueryGetIntersectionFrontFaceEXT => "TriangleFrontFace",
        RayQueryGetIntersectionObjectRayDirectionEXT => "ObjectRayDirection",
        RayQueryGetIntersectionObjectRayOriginEXT => "ObjectRayOrigin",
        RayQueryGetIntersectionObjectToWorldEXT => "ObjectToWorld4x3",
        RayQueryGetIntersectionWorldToObjectEXT => "WorldToObject4x3",
        _ => return None,
    })
}

const RAY: &str = "(float3 origin, float t_min, float3 direction, float t_max) {
    RayDesc ray = {origin, t_min, direction, t_max};
    return ray;
}";

impl Printer<'_> {
    pub(super) fn ray_query(&mut self, function: Builtin, call: NodeId) {
        let shader = self.shader;
        let arguments = shader.children(call);
        let is_committed = arguments.get(1).and_then(|&it| shader.boolean(it)) == Some(true);
        let query = |this: &mut Self| this.expression(arguments[0], Precedence::POSTFIX);
        if let Some(method) = method(function) {
            query(self);
            self.put(".");
            self.call(method, &arguments[1..]);
        } else if let Some(property) = property(function, is_committed) {
            let ty = shader.ty(call);
            let given = if ty == Type::INT { Type::UINT } else { ty };
            self.converted_result(given, ty, |this| {
                query(this);
                this.put_all(&[
                    if is_committed { ".Committed" } else { ".Candidate" },
                    property,
                    "()",
                ]);
            });
        } else if function == Builtin::RayQueryInitializeEXT {
            query(self);
            self.put(".TraceRayInline(");
            self.list(&arguments[1..4], |this, &argument| this.argument(argument));
            self.put(", ");
            self.helper("ray", "RayDesc", RAY);
            self.arguments(&arguments[4..]);
            self.put(")");
        } else if function == Builtin::RayQueryGetIntersectionCandidateAABBOpaqueEXT {
            self.put("(!");
            query(self);
            self.put(".CandidateProceduralPrimitiveNonOpaque())");
        } else {
            self.refuse_function(call);
        }
    }
}
