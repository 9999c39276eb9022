//! Generated programs with resources. The system's lavapipe may get some of their lookups wrong.

use chamfer_gpu::{disagreements_with_resources, vulkan};

#[test]
fn all_back_ends_agree() {
    // Safety: every test here selects it before it loads a driver.
    unsafe { vulkan::select_modern_driver() };
    for seed in 0..18 {
        if let Some(found) = disagreements_with_resources(seed, chamfer::Target::ALL).pop() {
            panic!("seed {seed}: {found}");
        }
    }
}
