//! Tests of the judge itself, on MSL that is written by hand.

mod drawing;
mod faults;
mod kernels;
mod library;

use chamfer_metal::{Function, Resources, Version, Words};

const PRELUDE: &str = "#include <metal_stdlib>\nusing namespace metal;\n";

#[track_caller]
fn compile(text: &str) -> Function {
    Function::compile(&format!("{PRELUDE}{text}"), Version::V3_2).unwrap()
}

/// The words that a kernel leaves in buffer 0, which has one for each thread.
#[track_caller]
fn dispatch(text: &str, groups: u32, size: u32, resources: &mut Resources) -> Vec<u32> {
    resources.buffers.insert(0, vec![0; (4 * groups * size) as usize]);
    compile(text).dispatch([groups, 1, 1], [size, 1, 1], resources).unwrap();
    resources.buffers[&0].as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

fn floats(values: [f32; 4]) -> Words {
    values.map(f32::to_bits)
}
