//! The decorations on the textures and samplers of `GL_QCOM_image_processing` and its sequel.

use spirv::Decoration::{self, BlockMatchSamplerQCOM, BlockMatchTextureQCOM, WeightTextureQCOM};

use super::Emitter;
use super::image::Handle;
use super::module::Id;
use crate::tree::Builtin;

impl Emitter<'_> {
    /// Marks `image`, if `function` uses its argument at `position` as weights or as blocks.
    pub(super) fn decorate_processed(&mut self, image: Handle, function: Builtin, position: usize) {
        use Builtin::*;
        match function {
            TextureWeightedQCOM if position > 0 => {
                self.decorate_once(image.texture_pointer, WeightTextureQCOM);
            }
            TextureBlockMatchSADQCOM
            | TextureBlockMatchSSDQCOM
            | TextureBlockMatchGatherSADQCOM
            | TextureBlockMatchGatherSSDQCOM => {
                self.decorate_once(image.texture_pointer, BlockMatchTextureQCOM);
            }
            TextureBlockMatchWindowSADQCOM | TextureBlockMatchWindowSSDQCOM => {
                self.decorate_once(image.texture_pointer, BlockMatchTextureQCOM);
                self.decorate_once(image.sampler_pointer, BlockMatchSamplerQCOM);
            }
            TextureWeightedQCOM | TextureBoxFilterQCOM => {}
            _ => return,
        }
        self.require_spirv_1_4(self.span, "image processing");
    }

    fn decorate_once(&mut self, pointer: Id, decoration: Decoration) {
        if self.tables.processed_images.insert((pointer, decoration)) {
            self.module.decorate(pointer, decoration, &[]);
        }
    }
}
