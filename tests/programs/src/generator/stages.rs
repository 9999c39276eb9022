//! The frame of a Vulkan shader in each stage: where its colour goes, and its barriers.

use chamfer::Stage;

use super::Generator;
use super::memory::OWN;
use super::types::{Scalar, Type};

/// Ways to wait for the others before and after `#`, which reads what they have written.
const EXCHANGES: &[&str] = &[
    "barrier();\n#\nbarrier();",
    "memoryBarrierShared();\nbarrier();\n#\ngroupMemoryBarrier();\nbarrier();",
    "if (pixel.x > 0.0) memoryBarrier();\nbarrier();\n#\nwait();",
    "for (int round = 0; round <= ($ & 1); round++) {\nbarrier();\n#\nbarrier();\n}",
    "if ($ != 1) {\nwait();\n#\nwait();\n}",
];

/// Integers that are the same for all invocations, each for another reason.
const UNIFORM_VALUES: &[&str] =
    &["n.x", "count", "s0", "unwritten", "copied", "published", "group()", "int(gl_WorkGroupID.x)"];

impl Generator {
    /// The declaration of `color`, and what else the stage needs.
    pub(super) fn stage_declarations(&self) -> &'static str {
        match self.stage {
            Stage::Vertex => {
                "layout(location = 0) in vec4 position; layout(location = 0) flat out vec4 color;"
            }
            Stage::Fragment => "layout(location = 0) out vec4 color;",
            _ => {
                "layout(local_size_x = 2, local_size_y = 2) in;
                vec4 color; int unwritten = 2, copied; shared int published;
                int group() { return int(gl_WorkGroupID.y) + 1; }
                void wait() { barrier(); }"
            }
        }
    }

    /// The body of `main`, which calls `run`.
    pub(super) fn frame(&mut self) -> String {
        let mut lines =
            vec![match self.stage {
            Stage::Vertex => {
                "pixel = vec2(gl_VertexIndex & 1, 1); gl_Position = position; color = vec4(0);"
            }
            Stage::Fragment => "pixel = mod(gl_FragCoord.xy - 0.5, 2.0); color = vec4(0);",
            _ => "pixel = vec2(gl_LocalInvocationID); color = vec4(0);",
        }
        .to_owned()];
        for words in self.memory.views.clone() {
            let word = format!("{words}[{} % {words}.length()]", self.rng.usize(..40));
            lines.push(self.observe(&word, &Type::Vector(Scalar::Uint, 1)));
        }
        match self.stage {
            Stage::Compute => lines.extend(self.phases()),
            Stage::Fragment => {
                lines.extend(self.implicit_lookups().into_iter().chain(["run();".into()]))
            }
            _ => lines.push("run();".into()),
        }
        lines.join("\n")
    }

    fn phases(&mut self) -> Vec<String> {
        let mut start = format!("copied = n.y; if ({OWN} == 0u) published = n.z;");
        for (name, ty) in self.memory.shared.clone() {
            self.fuel = 4;
            start += &format!(" {name}[{OWN}] = {};", self.constant(&ty));
        }
        // The last of each are those in shared memory.
        if let Some(((own, ty), (total, ..))) =
            self.memory.own_atomics.last().zip(self.memory.totals.last())
        {
            start += &format!(" {own} = {0}(1); if ({OWN} == 1u) {total} = {0}(3);", ty.name());
        }
        let mut lines = vec![format!("{start} memoryBarrier(); barrier();")];
        if self.rng.bool() {
            lines.push(self.exchange());
        }
        lines.extend(["run();".into(), self.exchange()]);
        lines.push(format!("results[{OWN}] = color; memoryBarrier(); barrier();"));
        lines.push(format!("see(results[{OWN} ^ 2u]);"));
        for (total, ty, _) in self.memory.totals.clone() {
            lines.push(self.observe(&total, &ty));
        }
        lines.push(format!("barrier(); results[{OWN}] = color;"));
        lines
    }

    fn exchange(&mut self) -> String {
        let (name, ty) = self.pick(&self.memory.shared.clone());
        let reads = self.observe(&format!("{name}[{OWN} ^ 1u]"), &ty);
        self.pick(EXCHANGES).replace('$', self.pick(UNIFORM_VALUES)).replace('#', &reads)
    }
}
