//! Runs WGSL on wgpu. Pipelines are built from the reflection alone.

mod bindings;
mod draw;

use std::collections::BTreeMap;
use std::sync::Mutex;

use chamfer::dialect::Stage;
use chamfer::interface::Reflection;
use chamfer::{Options, Source, Target, Translator};

use crate::scene::words_of;
use crate::{Scene, tint};
use bindings::Bound;

/// All share one device, until a shader makes its driver fail.
fn gpu() -> (wgpu::Device, wgpu::Queue) {
    static GPU: Mutex<Option<(wgpu::Device, wgpu::Queue)>> = Mutex::new(None);
    let watched = || {
        let gpu = open();
        gpu.0.set_device_lost_callback(|_, message| {
            std::mem::forget(GPU.lock().unwrap().take());
            panic!("the device is lost: {message}");
        });
        gpu
    };
    GPU.lock().unwrap().get_or_insert_with(watched).clone()
}

/// It has WebGPU's default limits, but for several targets of floats and as many textures as
/// OpenGL's devices have.
fn open() -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let force_fallback_adapter = !crate::uses_hardware();
    let wanted = wgpu::RequestAdapterOptions { force_fallback_adapter, ..Default::default() };
    let adapter =
        pollster::block_on(instance.request_adapter(&wanted)).expect("the driver is installed");
    let descriptor = wgpu::DeviceDescriptor {
        required_features: wgpu::Features::FLOAT32_FILTERABLE
            | wgpu::Features::CLIP_DISTANCES
            | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES,
        required_limits: wgpu::Limits {
            max_color_attachment_bytes_per_sample: 128,
            max_sampled_textures_per_shader_stage: 32,
            max_samplers_per_shader_stage: 32,
            ..Default::default()
        },
        ..Default::default()
    };
    pollster::block_on(adapter.request_device(&descriptor)).expect("the driver has these features")
}

/// The compiled stages of a program.
pub struct Program {
    modules: BTreeMap<Stage, wgpu::ShaderModule>,
    /// The one stage that may have specialisation constants.
    specialized: Option<Stage>,
    has_depth_buffer: bool,
    /// All that the harness knows of them.
    pub reflection: Reflection,
}

impl Program {
    /// Translates `sources` together to WGSL, with the verifier on, and compiles the output. Dawn
    /// must make a pipeline of it too.
    #[track_caller]
    pub fn translate(options: &Options, sources: &[Source<'_>]) -> Self {
        let options = Options { target: Target::Wgsl, verify: true, ..options.clone() };
        let translation = Translator::new(options)
            .unwrap()
            .translate(sources)
            .unwrap_or_else(|it| panic!("{it}"));
        tint::make_pipeline(&translation).unwrap_or_else(|it| panic!("Dawn refuses it: {it}"));
        let modules = translation.outputs.iter().map(|output| {
            let source = wgpu::ShaderSource::Wgsl(output.code.as_str().expect("it is text").into());
            (
                output.stage,
                gpu().0.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            )
        });
        let has_overrides = |stage| translation.text(stage).is_some_and(|it| it.contains("@id("));
        let specialized =
            translation.outputs.iter().map(|it| it.stage).find(|&it| has_overrides(it));
        Self {
            modules: modules.collect(),
            specialized,
            has_depth_buffer: true,
            reflection: translation.reflection,
        }
    }

    /// Runs `build` with the options that give `stage` the constants of `scene`.
    fn with_constants<T>(
        &self,
        scene: &Scene,
        stage: Stage,
        build: impl FnOnce(wgpu::PipelineCompilationOptions<'_>) -> T,
    ) -> T {
        let own = scene.constants.iter().filter(|_| self.specialized == Some(stage));
        let named = Vec::from_iter(own.map(|(id, &value)| (id.to_string(), value)));
        let constants = &Vec::from_iter(named.iter().map(|(id, value)| (&**id, *value)));
        build(wgpu::PipelineCompilationOptions { constants, ..Default::default() })
    }

    /// Runs `groups` work groups. Returns the words of each storage block and image, and of the
    /// buffer of each atomic counter.
    pub fn dispatch(&self, scene: &Scene, groups: u32) -> BTreeMap<String, Vec<u32>> {
        let (device, queue) = &gpu();
        let bound = Bound::new(&self.reflection, scene);
        let pipeline = self.with_constants(scene, Stage::Compute, |compilation_options| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&bound.layout),
                module: &self.modules[&Stage::Compute],
                entry_point: Some(&self.reflection.entry_points[&Stage::Compute]),
                compilation_options,
                cache: None,
            })
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        (0..).zip(&bound.groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(groups, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
        let buffers = bound.storage.into_iter().map(|(name, buffer)| (name, download(&buffer)));
        buffers
            .chain(bound.images.into_iter().map(|(name, image)| (name, texels(&image))))
            .collect()
    }
}

/// The words of the first level of `texture`, row after row.
fn texels(texture: &wgpu::Texture) -> Vec<u32> {
    let (device, queue) = &gpu();
    let row = texture.width() * texture.format().block_copy_size(None).unwrap();
    let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (pitch * texture.height() * texture.depth_or_array_layers()).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(pitch),
        rows_per_image: Some(texture.height()),
    };
    let mut encoder = device.create_command_encoder(&Default::default());
    let copy = wgpu::TexelCopyBufferInfo { buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), copy, texture.size());
    queue.submit([encoder.finish()]);
    let words = download(buffer);
    words.chunks(pitch as usize / 4).flat_map(|it| &it[..row as usize / 4]).copied().collect()
}

/// The words of `buffer`, once all that has been submitted is done.
fn download(buffer: &wgpu::Buffer) -> Vec<u32> {
    let (device, queue) = &gpu();
    let (sender, receiver) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), move |bytes| {
        sender.send(words_of(&bytes.unwrap())).unwrap();
    });
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}
