//! Shader stages, sets of them, and the pipelines that they form.

use std::fmt;

use super::{Availability, Feature, named_enum};

named_enum! {
    /// A shader stage.
    ///
    /// The order of the variants is only for sorted collections. [`Pipeline::stages`] gives the
    /// order in which data flows.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[non_exhaustive]
    pub enum Stage {
        Vertex => "vertex",
        TessControl => "tess-control",
        TessEvaluation => "tess-eval",
        Geometry => "geometry",
        Fragment => "fragment",
        Compute => "compute",
        Task => "task",
        Mesh => "mesh",
        RayGen => "ray-gen",
        AnyHit => "any-hit",
        ClosestHit => "closest-hit",
        Miss => "miss",
        Intersection => "intersection",
        Callable => "callable",
    }
}

/// The pattern that matches the six stages of ray tracing.
macro_rules! ray_stages {
    () => {
        $crate::dialect::Stage::RayGen
            | $crate::dialect::Stage::AnyHit
            | $crate::dialect::Stage::ClosestHit
            | $crate::dialect::Stage::Miss
            | $crate::dialect::Stage::Intersection
            | $crate::dialect::Stage::Callable
    };
}
pub(crate) use ray_stages;

impl Stage {
    /// The suffixes of its files, the usual one first.
    pub const fn suffixes(self) -> &'static [&'static str] {
        match self {
            Self::Vertex => &["vert", "vs", "vsh"],
            Self::TessControl => &["tesc"],
            Self::TessEvaluation => &["tese"],
            Self::Geometry => &["geom", "gsh"],
            Self::Fragment => &["frag", "fs", "fsh"],
            Self::Compute => &["comp", "csh"],
            Self::Task => &["task"],
            Self::Mesh => &["mesh"],
            Self::RayGen => &["rgen"],
            Self::AnyHit => &["rahit"],
            Self::ClosestHit => &["rchit"],
            Self::Miss => &["rmiss"],
            Self::Intersection => &["rint"],
            Self::Callable => &["rcall"],
        }
    }

    /// The stage of a file that ends in `.suffix`, such as `vert`.
    pub fn from_suffix(suffix: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| stage.suffixes().contains(&suffix))
    }

    /// The versions that have this stage.
    pub const fn availability(self) -> &'static Availability {
        match self {
            Self::Vertex | Self::Fragment => &Availability::ALWAYS,
            Self::TessControl | Self::TessEvaluation => Feature::Tessellation.availability(),
            Self::Geometry => Feature::Geometry.availability(),
            Self::Compute => Feature::Compute.availability(),
            Self::Task | Self::Mesh => Feature::Meshes.availability(),
            ray_stages!() => Feature::RayTracing.availability(),
        }
    }

    /// The kind of pipeline that it belongs to.
    pub const fn pipeline(self) -> Pipeline {
        match self {
            Self::Vertex
            | Self::TessControl
            | Self::TessEvaluation
            | Self::Geometry
            | Self::Task
            | Self::Mesh
            | Self::Fragment => Pipeline::Raster,
            Self::Compute => Pipeline::Compute,
            ray_stages!() => Pipeline::RayTracing,
        }
    }

    /// Whether it outputs vertices, before they are rasterised.
    pub const fn is_pre_rasterization(self) -> bool {
        match self {
            Self::Vertex | Self::TessControl | Self::TessEvaluation | Self::Geometry => true,
            Self::Mesh => true,
            Self::Fragment | Self::Compute | Self::Task | ray_stages!() => false,
        }
    }

    /// Whether it runs in work groups, which have `shared` memory.
    pub const fn has_work_groups(self) -> bool {
        match self {
            Self::Compute | Self::Task | Self::Mesh => true,
            Self::Vertex | Self::TessControl | Self::TessEvaluation | Self::Geometry => false,
            Self::Fragment | ray_stages!() => false,
        }
    }

    /// A key that sorts the stages of a program into the order in which data flows.
    pub fn flow_order(self) -> (Pipeline, usize) {
        let pipeline = self.pipeline();
        let earlier = pipeline.stages().iter().take_while(|&&stage| stage != self);
        (pipeline, earlier.count())
    }
}

impl Stage {
    /// What a message calls a shader of this stage: "an any-hit shader".
    pub(crate) fn a_shader(self) -> String {
        let article = if matches!(self, Self::AnyHit | Self::Intersection) { "an" } else { "a" };
        format!("{article} {self} shader")
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// A kind of pipeline. All stages of a program belong to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Pipeline {
    /// Vertices or meshes go in, and fragments come out.
    Raster,
    /// One compute shader.
    Compute,
    /// Rays call shaders through a table, so each shader is translated alone.
    RayTracing,
}

impl Pipeline {
    /// Its stages, in the order in which data flows.
    pub const fn stages(self) -> &'static [Stage] {
        use Stage::*;
        match self {
            Self::Raster => &[Vertex, TessControl, TessEvaluation, Geometry, Task, Mesh, Fragment],
            Self::RayTracing => &[RayGen, Intersection, AnyHit, ClosestHit, Miss, Callable],
            Self::Compute => &[Compute],
        }
    }
}

/// A set of stages.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct StageSet(u16);

const _: () = assert!(Stage::COUNT <= u16::BITS as usize);

impl StageSet {
    /// No stage.
    pub const NONE: Self = Self(0);
    /// Every stage.
    pub const ALL: Self = Self::of(&Stage::ALL);

    /// The set of `stages`.
    pub const fn of(mut stages: &[Stage]) -> Self {
        let mut set = Self::NONE;
        while let [first, rest @ ..] = stages {
            set.insert(*first);
            stages = rest;
        }
        set
    }

    /// Whether `stage` is in the set.
    #[inline]
    pub const fn contains(self, stage: Stage) -> bool {
        self.0 & (1 << stage as u16) != 0
    }

    /// Adds `stage`.
    pub const fn insert(&mut self, stage: Stage) {
        self.0 |= 1 << stage as u16;
    }

    /// The members, in the order of [`Stage::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.into_iter().filter(move |&stage| self.contains(stage))
    }
}

impl From<Stage> for StageSet {
    fn from(stage: Stage) -> Self {
        Self::of(&[stage])
    }
}

impl fmt::Debug for StageSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stage_has_a_place_in_its_pipeline() {
        for stage in Stage::ALL {
            assert!(stage.pipeline().stages().contains(&stage), "{stage}");
        }
    }
}
