//! The inputs of a draw call, by their names in the source, for any driver.

use std::collections::BTreeMap;

use chamfer::interface::{Block, ProvokingVertex, Reflection, Resource, SampleType};
use chamfer::tree::{Dimension, Image, ImageKind, LayoutKey, Scalar, Type};
use fastrand::Rng;

/// The positions of a triangle that covers the target.
pub(crate) const COVERING: [[f32; 4]; 3] =
    [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];

/// What a program draws from. Matrices go by columns, and the elements of an array follow each
/// other.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// How many vertices there are, three for each triangle.
    pub vertices: u32,
    /// The components of each attribute, vertex after vertex.
    pub attributes: BTreeMap<String, Vec<f64>>,
    /// The components of each loose uniform that is not opaque. One that is left out is zero.
    pub uniforms: BTreeMap<String, Vec<f64>>,
    /// The bytes of each instance of each block.
    pub blocks: BTreeMap<String, Vec<Vec<u8>>>,
    /// Each element of each texture and image.
    pub textures: BTreeMap<String, Vec<Texture>>,
    /// The specialisation constants that are set, by their numbers.
    pub constants: BTreeMap<u32, f64>,
}

/// The attributes of a scene, interleaved in one buffer.
#[derive(Default)]
pub(crate) struct Vertices {
    /// Each column of a matrix is one.
    pub attributes: Vec<Attribute>,
    pub stride: u32,
    pub bytes: Vec<u8>,
}

pub(crate) struct Attribute {
    pub location: u32,
    pub offset: u32,
    pub scalar: Scalar,
    pub components: usize,
}

/// A texture that repeats. A depth is the red of a texel, and a lookup passes if its reference is
/// no greater.
#[derive(Clone, Debug)]
pub struct Texture {
    /// Its width, its height, and its depth or layers. A cube has six layers.
    pub size: [u32; 3],
    /// The texels of each level.
    pub levels: Vec<Vec<[f32; 4]>>,
    /// Whether lookups blend texels and levels.
    pub is_filtered: bool,
}

impl Texture {
    /// The texels of `level` as a texture for `image` stores them: four words each, or a depth of
    /// 16 bits.
    pub(crate) fn bytes(&self, image: Image, level: usize) -> Vec<u8> {
        let texels = &self.levels[level];
        match image.shadow {
            true => texels.iter().flat_map(|texel| depth_bits(texel[0]).to_ne_bytes()).collect(),
            false => {
                texels.as_flattened().iter().flat_map(|&it| word(image.texel, it.into())).collect()
            }
        }
    }

    /// The same for `resource`, which may hold depths without a shadow type, or have one channel.
    pub(crate) fn bytes_for(&self, resource: &Resource, level: usize) -> Vec<u8> {
        let bytes = self.bytes(stored_image(resource).expect("it has texels"), level);
        match channels(resource) {
            1 => bytes.chunks(16).flat_map(|texel| &texel[..4]).copied().collect(),
            _ => bytes,
        }
    }

    /// The size of `level`.
    pub(crate) fn level_size(&self, image: Image, level: usize) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|side| (side >> level).max(1));
        [width, height, if image.dimension == Dimension::D3 { depth } else { self.size[2] }]
    }
}

/// The type of a texture or an image, as a shadow type if it holds depths.
pub(crate) fn stored_image(resource: &Resource) -> Option<Image> {
    let shadow = resource.sample_type == Some(SampleType::Depth);
    resource.ty.image().map(|image| Image { shadow, ..image })
}

/// The channels of a texture or an image, each of 32 bits.
pub(crate) fn channels(resource: &Resource) -> usize {
    let is_single =
        matches!(resource.format, Some(LayoutKey::R32f | LayoutKey::R32i | LayoutKey::R32ui));
    if is_single { 1 } else { 4 }
}

pub(crate) fn depth_bits(depth: f32) -> u16 {
    (depth * 65535.0) as u16
}

pub(crate) fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

/// `value` as a `scalar` of 32 bits.
pub(crate) fn word(scalar: Scalar, value: f64) -> [u8; 4] {
    if scalar == Scalar::Float {
        (value as f32).to_ne_bytes()
    } else {
        (value as i64 as u32).to_ne_bytes()
    }
}

impl Scene {
    /// One triangle that covers the target, in the attribute `position`.
    pub fn covering() -> Self {
        let positions = COVERING.as_flattened().iter().map(|&it| it.into()).collect();
        Self { vertices: 3, attributes: [("position".into(), positions)].into(), ..Self::default() }
    }

    /// Pseudo-random values for all that `reflection` lists.
    ///
    /// Matrices stay near the identity and the fourth components near one, which keeps most
    /// geometry in view.
    pub fn random(reflection: &Reflection, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut scene = Self { vertices: 48, ..Self::default() };
        for it in &reflection.attributes {
            scene
                .attributes
                .insert(it.name.clone(), values(rng, it.ty, it.array_size * scene.vertices, -1.0));
        }
        for it in &reflection.uniforms {
            if let Some(image) = it.ty.image() {
                scene.textures.insert(
                    it.name.clone(),
                    (0..it.array_size).map(|_| texture(rng, image)).collect(),
                );
            } else if !it.ty.is_opaque() {
                scene.uniforms.insert(it.name.clone(), values(rng, it.ty, it.array_size, 0.05));
            }
        }
        for it in &reflection.uniform_blocks {
            scene
                .blocks
                .insert(it.name.clone(), (0..it.array_size).map(|_| block(rng, it)).collect());
        }
        scene
    }

