//! The numbers of the stages. They are part of the ABI, so a new stage gets a new number.

use chamfer::Stage;

/// A stage of the pipeline.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ChamferStage {
    Vertex = 0,
    TessControl = 1,
    TessEvaluation = 2,
    Geometry = 3,
    Fragment = 4,
    Compute = 5,
    Task = 6,
    Mesh = 7,
    RayGen = 8,
    AnyHit = 9,
    ClosestHit = 10,
    Miss = 11,
    Intersection = 12,
    Callable = 13,
}

pub(crate) const STAGES: &[(ChamferStage, Stage)] = &[
    (ChamferStage::Vertex, Stage::Vertex),
    (ChamferStage::TessControl, Stage::TessControl),
    (ChamferStage::TessEvaluation, Stage::TessEvaluation),
    (ChamferStage::Geometry, Stage::Geometry),
    (ChamferStage::Fragment, Stage::Fragment),
    (ChamferStage::Compute, Stage::Compute),
    (ChamferStage::Task, Stage::Task),
    (ChamferStage::Mesh, Stage::Mesh),
    (ChamferStage::RayGen, Stage::RayGen),
    (ChamferStage::AnyHit, Stage::AnyHit),
    (ChamferStage::ClosestHit, Stage::ClosestHit),
    (ChamferStage::Miss, Stage::Miss),
    (ChamferStage::Intersection, Stage::Intersection),
    (ChamferStage::Callable, Stage::Callable),
];

/// The stage that C calls `number`. C may pass any number, so no function accepts the enum itself.
pub(crate) fn stage_of(number: u32) -> Option<Stage> {
    STAGES.iter().find(|&&(in_c, _)| in_c as u32 == number).map(|&(_, stage)| stage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stage_has_a_number() {
        for stage in Stage::ALL.iter() {
            assert!(STAGES.iter().any(|(_, known)| known == stage), "{stage}");
        }
    }
}
