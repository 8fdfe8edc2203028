//! The GPU's copies of models, made when first drawn and freed after their originals.

use std::sync::{Arc, Weak};

use image::{Rgba, RgbaImage};
use tenon_assets::{
    Alpha, MeshData, Model, ModelPart, MorphOffset, Shader, SurfaceShader, Texture, TextureMap,
};
use tenon_schema::{Entity, FastMap};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{Buffer, BufferUsages};

use crate::layouts::{BindLayouts, bind, sampled};
use crate::pipelines::{Blending, GpuShader, PipelineFeatures};
use crate::poses::MATRIX_FLOATS;
use crate::target::{COLOR, readable};
use crate::textures::TextureUploader;

/// How many copies each cache checks in a frame, at least, for an original that is gone.
const SWEEP: usize = 32;

pub(crate) struct GpuPart {
    pub(crate) mesh: GpuMesh,
    pub(crate) bindings: wgpu::BindGroup,
    pub(crate) features: PipelineFeatures,
    pub(crate) shader: Option<BoundShader>,
    /// The middle of the part, in the model's space.
    pub(crate) center: glam::Vec3,
}

/// An author's shader, and its textures.
pub(crate) type BoundShader = (Arc<GpuShader>, wgpu::BindGroup);

#[derive(Clone)]
pub(crate) struct GpuMesh {
    pub(crate) vertices: Buffer,
    pub(crate) indices: Buffer,
    pub(crate) index_count: u32,
    /// The vertices as they were bound, and their influences.
    pub(crate) skin: Option<[Buffer; 2]>,
    morph_offsets: Buffer,
}

/// `Part` in `mesh.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct PartUniform {
    model_from_part: [f32; 16],
    color: [f32; 4],
    emissive: [f32; 3],
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    mappings: [[f32; 8]; 5],
    in_pose: PartInPose,
}

/// Where a part finds its own numbers within a pose; see [`crate::poses`].
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct PartInPose {
    /// In matrices.
    first_matrix: u32,
    /// In floats, as is `material`.
    first_weight: u32,
    weight_count: u32,
    /// 0 for its entity's own.
    material: u32,
}

pub(crate) struct GpuCache {
    device: wgpu::Device,
    layouts: BindLayouts,
    pub(crate) uploader: TextureUploader,
    pub(crate) white: wgpu::TextureView,
    /// What each camera that draws to a texture last saw.
    camera_pictures: FastMap<Entity, wgpu::TextureView>,
    shaders: GpuCopies<Shader, Arc<GpuShader>>,
    /// Bound for a mesh that has no morph targets.
    no_morph_offsets: Buffer,
    models: GpuCopies<Model, Arc<[Arc<GpuPart>]>>,
    meshes: GpuCopies<MeshData, GpuMesh>,
    /// As data, then as sRGB.
    textures: [GpuCopies<Texture, wgpu::TextureView>; 2],
    widget_images: GpuCopies<Texture, wgpu::TextureView>,
}

