//! Tests that need a recent lavapipe. They are a binary of their own, because a process has one
//! Vulkan driver, and this one brings its own LLVM and C++ library.

mod cooperative_matrices;
mod generated;
mod memory_model;
mod meshes;
mod ray_pipeline;
mod ray_queries;
mod world;

use chamfer::Options;
use chamfer::back::spirv::{self, Environment};
use chamfer_gpu::vulkan;

/// Runs `test` plain and optimised, in the first SPIR-V that has all the stages and in the last.
fn in_each_variant(test: impl Fn(&Options)) {
    // Every test comes here before it touches the driver.
    unsafe { vulkan::select_modern_driver() };
    for environment in [Environment::Vulkan1_1Spirv1_4, Environment::Vulkan1_3] {
        for optimize in [false, true] {
            println!("for {}, with optimize = {optimize}", environment.name());
            let spirv = spirv::Options { environment: Some(environment), ..Default::default() };
            test(&Options { spirv, optimize, ..Options::default() });
        }
    }
}

/// A shader of GLSL 4.60 that requires `extensions`.
fn shader(extensions: &[&str], text: &str) -> String {
    let lines = extensions.iter().map(|name| format!("#extension GL_{name} : require\n"));
    format!("#version 460\n{}{text}", String::from_iter(lines))
}
