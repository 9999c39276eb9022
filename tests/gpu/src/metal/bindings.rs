//! Fills the argument tables of one stage from a scene.

use std::collections::{BTreeMap, BTreeSet};

use chamfer::Stage;
use chamfer::interface::{Block, MetalTable, Reflection, Resource, Slot};
use chamfer_metal::{Address, Compare, Level, MipFilter, Resources, Sampler};

use super::words;
use crate::scene::{channels, depth_bits, stored_image, word, words_of};
use crate::{Scene, Texture};

const PUSH_CONSTANTS: u32 = 29;
const BUFFER_SIZES: u32 = 30;
/// The indices from here on are for what only an argument buffer or a pointer reaches.
const FIRST_INDIRECT: u32 = 1000;
const COUNTER_BYTES: usize = 256;

pub(super) struct Bindings<'a> {
    reflection: &'a Reflection,
    stage: Stage,
    next_indirect: u32,
    /// The index of the first element of each texture, by its name.
    first_textures: BTreeMap<&'a str, u32>,
    pub resources: Resources,
}

impl<'a> Bindings<'a> {
    pub fn new(reflection: &'a Reflection, stage: Stage, scene: &Scene) -> Self {
        let resources = Resources::default();
        let mut this = Bindings {
            reflection,
            stage,
            next_indirect: FIRST_INDIRECT,
            first_textures: BTreeMap::new(),
            resources,
        };
        if let (Some(block), Some(bytes)) =
            (&reflection.default_block, scene.default_block(reflection))
        {
            this.buffer(Some(Slot { group: block.group, binding: block.binding }), bytes);
        }
        for block in reflection.uniform_blocks.iter().chain(&reflection.storage_blocks) {
            this.block(block, instances(block, scene));
        }
        for counter in &reflection.atomic_counters {
            this.buffer(resource_slot(counter, 0), vec![0; COUNTER_BYTES]);
        }
        for block in reflection.push_constants.iter().filter(|it| it.stages.contains(stage)) {
            this.resources.buffers.insert(PUSH_CONSTANTS, instances(block, scene).remove(0));
        }
        for resource in reflection.samplers.iter().chain(&reflection.images) {
            let textures = scene.textures.get(&resource.name).into_iter().flatten();
            for (element, texture) in textures.enumerate() {
                this.texture(resource, element, texture);
            }
            for element in (0..resource.array_size).filter(|_| resource.ty.image().is_none()) {
                this.sampler(resource_slot(resource, element as usize), true);
            }
        }
        for constant in &reflection.specialization_constants {
            let bytes = |&value| word(constant.ty.scalar().unwrap(), value).into();
            let given = scene.constants.get(&constant.id).map(bytes);
            this.resources.constants.extend(given.map(|bytes| (constant.id, bytes)));
        }
        this.buffer_sizes();
        this
    }

    /// Makes the first push constant point to `bytes`.
    pub fn push_address(&mut self, bytes: Vec<u8>) {
        self.point(PUSH_CONSTANTS, bytes);
    }

    /// The words of each storage block, image and buffer of counters. What the stage does not use
    /// is as `scene` has it.
    pub fn memory(&self, scene: &Scene) -> BTreeMap<String, Vec<u32>> {
        let bound = |slot| self.resources.buffers.get(&self.index(MetalTable::Buffer, slot)?);
        let mut memory = BTreeMap::new();
        for block in &self.reflection.storage_blocks {
            let bytes = bound(block_slot(block, 0)).cloned();
            let bytes = bytes.unwrap_or_else(|| instances(block, scene).concat());
            memory.insert(block.name.clone(), words_of(&bytes));
        }
        for counter in &self.reflection.atomic_counters {
            let bytes = bound(resource_slot(counter, 0)).cloned();
            memory.insert(counter.name.clone(), words_of(&bytes.unwrap_or(vec![0; COUNTER_BYTES])));
        }
        for image in &self.reflection.images {
            let Some(index) = self.first_textures.get(image.name.as_str()) else { continue };
            let texels = self.resources.textures[index][0].texels.iter();
            let words = texels.flat_map(|texel| &texel[..channels(image)]).copied();
            memory.insert(image.name.clone(), words.collect());
        }
        memory
    }

    fn index(&self, table: MetalTable, slot: Option<Slot>) -> Option<u32> {
        let wanted = (self.stage, table, slot?.group, slot?.binding);
        let mut slots = self.reflection.metal_slots.iter();
        slots.find(|it| (it.stage, it.table, it.group, it.binding) == wanted).map(|it| it.index)
    }

    fn indirect_index(&mut self) -> u32 {
        self.next_indirect += 1;
        self.next_indirect
    }

    /// Of blocks that share a binding, the longest fills it.
    fn buffer(&mut self, slot: Option<Slot>, bytes: Vec<u8>) {
        if let Some(index) = self.index(MetalTable::Buffer, slot) {
            let bound = self.resources.buffers.entry(index).or_default();
            if bytes.len() > bound.len() {
                *bound = bytes;
            }
        }
    }

