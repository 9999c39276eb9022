//! Binds a [`Scene`] where the reflection says, all in set 0.

use std::collections::BTreeMap;

use ash::vk;
use chamfer::interface::{self, SampleType};
use chamfer::tree::ImageKind;

use super::resources::Bound;
use super::textures::upload;
use super::{Program, Resource};
use crate::Scene;
use crate::scene::{word, words_of};

impl Program {
    /// Binds the uniforms, blocks, textures and images of `scene`, and sets its constants.
    #[must_use]
    pub fn scene(mut self, scene: &Scene) -> Self {
        let reflection = self.reflection.clone();
        if let Some((block, bytes)) =
            reflection.default_block.as_ref().zip(scene.default_block(&reflection))
        {
            self.put(Some(block.binding), vec![Bound::new(&Resource::Uniforms(&words_of(&bytes)))]);
        }
        for (blocks, is_uniform) in
            [(&reflection.uniform_blocks, true), (&reflection.storage_blocks, false)]
        {
            for block in blocks {
                let elements = scene.blocks[&block.name].iter().map(|bytes| {
                    let words = &words_of(bytes);
                    Bound::new(&if is_uniform {
                        Resource::Uniforms(words)
                    } else {
                        Resource::Storage(words)
                    })
                });
                self.put(block.binding, elements.collect());
            }
        }
        for resource in reflection.samplers.iter().chain(&reflection.images) {
            self.put_opaque(resource, scene);
        }
        for constant in &reflection.specialization_constants {
            if let Some(&value) = scene.constants.get(&constant.id) {
                let bits = u32::from_ne_bytes(word(constant.ty.scalar().unwrap(), value));
                self = self.specialize(constant.id, bits);
            }
        }
        self
    }

    /// The words of each storage block and image of the scene.
    pub fn memory(&self) -> BTreeMap<String, Vec<u32>> {
        let blocks = self.reflection.storage_blocks.iter().map(|it| (&it.name, it.binding));
        let images = self.reflection.images.iter().map(|it| (&it.name, it.binding));
        let words = |binding: Option<u32>| self.words(binding.unwrap() as usize);
        blocks.chain(images).map(|(name, binding)| (name.clone(), words(binding))).collect()
    }

    fn put(&mut self, binding: Option<u32>, elements: Vec<Bound>) {
        self.put_from(binding, 0, elements);
    }

    fn put_from(&mut self, binding: Option<u32>, first_element: u32, elements: Vec<Bound>) {
        let binding = binding.expect("it has a binding") as usize;
        self.bindings.resize_with(self.bindings.len().max(binding + 1), Vec::new);
        self.bindings[binding].truncate(first_element as usize);
        self.bindings[binding].extend(elements);
    }

    fn put_opaque(&mut self, resource: &interface::Resource, scene: &Scene) {
        use vk::DescriptorType as Kind;
        let compares = resource.sample_type == Some(SampleType::Depth);
        let lone_sampler = |is_filtered| Bound::sampler(is_filtered, compares);
        let Some(shape) = resource.ty.image() else {
            return self.put(resource.binding, vec![lone_sampler(true)]);
        };
        let kind = match shape.kind {
            ImageKind::Storage => Kind::STORAGE_IMAGE,
            ImageKind::Combined if resource.sampler.is_none() => Kind::COMBINED_IMAGE_SAMPLER,
            _ => Kind::SAMPLED_IMAGE,
        };
        let textures = &scene.textures[&resource.name];
        let is_for_hlsl = self.hlsl.is_some();
        let elements = textures.iter().map(|it| upload(resource, it, kind, is_for_hlsl));
        if resource.element_bindings.is_empty() {
            self.put_from(resource.binding, resource.first_element, elements.collect());
        } else {
            for (&binding, element) in resource.element_bindings.iter().zip(elements) {
                self.put(Some(binding), vec![element]);
            }
        }
        if let Some(first) = resource.sampler {
            for (binding, texture) in (first.binding..).zip(textures) {
                self.put(Some(binding), vec![lone_sampler(texture.is_filtered)]);
            }
        }
    }
}
