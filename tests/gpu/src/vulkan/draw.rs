//! Triangles, patches and meshes, and the pixels that they leave.

use ash::{ext, vk};
use chamfer::dialect::Stage;
use chamfer::tree::Scalar;

use super::Program;
use super::device::GPU;
use super::resources::{Bound, FORMAT, SIDE, bits};
use super::textures::{LAYOUT, square};
use crate::scene::{Attribute, COVERING, Vertices, words_of};
use crate::{Image, Scene};

/// The targets of a draw call, which are square.
#[derive(Clone, Copy)]
struct Canvas {
    targets: usize,
    side: usize,
    /// Whether the first row is OpenGL's bottom one.
    is_flipped: bool,
}

impl Canvas {
    const SMALL: Self = Self { targets: 1, side: SIDE, is_flipped: true };

    fn area(self) -> vk::Rect2D {
        vk::Extent2D { width: self.side as u32, height: self.side as u32 }.into()
    }
}

impl Program {
    /// Draws three vertices, whose attribute 0 covers the target. The rows of the result go as
    /// `gl_FragCoord.y` does.
    pub fn draw(&self) -> Image {
        let position = Attribute { location: 0, offset: 0, scalar: Scalar::Float, components: 4 };
        let vertices = Vertices {
            attributes: vec![position],
            stride: size_of_val(&COVERING[0]) as u32,
            bytes: bits(&COVERING).into_iter().flat_map(u32::to_ne_bytes).collect(),
        };
        self.draw_indexed(Canvas::SMALL, &vertices, &[0, 1, 2]).remove(0)
    }

    /// Draws `scene` into `targets` targets of floats, which are `side` wide and high. SPIR-V draws
    /// upside down, and HLSL does if the scene sets `cf_positionFlip`.
    pub fn draw_scene(&self, scene: &Scene, targets: usize, side: usize) -> Vec<Image> {
        let is_flipped = self.hlsl.is_none() || scene.is_flipped();
        self.clone().scene(scene).draw_indexed(
            Canvas { targets, side, is_flipped },
            &scene.interleaved(&self.reflection),
            &Vec::from_iter(scene.indices(&self.reflection)),
        )
    }

    /// Runs `groups` work groups of the task shader, or of the mesh shader if there is none.
    pub fn draw_meshes(&self, groups: u32) -> Image {
        let meshes = ext::mesh_shader::Device::new(&GPU.instance, &GPU.device);
        let draw = |commands| unsafe { meshes.cmd_draw_mesh_tasks(commands, groups, 1, 1) };
        self.render(Canvas::SMALL, &Vertices::default(), draw).remove(0)
    }

    fn draw_indexed(&self, canvas: Canvas, vertices: &Vertices, indices: &[u32]) -> Vec<Image> {
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
        let words = [indices, &words_of(&vertices.bytes)].concat();
        let buffer = Bound::buffer(words.len() + 1, usage).holding(&words).buffer.buffer;
        self.render(canvas, vertices, |commands| unsafe {
            let device = &GPU.device;
            device.cmd_bind_index_buffer(commands, buffer, 0, vk::IndexType::UINT32);
            device.cmd_bind_vertex_buffers(commands, 0, &[buffer], &[size_of_val(indices) as u64]);
            device.cmd_draw_indexed(commands, indices.len() as u32, 1, 0, 0, 0);
        })
    }

