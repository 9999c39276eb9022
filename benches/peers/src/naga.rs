//! naga's own GLSL front end, its validator, which its writers need, and a writer.

use std::hint::black_box;

use chamfer::dialect::Stage;
use naga::back::{spv, wgsl};
use naga::front::glsl::Frontend;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};

use crate::Peer;
use crate::shaders::Case;

pub fn peer(task: &str) -> Option<Peer> {
    let write: fn(&Module, &ModuleInfo) -> bool = match task {
        "wgsl" => |module, info| {
            black_box(wgsl::write_string(module, info, wgsl::WriterFlags::empty())).is_ok()
        },
        "spirv" => |module, info| {
            black_box(spv::write_vec(module, info, &spv::Options::default(), None)).is_ok()
        },
        _ => return None,
    };
    let mut frontend = Frontend::default();
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let mut compile = move |case: &Case| {
        let stage = match case.stage {
            Stage::Vertex => ShaderStage::Vertex,
            Stage::Fragment => ShaderStage::Fragment,
            Stage::Compute => ShaderStage::Compute,
            _ => return false,
        };
        let Ok(module) = frontend.parse(&stage.into(), &case.text) else { return false };
        validator.validate(&module).is_ok_and(|info| write(&module, &info))
    };
    // naga panics on some valid shaders, which counts as refusing them.
    let guarded = move |case: &Case| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compile(case))).unwrap_or(false)
    };
    Some(Peer { compile: Box::new(guarded), options: crate::unhardened })
}