impl GpuCache {
    pub(crate) fn new(
        device: &wgpu::Device,
        layouts: &BindLayouts,
        mut uploader: TextureUploader,
    ) -> Self {
        Self {
            device: device.clone(),
            layouts: layouts.clone(),
            camera_pictures: FastMap::default(),
            shaders: GpuCopies::default(),
            white: uploader.upload(&RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4])), false),
            no_morph_offsets: device.create_buffer_init(&BufferInitDescriptor {
                label: Some("no morph offsets"),
                contents: &[0; size_of::<MorphOffset>()],
                usage: BufferUsages::STORAGE,
            }),
            uploader,
            models: GpuCopies::default(),
            meshes: GpuCopies::default(),
            textures: Default::default(),
            widget_images: GpuCopies::default(),
        }
    }

    pub(crate) fn parts(&mut self, model: &Arc<Model>) -> Arc<[Arc<GpuPart>]> {
        self.models.get(model).unwrap_or_else(|| {
            let total =
                |count: fn(&ModelPart) -> usize| model.parts().iter().map(count).sum::<usize>();
            let (mut matrix, mut weight) = (0, total(ModelPart::matrix_count) * MATRIX_FLOATS);
            let first_material = weight + total(ModelPart::weight_count);
            let copy = |part: &ModelPart| {
                let in_pose = PartInPose {
                    first_matrix: matrix as u32,
                    first_weight: weight as u32,
                    weight_count: part.weight_count() as u32,
                    material: part.node_material.map_or(0, |it| first_material + it) as u32,
                };
                (matrix, weight) = (matrix + part.matrix_count(), weight + part.weight_count());
                Arc::new(self.part(part, in_pose))
            };
            let parts = model.parts().iter().map(copy).collect();
            self.models.insert(model, parts)
        })
    }

    /// Premultiplied, so that filtering does not bleed the colour of clear texels.
    pub(crate) fn widget_image(&mut self, texture: &Arc<Texture>) -> wgpu::TextureView {
        self.widget_images.get(texture).unwrap_or_else(|| {
            let mut image = texture.image().clone();
            for Rgba([color @ .., alpha]) in image.pixels_mut() {
                *color = color.map(|value| (u16::from(value) * u16::from(*alpha) / 255) as u8);
            }
            (self.widget_images).insert(texture, self.uploader.upload(&image, false))
        })
    }

    /// Keeps a texture of its size for each of these cameras, and for no others.
    pub(crate) fn set_cameras(&mut self, cameras: &[(Entity, [u32; 2])]) {
        let mut before = std::mem::take(&mut self.camera_pictures);
        let mut is_same = before.len() == cameras.len();
        for &(camera, size) in cameras {
            let kept = before
                .remove(&camera)
                .filter(|it| [it.texture().width(), it.texture().height()] == size);
            is_same &= kept.is_some();
            self.camera_pictures.insert(
                camera,
                kept.unwrap_or_else(|| readable(&self.device, size, COLOR)),
            );
        }
        if !is_same {
            self.models = GpuCopies::default();
        }
    }

    pub(crate) fn camera_picture(&self, camera: Entity) -> Option<&wgpu::TextureView> {
        self.camera_pictures.get(&camera)
    }

    pub(crate) fn shader(&mut self, it: &SurfaceShader) -> BoundShader {
        let known = self.shaders.get(&it.shader);
        let shader = known.unwrap_or_else(|| {
            self.shaders
                .insert(&it.shader, Arc::new(GpuShader::new(&it.shader)))
        });
        let views: [_; tenon_shader::MAX_TEXTURES] =
            std::array::from_fn(|index| match it.textures.get(index) {
                Some(Some(texture)) => self.texture(texture, it.shader.textures_are_colors[index]),
                _ => self.white.clone(),
            });
        let sampler = self.uploader.sampler(tenon_assets::Sampling {
            pixelated: it.pixelated,
            ..Default::default()
        });
        let resources = [wgpu::BindingResource::Sampler(&sampler)].into_iter();
        let resources = resources.chain(views.iter().map(wgpu::BindingResource::TextureView));
        (shader, bind(&self.device, &self.layouts.shader, resources))
    }

    pub(crate) fn texture(&mut self, texture: &Arc<Texture>, srgb: bool) -> wgpu::TextureView {
        let copies = &mut self.textures[usize::from(srgb)];
        copies
            .get(texture)
            .unwrap_or_else(|| copies.insert(texture, self.uploader.upload(texture.image(), srgb)))
    }

    pub(crate) fn sweep(&mut self) {
        self.shaders.sweep();
        self.widget_images.sweep();
        self.models.sweep();
        self.meshes.sweep();
        self.textures.iter_mut().for_each(GpuCopies::sweep);
    }

    fn part(&mut self, part: &ModelPart, in_pose: PartInPose) -> GpuPart {
        let (surface, maps) = (&part.surface, &part.surface.maps);
        let slots = [
            (&maps.color, true),
            (&maps.metallic_roughness, false),
            (&maps.normal, false),
            (&maps.occlusion, false),
            (&maps.emissive, true),
        ];
        let uniform = PartUniform {
            model_from_part: glam::Mat4::from(part.model_from_part).to_cols_array(),
            color: surface.color.into(),
            emissive: surface.emissive.into(),
            cutoff: match surface.alpha {
                Alpha::Cutout(cutoff) => cutoff,
                _ => 0.0,
            },
            metallic: surface.metallic,
            roughness: surface.roughness,
            normal_scale: maps.normal.as_ref().map_or(0.0, |_| surface.normal_scale),
            occlusion_strength: surface.occlusion_strength,
            mappings: slots.map(|(map, _)| map.as_ref().map_or([0.0; 8], mapping)),
            in_pose,
        };
        let (mesh, center) = (self.mesh(&part.mesh), part.mesh.bounds().center);
        let uniform = self.buffer("part", BufferUsages::UNIFORM, &[uniform]);
        let mut bound = slots.map(|(map, srgb)| self.map(map.as_ref(), srgb));
        if let Some(picture) = surface.camera.and_then(|it| self.camera_picture(it)) {
            bound[0].0 = picture.clone();
        }
        let shader = surface.shader.as_ref().map(|it| self.shader(it));
        let pairs = bound.iter().flat_map(|(view, it)| sampled(view, it));
        let resources = std::iter::once(uniform.as_entire_binding()).chain(pairs);
        let resources = resources.chain([mesh.morph_offsets.as_entire_binding()]);
        GpuPart {
            mesh: mesh.clone(),
            bindings: bind(&self.device, &self.layouts.part, resources),
            shader,
            center: part.model_from_part.transform_point3(center),
            features: PipelineFeatures {
                blending: match surface.alpha {
                    Alpha::Opaque | Alpha::Cutout(_) => Blending::Replace,
                    Alpha::Blend => Blending::Over,
                    Alpha::Additive => Blending::Add,
                },
                has_shader: surface.shader.is_some(),
                discards: surface.shader.as_ref().is_some_and(|it| it.shader.discards),
                placing: surface.placing,
                cutout: matches!(surface.alpha, Alpha::Cutout(_)),
                color_map: maps.color.is_some(),
                other_maps: slots[1..].iter().any(|(map, _)| map.is_some()),
                unlit: surface.unlit,
                double_sided: surface.double_sided,
                mirrored: part.model_from_part.matrix3.determinant() < 0.0,
                ..PipelineFeatures::default()
            },
        }
    }

    fn map(&mut self, map: Option<&TextureMap>, srgb: bool) -> (wgpu::TextureView, wgpu::Sampler) {
        let Some(map) = map else {
            let sampler = self.uploader.sampler(Default::default());
            return (self.white.clone(), sampler);
        };
        (
            self.texture(&map.texture, srgb),
            self.uploader.sampler(map.sampling),
        )
    }

    fn mesh(&mut self, mesh: &Arc<MeshData>) -> GpuMesh {
        self.meshes.get(mesh).unwrap_or_else(|| {
            let copy = GpuMesh {
                vertices: self.buffer("vertices", BufferUsages::VERTEX, mesh.vertices()),
                indices: self.buffer("indices", BufferUsages::INDEX, mesh.indices()),
                index_count: mesh.indices().len() as u32,
                skin: mesh.skin().map(|skin| {
                    [
                        self.buffer("bound", BufferUsages::VERTEX, skin.vertices()),
                        self.buffer("influences", BufferUsages::VERTEX, skin.influences()),
                    ]
                }),
                morph_offsets: match mesh.morph_targets() {
                    Some(it) => self.buffer("morph offsets", BufferUsages::STORAGE, it.offsets()),
                    None => self.no_morph_offsets.clone(),
                },
            };
            self.meshes.insert(mesh, copy)
        })
    }

    fn buffer<T: bytemuck::Pod>(&self, label: &str, usage: BufferUsages, values: &[T]) -> Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor {
            label: Some(label),
            contents: bytemuck::cast_slice(values),
            usage,
        })
    }
}