    fn render(
        &self,
        canvas: Canvas,
        vertices: &Vertices,
        draw: impl FnOnce(vk::CommandBuffer),
    ) -> Vec<Image> {
        let device = &GPU.device;
        let background = vec![Image::BACKGROUND; canvas.side * canvas.side];
        let targets = Vec::from_iter((0..canvas.targets).map(|_| square(canvas.side, &background)));
        let inputs = self
            .bindings
            .iter()
            .flatten()
            .filter(|it| it.kind == vk::DescriptorType::INPUT_ATTACHMENT);
        let views = Vec::from_iter(targets.iter().chain(inputs).map(|it| it.image.image_view));
        let pass = render_pass(canvas.targets, views.len());
        let (layout, set) = self.layout();
        let pipeline = self.graphics_pipeline(canvas, vertices, pass, layout);
        let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
        let info = info.width(canvas.side as u32).height(canvas.side as u32).layers(1);
        let framebuffer = unsafe { device.create_framebuffer(&info, None) }.unwrap();
        GPU.submit(|commands| unsafe {
            let begin = vk::RenderPassBeginInfo::default()
                .render_pass(pass)
                .framebuffer(framebuffer)
                .render_area(canvas.area());
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            self.record_bindings(commands, vk::PipelineBindPoint::GRAPHICS, pipeline, layout, set);
            draw(commands);
            device.cmd_end_render_pass(commands);
        });
        unsafe { device.destroy_pipeline(pipeline, None) };
        let read =
            |target: &Bound| Image::from_words(&target.words(), canvas.side, canvas.is_flipped);
        targets.iter().map(read).collect()
    }

    fn graphics_pipeline(
        &self,
        canvas: Canvas,
        vertices: &Vertices,
        pass: vk::RenderPass,
        layout: vk::PipelineLayout,
    ) -> vk::Pipeline {
        let has_patches = self.modules.iter().any(|&(stage, _)| stage == Stage::TessControl);
        let topology = if has_patches {
            vk::PrimitiveTopology::PATCH_LIST
        } else {
            vk::PrimitiveTopology::TRIANGLE_LIST
        };
        let viewports = [vk::Viewport {
            width: canvas.side as f32,
            height: canvas.side as f32,
            max_depth: 1.0,
            ..Default::default()
        }];
        let scissors = [canvas.area()];
        let target = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let targets = vec![target; canvas.targets];
        let buffers = [vk::VertexInputBindingDescription::default().stride(vertices.stride)];
        let attributes = Vec::from_iter(vertices.attributes.iter().map(attribute));
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let vertices = vertices
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let tessellation =
            vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let front_face = match canvas.is_flipped {
            true => vk::FrontFace::CLOCKWISE,
            false => vk::FrontFace::COUNTER_CLOCKWISE,
        };
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .front_face(front_face);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        self.with_stages(|stages| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&vertices)
                .input_assembly_state(&assembly)
                .tessellation_state(&tessellation)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&samples)
                .color_blend_state(&blending)
                .layout(layout)
                .render_pass(pass);
            unsafe {
                GPU.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
            }
            .unwrap()[0]
        })
    }
}

fn attribute(attribute: &Attribute) -> vk::VertexInputAttributeDescription {
    use vk::Format as F;
    let formats = match attribute.scalar {
        Scalar::Int => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT],
        Scalar::Uint => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT],
        _ => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT],
    };
    vk::VertexInputAttributeDescription::default()
        .location(attribute.location)
        .format(formats[attribute.components - 1])
        .offset(attribute.offset)
}

/// The first attachments are the targets, and the others are inputs.
fn render_pass(targets: usize, attachments: usize) -> vk::RenderPass {
    let layout = LAYOUT;
    let each =
        vk::AttachmentDescription::default().format(FORMAT).samples(vk::SampleCountFlags::TYPE_1);
    let descriptions = vec![each.initial_layout(layout).final_layout(layout); attachments];
    let references = Vec::from_iter(
        (0..attachments as u32).map(|attachment| vk::AttachmentReference { attachment, layout }),
    );
    let subpasses = [vk::SubpassDescription::default()
        .color_attachments(&references[..targets])
        .input_attachments(&references[targets..])];
    let info = vk::RenderPassCreateInfo::default().attachments(&descriptions).subpasses(&subpasses);
    unsafe { GPU.device.create_render_pass(&info, None) }.unwrap()
}
