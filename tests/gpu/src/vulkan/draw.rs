//! One triangle, one patch, or meshes, into one target.

use ash::{ext, vk};
use chamfer::dialect::Stage;

use super::device::GPU;
use super::resources::{Bound, FORMAT, SIDE};
use super::{Program, Resource};
use crate::Image;
use crate::scene::COVERING;

const AREA: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: SIDE as u32, height: SIDE as u32 },
};

impl Program {
    /// Draws three vertices, whose attribute 0 covers the target. The rows of the result go as
    /// `gl_FragCoord.y` does.
    pub fn draw(&self) -> Image {
        let positions = Vec::from_iter(COVERING.as_flattened().iter().map(|it| it.to_bits()));
        let positions = Bound::new(&Resource::Storage(&positions));
        self.render(|commands| unsafe {
            GPU.device.cmd_bind_vertex_buffers(commands, 0, &[positions.buffer.buffer], &[0]);
            GPU.device.cmd_draw(commands, 3, 1, 0, 0);
        })
    }

    /// Runs `groups` work groups of the task shader, or of the mesh shader if there is none.
    pub fn draw_meshes(&self, groups: u32) -> Image {
        let meshes = ext::mesh_shader::Device::new(&GPU.instance, &GPU.device);
        self.render(|commands| unsafe { meshes.cmd_draw_mesh_tasks(commands, groups, 1, 1) })
    }

    fn render(&self, draw: impl FnOnce(vk::CommandBuffer)) -> Image {
        let device = &GPU.device;
        let target = Bound::new(&Resource::Attachment([Image::BACKGROUND; SIDE * SIDE]));
        let inputs = self
            .bindings
            .iter()
            .flatten()
            .filter(|it| it.kind == vk::DescriptorType::INPUT_ATTACHMENT);
        let views =
            Vec::from_iter([&target].into_iter().chain(inputs).map(|it| it.image.image_view));
        let pass = render_pass(views.len());
        let (layout, set) = self.layout();
        let pipeline = self.graphics_pipeline(pass, layout);
        let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
        let info = info.width(AREA.extent.width).height(AREA.extent.height).layers(1);
        let framebuffer = unsafe { device.create_framebuffer(&info, None) }.unwrap();
        GPU.submit(|commands| unsafe {
            let begin = vk::RenderPassBeginInfo::default()
                .render_pass(pass)
                .framebuffer(framebuffer)
                .render_area(AREA);
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            self.record_bindings(commands, vk::PipelineBindPoint::GRAPHICS, pipeline, layout, set);
            draw(commands);
            device.cmd_end_render_pass(commands);
        });
        unsafe { device.destroy_pipeline(pipeline, None) };
        Image {
            width: SIDE,
            pixels: target.words().as_chunks().0.iter().map(|it| it.map(f32::from_bits)).collect(),
        }
    }

    fn graphics_pipeline(&self, pass: vk::RenderPass, layout: vk::PipelineLayout) -> vk::Pipeline {
        let has_patches = self.modules.iter().any(|&(stage, _)| stage == Stage::TessControl);
        let topology = if has_patches {
            vk::PrimitiveTopology::PATCH_LIST
        } else {
            vk::PrimitiveTopology::TRIANGLE_LIST
        };
        let viewports = [vk::Viewport {
            width: SIDE as f32,
            height: SIDE as f32,
            max_depth: 1.0,
            ..Default::default()
        }];
        let targets = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let buffers =
            [vk::VertexInputBindingDescription::default().stride(size_of_val(&COVERING[0]) as u32)];
        let attributes = [vk::VertexInputAttributeDescription::default().format(FORMAT)];
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let vertices = vertices
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let tessellation =
            vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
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

/// The first attachment is drawn to, and the others are inputs.
fn render_pass(attachments: usize) -> vk::RenderPass {
    let layout = vk::ImageLayout::GENERAL;
    let each =
        vk::AttachmentDescription::default().format(FORMAT).samples(vk::SampleCountFlags::TYPE_1);
    let descriptions = vec![each.initial_layout(layout).final_layout(layout); attachments];
    let references = Vec::from_iter(
        (0..attachments as u32).map(|attachment| vk::AttachmentReference { attachment, layout }),
    );
    let subpasses = [vk::SubpassDescription::default()
        .color_attachments(&references[..1])
        .input_attachments(&references[1..])];
    let info = vk::RenderPassCreateInfo::default().attachments(&descriptions).subpasses(&subpasses);
    unsafe { GPU.device.create_render_pass(&info, None) }.unwrap()
}