fn mapping(map: &TextureMap) -> [f32; 8] {
    let [u, v, offset] = map.image_from_uv.to_cols_array_2d();
    let second_uv = u8::from(map.second_uv).into();
    [u[0], v[0], offset[0], second_uv, u[1], v[1], offset[1], 0.0]
}

/// Values keyed by the address of an original, which the weak reference keeps from being reused.
struct GpuCopies<K, V> {
    by_address: FastMap<usize, V>,
    originals: Vec<Weak<K>>,
    /// Where the sweep has got to, and how many were added since it last ran.
    cursor: usize,
    added: usize,
}

impl<K, V> Default for GpuCopies<K, V> {
    fn default() -> Self {
        Self {
            by_address: FastMap::default(),
            originals: Vec::new(),
            cursor: 0,
            added: 0,
        }
    }
}

impl<K, V: Clone> GpuCopies<K, V> {
    fn get(&self, original: &Arc<K>) -> Option<V> {
        self.by_address.get(&Arc::as_ptr(original).addr()).cloned()
    }

    fn insert(&mut self, original: &Arc<K>, copy: V) -> V {
        self.by_address
            .insert(Arc::as_ptr(original).addr(), copy.clone());
        self.originals.push(Arc::downgrade(original));
        self.added += 1;
        copy
    }

    /// Checks a few, so that a frame's cost does not grow with what was drawn before, but always
    /// more than were added, so that dead copies cannot pile up.
    fn sweep(&mut self) {
        for _ in 0..(SWEEP + 2 * std::mem::take(&mut self.added)).min(self.originals.len()) {
            self.cursor %= self.originals.len();
            if self.originals[self.cursor].strong_count() == 0 {
                self.by_address
                    .remove(&self.originals.swap_remove(self.cursor).as_ptr().addr());
            } else {
                self.cursor += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_short_lived_originals_do_not_pile_up() {
        let (mut copies, kept) = (GpuCopies::default(), Arc::new(0));
        copies.insert(&kept, 7);
        for _ in 0..20 {
            for _ in 0..100 {
                copies.insert(&Arc::new(0), 1);
            }
            copies.sweep();
        }
        assert!(copies.by_address.len() <= 101);
        assert_eq!(copies.get(&kept), Some(7));
    }
}
