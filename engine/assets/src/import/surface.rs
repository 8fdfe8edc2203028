//! Turns a glTF material into a surface.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, WrappingMode};
use serde_json::Value;

use super::{Import, malformed};
use crate::{Alpha, AssetError, Sampling, Surface, Texture, TextureMap, TextureMaps, Wrap};

impl Import<'_, '_> {
    /// Also gives the set of coordinates that its maps use beside the first.
    pub(super) fn surface(&mut self, material: &gltf::Material) -> (Surface, u32) {
        self.second_uv_set = None;
        (self.read_surface(material), self.second_uv_set.unwrap_or(1))
    }

    fn read_surface(&mut self, material: &gltf::Material) -> Surface {
        // glTF's own default is a rough metal, which no author means by leaving the material out.
        if material.index().is_none() {
            return Surface {
                color: Vec3::splat(0.8).extend(1.0),
                ..Surface::default()
            };
        }
        // The crate's three kinds of texture reference have these methods but share no trait.
        macro_rules! map {
            ($info:expr) => {
                $info.and_then(|info| {
                    let transform = info.extension_value("KHR_texture_transform");
                    self.map(&info.texture(), info.tex_coord(), transform)
                })
            };
        }
        let pbr = material.pbr_metallic_roughness();
        let mut surface = Surface {
            color: pbr.base_color_factor().into(),
            metallic: pbr.metallic_factor(),
            roughness: pbr.roughness_factor(),
            emissive: Vec3::from(material.emissive_factor())
                * material.emissive_strength().unwrap_or(1.0),
            normal_scale: material.normal_texture().map_or(1.0, |it| it.scale()),
            occlusion_strength: material.occlusion_texture().map_or(1.0, |it| it.strength()),
            alpha: match material.alpha_mode() {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Cutout(material.alpha_cutoff().unwrap_or(0.5)),
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: material.double_sided(),
            unlit: material.unlit(),
            maps: TextureMaps {
                color: map!(pbr.base_color_texture()),
                metallic_roughness: map!(pbr.metallic_roughness_texture()),
                normal: map!(material.normal_texture()),
                occlusion: map!(material.occlusion_texture()),
                emissive: map!(material.emissive_texture()),
            },
            ..Surface::default()
        };
        if let Some(old) = material.extension_value("KHR_materials_pbrSpecularGlossiness") {
            self.approximate_glossiness(old, &mut surface);
        }
        // Glass is drawn as a thin blended surface, with no refraction.
        let glass = material.extension_value("KHR_materials_transmission");
        let transmission = glass.and_then(|glass| number(&glass["transmissionFactor"]));
        if let Some(transmission) = transmission.filter(|t| *t > 0.0) {
            surface.color.w *= 1.0 - 0.8 * transmission.min(1.0);
            surface.alpha = Alpha::Blend;
        }
        surface
    }

    fn approximate_glossiness(&mut self, old: &Value, surface: &mut Surface) {
        surface.color = numbers(&old["diffuseFactor"], [1.0; 4]).into();
        surface.metallic = 0.0;
        surface.roughness = (1.0 - number(&old["glossinessFactor"]).unwrap_or(1.0)).max(0.4);
        let index = old["diffuseTexture"]["index"].as_u64();
        let texture = index.and_then(|index| self.document.textures().nth(index as usize));
        surface.maps.color = texture.and_then(|texture| self.map(&texture, 0, None));
    }

    /// `None` for a texture with no image, as one has whose image only an extension gives.
    fn map(
        &mut self,
        texture: &gltf::Texture,
        uv_set: u32,
        transform: Option<&Value>,
    ) -> Option<TextureMap> {
        let json = self.document.as_json();
        let image = json.textures[texture.index()].source.value();
        json.images.get(image)?;
        let transform = transform.unwrap_or(&Value::Null);
        let uv_set = transform["texCoord"]
            .as_u64()
            .map_or(uv_set, |set| set as u32);
        if uv_set > 0 {
            self.second_uv_set.get_or_insert(uv_set);
        }
        let sampler = texture.sampler();
        let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::ClampToEdge => Wrap::Clamp,
        });
        Some(TextureMap {
            texture: self.image(image),
            sampling: Sampling {
                wrap,
                pixelated: sampler.mag_filter() == Some(MagFilter::Nearest),
                is_atlas: false,
            },
            second_uv: uv_set > 0,
            // The angle is counter-clockwise on an image whose v points down.
            image_from_uv: Affine2::from_scale_angle_translation(
                Vec2::from(numbers(&transform["scale"], [1.0; 2])),
                -number(&transform["rotation"]).unwrap_or(0.0),
                Vec2::from(numbers(&transform["offset"], [0.0; 2])),
            ),
        })
    }

    /// A bad image costs the model only that image.
    fn image(&mut self, index: usize) -> Arc<Texture> {
        if let Some(texture) = self.images.get(&index) {
            return texture.clone();
        }
        let texture = self.decode(index).unwrap_or_else(|error| {
            self.load.problems.push(error);
            Texture::placeholder()
        });
        self.images.insert(index, texture.clone());
        texture
    }

    fn decode(&mut self, index: usize) -> Result<Arc<Texture>, AssetError> {
        let image = &self.document.as_json().images[index];
        if let Some(uri) = &image.uri {
            let (path, bytes) = self.load.uri(self.path, uri)?;
            let texture = self.load.decode(&bytes);
            return texture.map_err(|cause| cause.in_file(path));
        }
        let bytes = image.buffer_view.and_then(|view| {
            let view = self.document.views().nth(view.value())?;
            let buffer = &self.buffers.bytes[view.buffer().index()];
            buffer.get(view.offset()..)?.get(..view.length())
        });
        bytes
            .ok_or_else(|| malformed(format!("image {index} has no data")))
            .and_then(|bytes| self.load.decode(bytes))
            .map_err(|cause| cause.in_file(self.path))
    }
}

fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32)
}

fn numbers<const N: usize>(value: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|i| number(&value[i]).unwrap_or(default[i]))
}
