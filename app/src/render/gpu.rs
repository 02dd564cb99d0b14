//! Draws capsules through wgpu, in one instanced call: WebGPU where the browser has it, else WebGL2.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use web_sys::HtmlCanvasElement;

use super::{Capsule, Colour};

#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error(transparent)]
    Surface(#[from] wgpu::CreateSurfaceError),
    #[error(transparent)]
    Adapter(#[from] wgpu::RequestAdapterError),
    #[error(transparent)]
    Device(#[from] wgpu::RequestDeviceError),
    #[error("the adapter cannot draw on a canvas")]
    Format,
}

pub(super) struct Gpu {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    pane: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    capsules: wgpu::Buffer,
}

impl Gpu {
    pub async fn new(
        canvas: HtmlCanvasElement,
        on_lost: impl Fn() + Clone + Send + Sync + 'static,
    ) -> Result<Self, Unavailable> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let options =
            wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let required_limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let (device, queue) =
            adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }).await?;
        let on_error = on_lost.clone();
        device.set_device_lost_callback(move |_, _| on_lost());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            web_sys::console::error_1(&error.to_string().into());
            on_error();
        }));

        // The first frame configures the surface, because no pane has this size.
        let mut configuration = surface.get_default_config(&adapter, 0, 0).ok_or(Unavailable::Format)?;
        // Blending sRGB values as they are makes the graph's colours match the page's.
        configuration.format = configuration.format.remove_srgb_suffix();
        let pipeline = pipeline(&device, configuration.format);
        let pane = buffer(&device, wgpu::BufferUsages::UNIFORM, size_of::<[f32; 4]>());
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: pane.as_entire_binding() }],
        });
        let capsules = buffer(&device, wgpu::BufferUsages::VERTEX, size_of::<Capsule>());
        Ok(Self { surface, configuration, device, queue, pipeline, pane, bindings, capsules })
    }

    pub fn backend(&self) -> &'static str {
        if self.device.adapter_info().backend == wgpu::Backend::Gl { "WebGL2" } else { "WebGPU" }
    }

    /// `size` is in CSS pixels, each of which is `density` device pixels wide.
    pub fn draw(&mut self, capsules: &[Capsule], background: Colour, size: Vec2, density: f32) {
        let most = UVec2::splat(self.device.limits().max_texture_dimension_2d);
        let pixels = (size * density).round().as_uvec2().clamp(UVec2::ONE, most).into();
        if pixels != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = pixels;
            self.surface.configure(&self.device, &self.configuration);
        }
        let (wgpu::CurrentSurfaceTexture::Success(target) | wgpu::CurrentSurfaceTexture::Suboptimal(target)) =
            self.surface.get_current_texture()
        else {
            return;
        };
        let bytes: &[u8] = bytemuck::cast_slice(capsules);
        if bytes.len() as u64 > self.capsules.size() {
            self.capsules = buffer(&self.device, wgpu::BufferUsages::VERTEX, bytes.len().next_power_of_two());
        }
        self.queue.write_buffer(&self.capsules, 0, bytes);
        self.queue.write_buffer(&self.pane, 0, bytemuck::bytes_of(&[size.x, size.y, density, 0.0]));

        let [r, g, b, a] = background.with_alpha(1.0).map(|channel| f64::from(channel) / 255.0);
        let view = target.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_vertex_buffer(0, self.capsules.slice(..));
        pass.draw(0..4, 0..capsules.len() as u32);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(target);
    }
}

fn buffer(device: &wgpu::Device, usage: wgpu::BufferUsages, bytes: usize) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes as u64,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::include_wgsl!("capsule.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Capsule>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32, 2 => Unorm8x4],
            })],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState {
                format,
                blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                write_mask: wgpu::ColorWrites::ALL,
            })],
        }),
        multiview_mask: None,
        cache: None,
    })
}
