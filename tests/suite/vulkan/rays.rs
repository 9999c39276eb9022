//! Ray tracing and ray queries.

use chamfer::Stage::{self, AnyHit, Callable, ClosestHit, Intersection, Miss, RayGen};
use chamfer::back::spirv::Environment;
use spirv::{ExecutionModel, Op, StorageClass};

use super::{Case, compute, shader};
use crate::writer::translate;

const SCENE: &str = "layout(set = 1, binding = 2) uniform accelerationStructureEXT scene;";
const TRACE: &str = "traceRayEXT(scene, 1u, 255u, 2u, 3u, 4u, vec3(0), 0.0, vec3(1), 9.0, 7);";

fn ray(stage: Stage, text: &str) -> Case {
    shader(stage, "EXT_ray_tracing", text)
}

#[test]
fn each_stage_is_its_execution_model_in_spirv_1_4() {
    for (stage, model) in [
        (RayGen, ExecutionModel::RayGenerationKHR),
        (AnyHit, ExecutionModel::AnyHitKHR),
        (ClosestHit, ExecutionModel::ClosestHitKHR),
        (Miss, ExecutionModel::MissKHR),
        (Intersection, ExecutionModel::IntersectionKHR),
        (Callable, ExecutionModel::CallableKHR),
    ] {
        let module = ray(stage, "").module();
        assert_eq!((module.0[1], module.only(Op::EntryPoint)[0]), (0x1_0400, model as u32));
        assert_eq!(module.needs(), "RayTracingKHR SPV_KHR_ray_tracing");
    }
    ray(AnyHit, "").in_environment(Environment::Vulkan1_1).fails("an any-hit shader needs SPIR-V");
}

#[test]
fn a_call_finds_its_payload_by_location() {
    let payloads = "layout(location = 0) rayPayloadEXT float other;
        layout(location = 7) rayPayloadInEXT vec3 color;";
    let module = ray(ClosestHit, &format!("{SCENE} {payloads} @ {TRACE}")).module();
    let operands = module.only(Op::TraceRayKHR);
    assert_eq!(module.values(&operands[1..6]), [1, 255, 2, 3, 4]);
    assert_eq!(module.storage_class(operands[10]), StorageClass::IncomingRayPayloadKHR);
    ray(RayGen, &format!("{SCENE} @ {TRACE}")).fails("no `rayPayloadEXT` has the location 7");
}

#[test]
fn the_optimiser_knows_that_other_shaders_use_a_payload() {
    let text = format!(
        "{SCENE} layout(location = 7) rayPayloadEXT float p;
        layout(binding = 0) buffer B {{ float result; }};
        void shoot() {{ {TRACE} }}
        @ p = 1.0; shoot(); result = p; p = 2.0;"
    );
    let module = ray(RayGen, &text).optimized().module();
    let payload = module.only(Op::TraceRayKHR)[10];
    let first_store = module.all(Op::Store)[0];
    assert_eq!((first_store[0], module.value(first_store[1])), (payload, 1f32.to_bits()));
    assert!(module.all(Op::Load).iter().any(|load| load[2] == payload));

    let text = "layout(location = 0) rayPayloadInEXT float p;
        void skip() { ignoreIntersectionEXT; }
        @ p = 1.0; if (gl_HitTEXT > 1.0) skip(); p = 2.0;";
    let module = ray(AnyHit, text).optimized().module();
    assert_eq!((module.count(Op::Store), module.count(Op::IgnoreIntersectionKHR)), (2, 1));

    let text = "hitAttributeEXT vec2 a;
        @ a = vec2(1); reportIntersectionEXT(1.0, 0u);
        a = vec2(2); reportIntersectionEXT(2.0, 0u);";
    let module = ray(Intersection, text).optimized().module();
    assert_eq!((module.count(Op::Store), module.count(Op::ReportIntersectionKHR)), (2, 2));
}