    fn point(&mut self, holder: u32, bytes: Vec<u8>) {
        let index = self.indirect_index();
        self.resources.buffers.insert(index, bytes);
        self.resources.pointers.entry(holder).or_default().push(index);
    }

    fn block(&mut self, block: &Block, instances: Vec<Vec<u8>>) {
        let is_argument_buffer = block.array_size != 1 && block.element_bindings.is_empty();
        let holder = self.index(MetalTable::Buffer, block_slot(block, 0));
        if let Some(holder) = holder.filter(|_| is_argument_buffer) {
            self.resources.buffers.insert(holder, vec![0; instances.len() * size_of::<u64>()]);
            return instances.into_iter().for_each(|bytes| self.point(holder, bytes));
        }
        for (element, bytes) in instances.into_iter().enumerate() {
            self.buffer(block_slot(block, element), bytes);
        }
    }

    /// The size of each buffer that ends in an array without a length, in the order of their slots.
    fn buffer_sizes(&mut self) {
        let is_open = |block: &&Block| {
            let length = |top: Option<[u32; 2]>, own| top.map_or(own, |[length, _]| length);
            let mut members = block.members.iter();
            block.array_size == 1
                && members.any(|it| length(it.top_level_array, it.array_size) == 0)
        };
        let open = self.reflection.storage_blocks.iter().filter(is_open);
        let counters = self.reflection.atomic_counters.iter().map(|it| resource_slot(it, 0));
        let slots = open.map(|block| block_slot(block, 0)).chain(counters);
        let indices: BTreeSet<u32> =
            slots.filter_map(|slot| self.index(MetalTable::Buffer, slot)).collect();
        let sizes = indices.iter().map(|index| self.resources.buffers[index].len() as u32);
        self.resources.buffers.insert(BUFFER_SIZES, sizes.flat_map(u32::to_ne_bytes).collect());
    }

    fn texture(&mut self, resource: &'a Resource, element: usize, texture: &Texture) {
        let slot = resource_slot(resource, element);
        let index = self.index(MetalTable::Texture, slot).unwrap_or_else(|| self.indirect_index());
        self.add_argument(slot, &u64::from(index).to_ne_bytes());
        self.resources.textures.insert(index, levels(resource, texture));
        self.first_textures.entry(&resource.name).or_insert(index);

        let step = if resource.element_bindings.is_empty() { 0 } else { element as u32 };
        let slot = resource.sampler.map(|slot| Slot { binding: slot.binding + step, ..slot });
        self.sampler(slot, texture.is_filtered);
    }

    fn sampler(&mut self, slot: Option<Slot>, is_linear: bool) {
        let mip_filter = if is_linear { MipFilter::Linear } else { MipFilter::Nearest };
        let (address, compare) = (Address::Repeat, Compare::LessEqual);
        let sampler = Sampler { is_linear, mip_filter, address, compare };
        self.add_argument(slot, &sampler.bytes());
        let index = self.index(MetalTable::Sampler, slot);
        self.resources.samplers.extend(index.map(|index| (index, sampler)));
    }

    /// Adds an element, if `slot` is that of an argument buffer.
    fn add_argument(&mut self, slot: Option<Slot>, bytes: &[u8]) {
        if let Some(index) = self.index(MetalTable::Buffer, slot) {
            self.resources.buffers.entry(index).or_default().extend(bytes);
        }
    }
}

fn block_slot(block: &Block, element: usize) -> Option<Slot> {
    let binding = block.element_bindings.get(element).copied().or(block.binding)?;
    Some(Slot { group: block.group?, binding })
}

fn resource_slot(resource: &Resource, element: usize) -> Option<Slot> {
    let binding = resource.element_bindings.get(element).copied().or(resource.binding)?;
    Some(Slot { group: resource.group?, binding })
}

/// A block that the scene leaves out is zero.
fn instances(block: &Block, scene: &Scene) -> Vec<Vec<u8>> {
    let zeros = || vec![vec![0; block.size as usize]; block.array_size as usize];
    scene.blocks.get(&block.name).cloned().unwrap_or_else(zeros)
}

fn levels(resource: &Resource, texture: &Texture) -> Vec<Level> {
    let image = stored_image(resource).expect("it has texels");
    let channels = channels(resource);
    let stored = |&texel: &[f32; 4]| match channels {
        _ if image.shadow => [f32::from(depth_bits(texel[0])) / f32::from(u16::MAX), 0.0, 0.0, 1.0],
        1 => [texel[0], 0.0, 0.0, 1.0],
        _ => texel,
    };
    let level = |(number, texels): (usize, &Vec<[f32; 4]>)| Level {
        size: texture.level_size(image, number),
        channels: channels as u32,
        texels: texels.iter().map(|it| words(image.texel, stored(it).map(f64::from))).collect(),
    };
    texture.levels.iter().enumerate().map(level).collect()
}
