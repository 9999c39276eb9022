//! One stage's part of a program's reflection.

use super::Reflection;
use crate::dialect::Stage;

impl Reflection {
    /// What `stage` declares of a linked program. It lists the same things as if the stage were
    /// alone, at the places that they have in the program.
    #[must_use]
    pub fn of_stage(&self, stage: Stage) -> Self {
        let mut own = self.clone();
        own.entry_points.retain(|&it, _| it == stage);
        for ports in [&mut own.attributes, &mut own.varyings, &mut own.outputs] {
            ports.retain(|port| port.stage == stage);
        }
        own.uniforms.retain(|uniform| uniform.stages.contains(stage));
        if own.uniforms.iter().all(|uniform| uniform.offset.is_none()) {
            own.default_block = None;
        }
        for blocks in [
            &mut own.uniform_blocks,
            &mut own.storage_blocks,
            &mut own.push_constants,
            &mut own.shader_records,
        ] {
            blocks.retain(|block| block.stages.contains(stage));
        }
        for resources in own.resource_lists() {
            resources.retain(|resource| resource.stages.contains(stage));
        }
        own.subroutine_uniforms.retain(|uniform| uniform.stage == stage);
        own.metal_slots.retain(|slot| slot.stage == stage);
        own.hlsl_registers.retain(|register| register.stage == stage);
        own.sdl_gpu.retain(|shader| shader.stage == stage);
        if let Some(shader) = own.sdl_gpu.first() {
            own.default_block.clone_from(&shader.default_block);
        }
        own.host.render_area &= stage == Stage::Fragment;
        own.host.broadcast_color &= stage == Stage::Fragment;
        own
    }
}