    /// Adds pseudo-random texels for each texture and image that `reflection` lists.
    pub(crate) fn add_textures(&mut self, reflection: &Reflection) {
        let rng = &mut Rng::with_seed(0);
        for it in reflection.samplers.iter().chain(&reflection.images) {
            if let Some(image) = stored_image(it) {
                let elements = (0..it.array_size).map(|_| texture(rng, image));
                self.textures.insert(it.name.clone(), elements.collect());
            }
        }
    }

    /// The bytes of the block that holds the loose uniforms, if the target has one.
    pub(crate) fn default_block(&self, reflection: &Reflection) -> Option<Vec<u8>> {
        let mut bytes = reflection.default_block_bytes();
        for leaf in &reflection.uniforms {
            if let Some(values) = self.uniforms.get(&leaf.name) {
                leaf.write(values, &mut bytes);
            }
        }
        reflection.default_block.is_some().then_some(bytes)
    }

    /// The attributes that `reflection` lists.
    pub(crate) fn interleaved(&self, reflection: &Reflection) -> Vertices {
        let mut attributes = Vec::new();
        let mut bytes = Vec::new();
        for vertex in 0..self.vertices as usize {
            for it in &reflection.attributes {
                let scalar = it.ty.scalar().unwrap();
                let components = it.ty.rows() as usize;
                let columns = (it.ty.columns() * it.array_size) as usize;
                let all = self.attributes[&it.name].chunks(components);
                let own = all.skip(vertex * columns).take(columns);
                for (location, column) in (it.location.expect("it has a location")..).zip(own) {
                    if vertex == 0 {
                        let offset = bytes.len() as u32;
                        attributes.push(Attribute { location, offset, scalar, components });
                    }
                    bytes.extend(column.iter().flat_map(|&value| word(scalar, value)));
                }
            }
        }
        Vertices { attributes, stride: bytes.len() as u32 / self.vertices, bytes }
    }

    /// Whether the vertex shader turns the picture upside down.
    pub(crate) fn is_flipped(&self) -> bool {
        self.uniforms.get("cf_positionFlip").is_some_and(|flip| flip[1] == 1.0)
    }

    /// The order of the vertices where flat varyings come from the first vertex of a triangle.
    /// OpenGL alone takes them from the last.
    pub(crate) fn indices(&self, reflection: &Reflection) -> impl Iterator<Item = u32> + use<> {
        let turns = reflection.host.provoking_vertex == Some(ProvokingVertex::Last);
        (0..self.vertices).map(move |at| if turns { at / 3 * 3 + (at + 2) % 3 } else { at })
    }

    /// Itself with the attributes and loose uniforms that are not whole multiplied by `factor`, or
    /// in turn divided.
    pub(crate) fn nudged(&self, factor: f64) -> Self {
        let mut scene = self.clone();
        let values = scene.attributes.values_mut().chain(scene.uniforms.values_mut()).flatten();
        let factors = [factor, factor.recip(), 1.0].into_iter().cycle();
        values
            .filter(|value| value.fract() != 0.0)
            .zip(factors)
            .for_each(|(value, factor)| *value *= factor);
        scene
    }
}

fn values(rng: &mut Rng, ty: Type, count: u32, lowest: f64) -> Vec<f64> {
    let mut between = |low: f64, high: f64| f64::from((low + (high - low) * rng.f64()) as f32);
    let value = |at: u32| match (ty.scalar(), at / ty.rows() % ty.columns(), at % ty.rows()) {
        (_, column, row) if ty.is_matrix() => f64::from(column == row) + between(-0.15, 0.15),
        (Some(Scalar::Float), _, 3) => between(0.7, 1.0),
        (Some(Scalar::Float), ..) => between(lowest, 1.0),
        (Some(Scalar::Bool), ..) => between(0.0, 1.0).round(),
        _ => between(0.0, 3.0).round(),
    };
    (0..count * ty.components()).map(value).collect()
}

fn block(rng: &mut Rng, block: &Block) -> Vec<u8> {
    let mut bytes = vec![0; block.size as usize];
    block
        .members
        .iter()
        .for_each(|it| it.write(&values(rng, it.ty, it.array_size, 0.05), &mut bytes));
    bytes
}

fn texture(rng: &mut Rng, image: Image) -> Texture {
    let layers = match image.dimension {
        Dimension::Cube => 6 * (1 + u32::from(image.arrayed)),
        Dimension::D3 => 4,
        _ => 1 + 3 * u32::from(image.arrayed),
    };
    let height = if image.dimension == Dimension::D1 { 1 } else { 4 };
    let mut texture = Texture {
        size: [4, height, layers],
        levels: Vec::new(),
        is_filtered: image.texel.is_float(),
    };
    // WebGPU compares only with the first level outside uniform control flow, and has no other for
    // one dimension.
    let is_flat = image.shadow
        || image.kind == ImageKind::Storage
        || matches!(image.dimension, Dimension::D1 | Dimension::Rect);
    for level in 0..if is_flat { 1 } else { 3 } {
        let mut component = || if image.texel.is_float() { rng.f32() } else { rng.u8(..4).into() };
        let texels = 0..texture.level_size(image, level).iter().product();
        texture.levels.push(texels.map(|_: u32| std::array::from_fn(|_| component())).collect());
    }
    texture
}