#[test]
fn each_stage_has_only_its_own_storage() {
    ray(RayGen, "hitAttributeEXT vec2 a;").fails("not allowed in a ray-gen shader");
    ray(ClosestHit, "hitAttributeEXT vec2 a; @ a.x = 1.0;").fails("an earlier stage");
    ray(Miss, "rayPayloadInEXT vec2 a; rayPayloadInEXT vec2 b;").fails("only one");
    ray(Miss, "layout(location = 0) in vec2 a;").fails("has no inputs or outputs");
    ray(Miss, "@ terminateRayEXT;").fails("any-hit");
    let record = "layout(shaderRecordEXT) buffer Record { float f; };";
    ray(Miss, &format!("{record} @ f = 1.0;")).fails("a shader record");
}

#[test]
fn reflection_lists_acceleration_structures_and_shader_records() {
    let record = "layout(shaderRecordEXT) buffer Record { float f; vec3 v; };";
    let reflection = ray(RayGen, &format!("{SCENE} {record}")).translation().reflection;
    let [scene] = &reflection.acceleration_structures[..] else { panic!("{reflection:?}") };
    assert_eq!((scene.group, scene.binding), (Some(1), Some(2)));
    let [record] = &reflection.shader_records[..] else { panic!("{reflection:?}") };
    assert_eq!((record.binding, record.members[1].offset), (None, Some(16)));
    assert!(reflection.samplers.is_empty() && reflection.storage_blocks.is_empty());
}

#[test]
fn ray_shaders_are_not_linked() {
    let case = ray(RayGen, "");
    let report = translate(&case.options, &[(RayGen, &case.text), (Miss, &case.text)]).unwrap_err();
    assert!(report.contains("cannot be linked with other stages"), "{report}");
}

#[test]
fn a_ray_query_is_passed_by_reference() {
    let text = format!(
        "{SCENE} layout(binding = 0) buffer B {{ float t; }};
        bool advance(rayQueryEXT q) {{ return rayQueryProceedEXT(q); }}
        @ rayQueryEXT q;
        rayQueryInitializeEXT(q, scene, 0u, 255u, vec3(0), 0.0, vec3(1), 9.0);
        float before = rayQueryGetIntersectionTEXT(q, false);
        advance(q);
        t = rayQueryGetIntersectionTEXT(q, true) - before;"
    );
    let module = compute("EXT_ray_query", &text).optimized().module();
    assert_eq!(module.needs(), "RayQueryKHR SPV_KHR_ray_query");
    let query = module.only(Op::RayQueryInitializeKHR)[0];
    let getters = module.all(Op::RayQueryGetIntersectionTKHR);
    let arguments = Vec::from_iter(getters.iter().map(|it| (it[2], module.value(it[3]))));
    assert_eq!(arguments, [(query, 0), (query, 1)]);
    assert_eq!(module.only(Op::RayQueryProceedKHR)[2], query);
    assert!(module.all(Op::Load).iter().all(|load| load[2] != query));
    compute("EXT_ray_query", "@ rayQueryEXT a, b; a = b;").fails("cannot");
}

#[test]
fn no_later_argument_makes_a_copy_of_a_ray_query() {
    for direction in ["in", "inout"] {
        let text = format!(
            "layout(binding = 0) buffer B {{ int n; }}; rayQueryEXT q;
            int next() {{ if (rayQueryProceedEXT(q)) return n++; return 0; }}
            void stop({direction} rayQueryEXT query, int i) {{
                n = i; rayQueryTerminateEXT(query);
            }}
            @ stop(q, next());"
        );
        let module = compute("EXT_ray_query", &text).optimized().module();
        let query = module.only(Op::RayQueryProceedKHR)[2];
        assert!(module.all(Op::Load).iter().all(|load| load[2] != query), "{direction}");
    }
}

#[test]
fn a_flag_asks_for_its_capability_only_beside_rays() {
    let extensions = "EXT_ray_query EXT_ray_flags_primitive_culling";
    let text = "layout(binding = 0) buffer B { uint flags; }; @ flags = gl_RayFlagsSkipAABBEXT;";
    assert_eq!(compute(extensions, text).module().needs(), "");
    let module = shader(Miss, &format!("EXT_ray_tracing {extensions}"), text).module();
    assert_eq!(module.needs(), "RayTracingKHR RayTraversalPrimitiveCullingKHR SPV_KHR_ray_tracing");
}
