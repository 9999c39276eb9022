//! The decorations on the textures and samplers of `GL_QCOM_image_processing` and its sequel.

use spirv::Decoration::{self, BlockMatchSamplerQCOM, BlockMatchTextureQCOM, WeightTextureQCOM};

use super::Emitter;
use crate::tree::{Builtin, NodeId, Op};

impl Emitter<'_> {
    /// Marks the uniforms that the call `node` of `function` uses as weights or as blocks.
    pub(super) fn decorate_processed_images(&mut self, node: NodeId, function: Builtin) {
        use Builtin::*;
        let (positions, of_texture, of_sampler): (&[usize], _, _) = match function {
            TextureWeightedQCOM => (&[2], WeightTextureQCOM, None),
            TextureBlockMatchSADQCOM
            | TextureBlockMatchSSDQCOM
            | TextureBlockMatchGatherSADQCOM
            | TextureBlockMatchGatherSSDQCOM => (&[0, 2], BlockMatchTextureQCOM, None),
            TextureBlockMatchWindowSADQCOM | TextureBlockMatchWindowSSDQCOM => {
                (&[0, 2], BlockMatchTextureQCOM, Some(BlockMatchSamplerQCOM))
            }
            _ => return,
        };
        let shader = self.shader;
        for &position in positions {
            let argument = shader.children(node)[position];
            let (texture, sampler) = match (shader.op(argument), shader.children(argument)) {
                (Op::Construct, &[texture, sampler]) => (texture, sampler),
                _ => (argument, argument),
            };
            self.decorate_uniform(texture, of_texture);
            if let Some(decoration) = of_sampler {
                self.decorate_uniform(sampler, decoration);
            }
        }
    }

    fn decorate_uniform(&mut self, node: NodeId, decoration: Decoration) {
        let shader = self.shader;
        let uniform = shader.root_variable(node).filter(|&id| shader[id].storage.is_interface());
        let Some(pointer) = uniform.and_then(|id| self.tables.definitions[id.index()].pointer())
        else {
            self.reject(shader.span(node), "this function needs the uniform itself here");
            return;
        };
        if !self.tables.processed_images.contains(&(pointer, decoration)) {
            self.tables.processed_images.push((pointer, decoration));
            self.module.decorate(pointer, decoration, &[]);
        }
    }
}
