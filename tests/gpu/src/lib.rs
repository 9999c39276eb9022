//! Harnesses that run chamfer's output on real drivers and compilers. A missing one is a panic,
//! as is any error of a driver.
//!
//! The tests are in `tests/drawn` and `tests/modern`, and `tests/run` in the repository runs them.

mod agreement;
mod comparison;
pub mod hlsl;
pub mod metal;
pub mod opengl;
mod resource_agreement;
mod scene;
pub mod tint;
pub mod vulkan;
pub mod webgpu;

pub use agreement::{Disagreement, disagreements, disagreements_with_resources};
pub use comparison::{Orientation, Reference};
pub use scene::{Scene, Texture};

/// The colours of one render target, row by row from the bottom.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Pixels in a row.
    pub width: usize,
    /// Red, green, blue and alpha.
    pub pixels: Vec<[f32; 4]>,
}

impl Image {
    /// What a target holds where nothing was drawn.
    pub const BACKGROUND: [f32; 4] = [-7.0; 4];

    /// The pixel `x` from the left and `y` from the bottom.
    pub fn at(&self, x: usize, y: usize) -> [f32; 4] {
        self.pixels[y * self.width + x]
    }

    /// The colour that all pixels have.
    #[track_caller]
    pub fn color(&self) -> [f32; 4] {
        assert!(
            self.pixels.iter().all(|pixel| *pixel == self.pixels[0]),
            "the pixels differ: {:?}",
            self.pixels
        );
        self.pixels[0]
    }
}
