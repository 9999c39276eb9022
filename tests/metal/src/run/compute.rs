//! Runs a kernel over a grid.

use super::process::Invocation;
use super::{Function, Resources, SIMD_WIDTH, Words, scalar};
use crate::Result;
use crate::syntax::Stage;

impl Function {
    /// Runs `groups` threadgroups of `size` threads.
    pub fn dispatch(
        &self,
        groups: [u32; 3],
        size: [u32; 3],
        resources: &mut Resources,
    ) -> Result<()> {
        self.require_stage(Stage::Kernel)?;
        self.run_grid(groups, size, resources).map(drop)
    }

    pub(super) fn run_grid(
        &self,
        groups: [u32; 3],
        size: [u32; 3],
        resources: &mut Resources,
    ) -> Result<Vec<Invocation>> {
        let threadgroup = |group| {
            let threads = (0..).zip(positions(size)).map(|(index, position)| {
                let thread = Thread { groups, size, group, position, index };
                let values = self.arguments(|port| thread.built_in(&port.slot))?;
                Ok(Invocation { is_helper: false, values })
            });
            threads.collect()
        };
        let all: Result<Vec<_>> = positions(groups).map(threadgroup).collect();
        self.run(&all?, resources)
    }
}

fn positions([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..width * height * depth)
        .map(move |at| [at % width, at / width % height, at / width / height])
}

struct Thread {
    groups: [u32; 3],
    size: [u32; 3],
    group: [u32; 3],
    position: [u32; 3],
    index: u32,
}

impl Thread {
    fn built_in(&self, name: &str) -> Option<Words> {
        let Thread { groups, size, group, position, index } = *self;
        let vector = |on_axis: &dyn Fn(usize) -> u32| [on_axis(0), on_axis(1), on_axis(2), 0];
        let threads: u32 = size.iter().product();
        Some(match name.strip_prefix("dispatch_").unwrap_or(name) {
            "thread_position_in_grid" => vector(&|axis| group[axis] * size[axis] + position[axis]),
            "thread_position_in_threadgroup" => vector(&|axis| position[axis]),
            "threadgroup_position_in_grid" => vector(&|axis| group[axis]),
            "threadgroups_per_grid" => vector(&|axis| groups[axis]),
            "threads_per_threadgroup" => vector(&|axis| size[axis]),
            "threads_per_grid" | "grid_size" => vector(&|axis| groups[axis] * size[axis]),
            "grid_origin" | "amplification_id" => [0; 4],
            "thread_index_in_threadgroup" => scalar(index),
            "thread_execution_width" | "threads_per_simdgroup" => scalar(SIMD_WIDTH),
            "thread_index_in_simdgroup" => scalar(index % SIMD_WIDTH),
            "simdgroup_index_in_threadgroup" => scalar(index / SIMD_WIDTH),
            "simdgroups_per_threadgroup" => scalar(threads.div_ceil(SIMD_WIDTH)),
            "thread_index_in_quadgroup" => scalar(index % 4),
            "quadgroup_index_in_threadgroup" => scalar(index / 4),
            "quadgroups_per_threadgroup" => scalar(threads.div_ceil(4)),
            _ => return None,
        })
    }
}
