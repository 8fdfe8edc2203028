//! Sprites, text and decals, as models with materials.

use std::sync::{Arc, LazyLock};

use glam::{Affine2, Affine3A, Quat, UVec2, Vec2};
use tenon_assets::{
    MeshData, Model, ModelPart, Placing, Surface, Texture, TextureMap, Vertex, Wrap, primitive_mesh,
};
use tenon_engine::World;
use tenon_schema::{
    Align, Billboard, BlendMode, Decal, Entity, FlipbookEnd, ImageRegion, Material, Primitive,
    Sprite, WorldText,
};
use tenon_text::{MAX_FONTS, Typesetter};

use crate::appearances::ModelSource;

/// What takes the place of an entity's mesh and material.
pub(crate) struct FlatThing {
    /// `None` if nothing shows for now.
    pub(crate) source: Option<ModelSource>,
    pub(crate) material: Material,
    pub(crate) billboard: Billboard,
    pub(crate) order: i16,
}

impl FlatThing {
    /// An entity's `Material` adds its shader to these.
    pub(crate) fn of(world: &World, entity: Entity) -> Option<Self> {
        let mut thing = (world.get(entity).map(Self::sprite))
            .or_else(|| world.get(entity).map(Self::text))
            .or_else(|| world.get(entity).map(Self::decal))?;
        if let Some(own) = world.drawn_material(entity) {
            (thing.material.shader, thing.material.parameters) =
                (own.shader.clone(), own.parameters.clone());
        }
        Some(thing)
    }

    fn new(source: ModelSource, billboard: Billboard, material: Material) -> Self {
        let blend = match material.blend {
            BlendMode::Automatic => BlendMode::Blended,
            chosen => chosen,
        };
        Self {
            source: Some(source),
            material: Material {
                blend,
                double_sided: true,
                ..material
            },
            billboard,
            order: 0,
        }
    }

    fn sprite(sprite: &Sprite) -> Self {
        let grid = sprite.grid.max(UVec2::ONE);
        let quad = SpriteQuad {
            grid,
            region: sprite.region,
            pixels_per_metre: sprite.pixels_per_metre.max(1e-3).to_bits(),
            pivot: sprite.pivot.to_array().map(f32::to_bits),
            flip: [sprite.flip_x, sprite.flip_y],
            billboard: sprite.billboard,
        };
        let frame = sprite.frame.min(sprite.frames().end - 1);
        let material = Material {
            texture: sprite.image.clone(),
            uv_offset: UVec2::new(frame % grid.x, frame / grid.x).as_vec2(),
            filter: sprite.filter,
            blend: sprite.blend,
            unlit: !sprite.lit,
            roughness: 1.0,
            ..sprite.color.into()
        };
        let mut thing = Self {
            order: sprite.order,
            ..Self::new(ModelSource::Sprite(quad), sprite.billboard, material)
        };
        thing.source.take_if(|_| {
            sprite.has_ended()
                && sprite
                    .flipbook
                    .is_some_and(|it| it.at_end == FlipbookEnd::Hide)
        });
        thing
    }

    fn text(text: &WorldText) -> Self {
        let block = TextBlock {
            text: text.text.clone(),
            fonts: text
                .fonts
                .iter()
                .filter_map(|it| Some(it.path()?.into()))
                .take(MAX_FONTS)
                .collect(),
            size: text.size.to_bits(),
            width: text.width.to_bits(),
            align: text.align,
            billboard: text.billboard,
        };
        let material = Material {
            unlit: !text.lit,
            roughness: 1.0,
            ..text.color.into()
        };
        Self::new(ModelSource::Text(block), text.billboard, material)
    }

    fn decal(decal: &Decal) -> Self {
        let material = Material {
            texture: decal.image.clone(),
            emissive: decal.emissive,
            roughness: decal.roughness,
            ..decal.color.into()
        };
        Self::new(ModelSource::Decal, Billboard::Fixed, material)
    }
}

/// All of a sprite but its colour and its frame. Floats are held as their bits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SpriteQuad {
    grid: UVec2,
    region: Option<ImageRegion>,
    pixels_per_metre: u32,
    pivot: [u32; 2],
    flip: [bool; 2],
    billboard: Billboard,
}

impl SpriteQuad {
    pub(crate) fn model(&self, mut surface: Surface) -> Model {
        let mut size = Vec2::ONE;
        if let Some(map) = &mut surface.maps.color {
            let whole = UVec2::from(map.texture.image().dimensions());
            let region = self.region.unwrap_or(ImageRegion {
                corner: UVec2::ZERO,
                size: whole,
            });
            let frame = region.size.max(UVec2::ONE).as_vec2() / self.grid.as_vec2();
            let [scale, corner] = [frame, region.corner.as_vec2()].map(|it| it / whole.as_vec2());
            map.image_from_uv = Affine2::from_translation(corner) * Affine2::from_scale(scale);
            map.sampling.is_atlas = true;
            size = frame / f32::from_bits(self.pixels_per_metre);
        }
        let mirror = Vec2::from(self.flip.map(|it| if it { -1.0 } else { 1.0 }));
        quad(
            surface,
            size * mirror,
            self.pivot.map(f32::from_bits).into(),
            self.billboard,
        )
    }
}

/// All of a text but its colour. Floats are held as their bits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TextBlock {
    text: String,
    pub(crate) fonts: Vec<String>,
    size: u32,
    width: u32,
    align: Align,
    billboard: Billboard,
}

impl TextBlock {
    pub(crate) fn model(&self, mut surface: Surface, typesetter: &mut Typesetter) -> Model {
        let [line, width] = [self.size, self.width].map(f32::from_bits);
        let width = Some(width / line)
            .filter(|it| *it > 0.0)
            .map(|it| it.min(1e4));
        let picture = typesetter.picture(&self.text, width, self.align);
        surface.maps.color = Some(TextureMap::new(Arc::new(Texture::new(picture.image))));
        quad(surface, picture.size * line, picture.pivot, self.billboard)
    }
}

pub(crate) fn decal_model(mut surface: Surface) -> Model {
    surface.placing = Placing::Decal;
    surface
        .maps
        .color
        .iter_mut()
        .for_each(|it| it.sampling.wrap = [Wrap::Clamp; 2]);
    Model::of_mesh(primitive_mesh(Primitive::Cube), surface)
}

fn quad(mut surface: Surface, size: Vec2, pivot: Vec2, billboard: Billboard) -> Model {
    static SQUARE: LazyLock<Arc<MeshData>> = LazyLock::new(|| {
        let corner = |[u, v]: [f32; 2]| Vertex {
            normal: [0.0, 0.0, 1.0],
            uv: [[u, v]; 2],
            ..Vertex::at([u, -v, 0.0])
        };
        let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]].map(corner);
        Arc::new(MeshData::new(corners.into(), vec![0, 1, 2, 0, 2, 3]).expect("it is a square"))
    });
    surface.placing = Placing::Sprite(billboard);
    surface
        .maps
        .color
        .iter_mut()
        .for_each(|it| it.sampling.wrap = [Wrap::Clamp; 2]);
    let corner = (pivot * size * Vec2::new(-1.0, 1.0)).extend(0.0);
    let model_from_part =
        Affine3A::from_scale_rotation_translation(size.extend(1.0), Quat::IDENTITY, corner);
    let part = ModelPart {
        mesh: SQUARE.clone(),
        surface,
        model_from_part,
        node: None,
        node_material: None,
    };
    let is_drawable = model_from_part.is_finite() && size.element_product() != 0.0;
    Model::new(Arc::default(), Vec::from_iter(is_drawable.then_some(part)))
}
