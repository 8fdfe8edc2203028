//! The bind groups that the shaders declare.

use wgpu::{
    BindingResource, BindingType, BufferBindingType, SamplerBindingType, TextureSampleType,
    TextureViewDimension,
};

/// The bytes between two passes' matrices: the coarsest alignment that a device may ask for.
pub(crate) const PASS_STRIDE: u32 = 256;

#[derive(Clone)]
pub(crate) struct BindLayouts {
    /// The frame, the pass's matrix, placements, materials, lamps, tiles, poses and parameters.
    pub(crate) frame: wgpu::BindGroupLayout,
    /// A part's values, five pairs of a texture and its sampler, and its morph targets.
    pub(crate) part: wgpu::BindGroupLayout,
    /// Fills a gap: after a missing group, a shader reads the wrong textures.
    pub(crate) empty: wgpu::BindGroupLayout,
    /// As [`crate::lighting`] binds it.
    pub(crate) lighting: wgpu::BindGroupLayout,
    /// A sampler, and the textures of an author's shader.
    pub(crate) shader: wgpu::BindGroupLayout,
    /// A texture and its sampler.
    pub(crate) source: wgpu::BindGroupLayout,
    pub(crate) depth: wgpu::BindGroupLayout,
    /// Emitters, batches, a picture and its sampler.
    pub(crate) particles: wgpu::BindGroupLayout,
    /// The glyphs, an image, and their sampler.
    pub(crate) widgets: wgpu::BindGroupLayout,
}

impl BindLayouts {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer {
            ty,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let uniform = buffer(BufferBindingType::Uniform, false);
        let storage = buffer(BufferBindingType::Storage { read_only: true }, false);
        let color = TextureSampleType::Float { filterable: true };
        let map = [
            texture(color, TextureViewDimension::D2),
            BindingType::Sampler(SamplerBindingType::Filtering),
        ];
        let shadows = texture(TextureSampleType::Depth, TextureViewDimension::D2Array);
        let comparison = BindingType::Sampler(SamplerBindingType::Comparison);
        let depth = texture(TextureSampleType::Depth, TextureViewDimension::D2);
        let lighting = [
            shadows, comparison, shadows, map[0], map[0], map[1], map[0], depth,
        ];
        let shader = [&map[1..], &[map[0]; tenon_shader::MAX_TEXTURES]].concat();
        let pass = buffer(BufferBindingType::Uniform, true);
        let frame = [
            uniform, pass, storage, storage, storage, storage, storage, storage,
        ];
        Self {
            frame: layout(device, "frame", &frame),
            part: layout(
                device,
                "part",
                &[&[uniform], &map.repeat(5)[..], &[storage]].concat(),
            ),
            empty: layout(device, "empty", &[]),
            lighting: layout(device, "lighting", &lighting),
            shader: layout_for(
                device,
                "shader",
                &shader,
                wgpu::ShaderStages::VERTEX_FRAGMENT,
            ),
            source: layout(device, "source", &map),
            depth: layout(device, "depth", &[depth]),
            particles: layout(device, "particles", &[storage, storage, map[0], map[1]]),
            widgets: layout(device, "widgets", &[map[0], map[0], map[1]]),
        }
    }
}

fn layout(device: &wgpu::Device, label: &str, types: &[BindingType]) -> wgpu::BindGroupLayout {
    layout_for(device, label, types, wgpu::ShaderStages::FRAGMENT)
}

/// `sampling` is the stages that can read its textures.
fn layout_for(
    device: &wgpu::Device,
    label: &str,
    types: &[BindingType],
    sampling: wgpu::ShaderStages,
) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| {
        let visibility = match ty {
            BindingType::Buffer { .. } => wgpu::ShaderStages::VERTEX_FRAGMENT,
            _ => sampling,
        };
        wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        }
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(label),
        entries: &entries,
    })
}

/// A texture and its sampler, which are bound side by side.
pub(crate) fn sampled<'a>(
    view: &'a wgpu::TextureView,
    sampler: &'a wgpu::Sampler,
) -> [BindingResource<'a>; 2] {
    [
        BindingResource::TextureView(view),
        BindingResource::Sampler(sampler),
    ]
}

/// Binds `resources` in order, from binding 0.
pub(crate) fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}
