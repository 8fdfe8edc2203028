//! What a material does to a surface, for all the entities that are drawn together.

use std::sync::Arc;

use glam::Affine2;
use tenon_assets::{
    Alpha, AssetLoader, Assets, Shader, Surface, SurfaceShader, Texture, TextureMap,
};
use tenon_schema::{BlendMode, Entity, Material, ShaderParameters, ShaderValue, TextureFilter};
use tenon_shader::{ParameterValues, ShaderLoader};

use crate::appearances::ByAddress;

/// The parts of a material that cannot vary within one draw.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct SharedMaterial {
    texture: Option<String>,
    normal_map: Option<String>,
    camera: Option<Entity>,
    /// The bits of the tiling, where there is a texture to tile.
    tiling: [u32; 2],
    filter: TextureFilter,
    blend: BlendMode,
    /// Its bits, where it counts.
    cutoff: u32,
    unlit: bool,
    double_sided: bool,
    shader: Option<ShaderChoice>,
}

impl From<&Material> for SharedMaterial {
    fn from(material: &Material) -> Self {
        let tiling = material.tiling.to_array().map(f32::to_bits);
        let blend = match material.blend {
            BlendMode::Automatic if material.color.a < 1.0 => BlendMode::Blended,
            chosen => chosen,
        };
        Self {
            texture: material.texture.path().map(str::to_owned),
            normal_map: material.normal_map.path().map(str::to_owned),
            camera: material.camera.id().some(),
            tiling: if is_tiled(material) { tiling } else { [0; 2] },
            filter: material.filter,
            blend,
            cutoff: if blend == BlendMode::Cutout {
                material.cutoff.to_bits()
            } else {
                0
            },
            unlit: material.unlit,
            double_sided: material.double_sided,
            shader: (material.shader.path()).map(|it| ShaderChoice::new(it, &material.parameters)),
        }
    }
}

/// Whether it has a texture that its `tiling` repeats.
pub(crate) fn is_tiled(material: &Material) -> bool {
    material
        .texture
        .path()
        .or(material.normal_map.path())
        .is_some()
        || material.camera.id().some().is_some()
}

/// The files that a material names; each is `None` while it loads.
#[derive(PartialEq)]
pub(crate) struct MaterialAssets {
    texture: Option<ByAddress<Texture>>,
    normal_map: Option<ByAddress<Texture>>,
    shader: Option<LoadedShader>,
}

impl SharedMaterial {
    pub(crate) fn gather(&self, assets: &Assets) -> MaterialAssets {
        let texture = |path: &Option<String>| assets.texture(path.as_ref()?).map(ByAddress);
        MaterialAssets {
            texture: texture(&self.texture),
            normal_map: texture(&self.normal_map),
            shader: self.shader.as_ref().and_then(|it| it.gather(assets)),
        }
    }

    /// Gives `None` while its shader loads, since the surface would look wrong without.
    pub(crate) fn apply(&self, loaded: &MaterialAssets, surface: &mut Surface) -> Option<()> {
        let map = |texture: &Arc<Texture>| {
            Some(TextureMap {
                image_from_uv: Affine2::from_scale(self.tiling.map(f32::from_bits).into()),
                ..TextureMap::new(texture.clone())
            })
        };
        if self.camera.is_some() {
            (surface.camera, surface.maps.color) = (self.camera, map(&Texture::placeholder()));
        } else if let Some(ByAddress(texture)) = &loaded.texture {
            surface.maps.color = map(texture);
            if !texture.is_opaque() && surface.alpha == Alpha::Opaque {
                surface.alpha = Alpha::Cutout(0.5);
            }
        }
        if let Some(ByAddress(texture)) = &loaded.normal_map {
            surface.maps.normal = map(texture);
        }
        let (maps, pixelated) = (&mut surface.maps, self.filter == TextureFilter::Pixelated);
        for map in [&mut maps.color, &mut maps.normal, &mut maps.emissive]
            .into_iter()
            .flatten()
        {
            map.sampling.pixelated |= pixelated;
        }
        surface.unlit |= self.unlit;
        surface.double_sided |= self.double_sided;
        surface.alpha = match self.blend {
            BlendMode::Automatic => surface.alpha,
            BlendMode::Opaque => Alpha::Opaque,
            BlendMode::Cutout => Alpha::Cutout(f32::from_bits(self.cutoff)),
            BlendMode::Blended => Alpha::Blend,
            BlendMode::Additive => Alpha::Additive,
        };
        if self.shader.is_some() {
            surface.shader = Some(loaded.shader.as_ref()?.for_material(pixelated));
        }
        Some(())
    }

    /// The surface of something that is nothing without its picture, once that has loaded.
    pub(crate) fn flat_surface(&self, loaded: &MaterialAssets) -> Option<Surface> {
        let mut surface = Surface::default();
        self.apply(loaded, &mut surface)?;
        (self.texture.is_some() == loaded.texture.is_some()).then_some(surface)
    }
}

/// A shader's path, and the names and paths of the textures among its parameters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ShaderChoice(String, Vec<(String, String)>);

#[derive(Clone, PartialEq)]
pub(crate) struct LoadedShader(ByAddress<Shader>, Vec<Option<ByAddress<Texture>>>);

impl ShaderChoice {
    pub(crate) fn new(path: &str, parameters: &ShaderParameters) -> Self {
        let textures = parameters.iter().filter_map(|(name, value)| match value {
            ShaderValue::Texture(it) => Some((name.clone(), it.as_ref().to_owned())),
            _ => None,
        });
        Self(path.into(), textures.collect())
    }

    pub(crate) fn gather(&self, assets: &Assets) -> Option<LoadedShader> {
        let shader = assets.load::<ShaderLoader>(&self.0)?;
        let set =
            (self.1.iter()).map(|(name, path)| (name.clone(), ShaderValue::Texture(path.into())));
        let paths = ParameterValues::of(&shader, &set.collect()).textures;
        let textures = paths
            .into_iter()
            .map(|path| assets.texture(&path?).map(ByAddress));
        Some(LoadedShader(ByAddress(shader), textures.collect()))
    }
}

impl LoadedShader {
    fn for_material(&self, pixelated: bool) -> SurfaceShader {
        if let Some(problem) = self.0.0.unsuited(false) {
            tracing::warn!("{problem}");
            return Self(ByAddress(ShaderLoader::placeholder()), Vec::new()).bound(pixelated);
        }
        self.bound(pixelated)
    }

    pub(crate) fn for_screen(&self) -> Option<SurfaceShader> {
        self.0.0.is_for_screen.then(|| self.bound(false))
    }

    fn bound(&self, pixelated: bool) -> SurfaceShader {
        let textures = self.1.iter().map(|it| Some(it.clone()?.0)).collect();
        SurfaceShader {
            shader: self.0.0.clone(),
            textures,
            pixelated,
        }
    }
}
