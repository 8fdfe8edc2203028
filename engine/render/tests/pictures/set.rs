//! A world to photograph, and ways to judge the photograph.

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use tenon_engine::{AssetRoot, World};
use tenon_render::{Gpu, Headless, Options, Quality};
use tenon_schema::{Builtin, Color, Entity, Light, Material, Mesh, Primitive, Transform};
use tenon_stage::{Stage, View, open_assets};

pub fn gpu() -> Gpu {
    static GPU: LazyLock<Gpu> =
        LazyLock::new(|| Gpu::open(&wgpu::Instance::default(), None).unwrap());
    GPU.clone()
}

/// Shared, so that each shader is compiled once.
pub fn headless() -> MutexGuard<'static, Headless> {
    static HEADLESS: LazyLock<Mutex<Headless>> =
        LazyLock::new(|| Mutex::new(Headless::on(gpu(), Quality::HIGH)));
    HEADLESS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Set {
    project: tempfile::TempDir,
    pub world: World,
    stage: Stage,
}

pub struct Picture {
    pub image: RgbaImage,
    view: View,
}

impl Set {
    pub fn new() -> Self {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join("assets")).unwrap();
        let stage = Stage::new(open_assets(AssetRoot::new(project.path())));
        Self {
            project,
            world: World::default(),
            stage,
        }
    }

    pub fn shape(&mut self, primitive: Primitive, position: Vec3, color: Color) -> Entity {
        let entity = self.spawn(position);
        self.put(entity, Mesh::from(primitive));
        self.put(entity, Material::from(color));
        entity
    }

    pub fn floor(&mut self) {
        let floor = self.shape(Primitive::Plane, Vec3::ZERO, Color::rgb(0.45, 0.45, 0.45));
        self.transform(floor, |t| t.scale = Vec3::splat(12.0));
    }

    /// A light that points at the origin.
    pub fn light(&mut self, light: Light, position: Vec3) -> Entity {
        let entity = self.spawn(position);
        self.transform(entity, |t| t.look_at(Vec3::ZERO));
        self.put(entity, light);
        entity
    }

    pub fn spawn(&mut self, position: Vec3) -> Entity {
        let entity = self.world.spawn("thing", None).unwrap();
        self.put(entity, Transform::from_translation(position));
        entity
    }

    pub fn spawn_under(&mut self, parent: Option<Entity>, component: impl Builtin) -> Entity {
        let entity = self.world.spawn("thing", parent).unwrap();
        self.put(entity, component);
        entity
    }

    pub fn put(&mut self, entity: Entity, component: impl Builtin) {
        self.world.set(entity, &component);
    }

    pub fn transform(&mut self, entity: Entity, change: impl FnOnce(&mut Transform)) {
        let mut transform = self.world.transform(entity).unwrap();
        change(&mut transform);
        self.put(entity, transform);
    }

    pub fn save(&self, path: &str, image: &RgbaImage) {
        image.save(self.project.path().join(path)).unwrap();
        self.stage.assets().file_changed(path);
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.project.path().join(path), contents).unwrap();
        self.stage.assets().file_changed(path);
    }

    /// An entity with one component.
    pub fn add(&mut self, position: Vec3, component: impl Builtin) -> Entity {
        let entity = self.spawn(position);
        self.put(entity, component);
        entity
    }

    pub fn edit<T: tenon_engine::OptionalBuiltin>(
        &mut self,
        entity: Entity,
        change: impl FnOnce(&mut T),
    ) {
        let mut component = self.world.get::<T>(entity).cloned().unwrap_or_default();
        change(&mut component);
        self.put(entity, component);
    }

    /// With the default options.
    pub fn shot(&mut self, view: &View) -> Picture {
        self.picture(view, &Options::default())
    }

    /// What the game shows, against the reference picture with this name.
    pub fn assert_game_looks_like(&mut self, name: &str) {
        let (stage, options) = (self.stage(), Options::default());
        let image = headless().render(stage, &stage.game_view(16.0 / 9.0), [480, 270], &options);
        assert_like_reference(name, &image.unwrap());
    }

    /// A camera that looks at a point.
    pub fn camera(&mut self, position: Vec3, target: Vec3, camera: tenon_schema::Camera) -> Entity {
        let entity = self.add(position, camera);
        self.transform(entity, |it| it.look_at(target));
        entity
    }

    pub fn stage(&mut self) -> &Stage {
        self.stage.sync(&self.world);
        self.stage.finish_loading();
        &self.stage
    }

    pub fn picture(&mut self, view: &View, options: &Options) -> Picture {
        let size = [(160.0 * view.aspect) as u32, 160];
        let image = headless()
            .render(self.stage(), view, size, options)
            .unwrap();
        Picture { image, view: *view }
    }
}

impl Picture {
    /// The pixel that shows a world point.
    pub fn at(&self, point: Vec3) -> Rgba<u8> {
        let size = Vec2::new(self.image.width() as f32, self.image.height() as f32);
        let pixel = (self.view.project(point).unwrap() * size).as_uvec2();
        self.image[(pixel.x, pixel.y)]
    }
}

/// Two by two pixels: red and green above blue and white.
pub fn quarters() -> RgbaImage {
    let colors = [RED, GREEN, BLUE, [255; 4]];
    RgbaImage::from_fn(2, 2, |x, y| Rgba(colors[(y * 2 + x) as usize]))
}

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

pub fn unlit(color: Color) -> Material {
    Material {
        unlit: true,
        ..color.into()
    }
}

pub fn brightness(pixel: Rgba<u8>) -> u32 {
    pixel.0[..3].iter().copied().map(u32::from).sum::<u32>() / 3
}

fn difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|lane| a[lane].abs_diff(b[lane])).max().unwrap()
}

#[track_caller]
pub fn assert_near(actual: Rgba<u8>, expected: [u8; 4]) {
    assert!(
        difference(actual.0, expected) <= 3,
        "{:?} is not near {expected:?}",
        actual.0
    );
}

/// Drivers differ along edges, so one pixel in a hundred may be far off.
pub fn assert_like_reference(name: &str, image: &RgbaImage) {
    let file = format!("{name}.png");
    // These let the tests run on a machine that they were not built on.
    let folder = |name, built: &str| PathBuf::from(std::env::var_os(name).unwrap_or(built.into()));
    let drawn = folder("TENON_PICTURES", env!("CARGO_TARGET_TMPDIR")).join(&file);
    image.save(&drawn).unwrap();
    let path = folder("CARGO_MANIFEST_DIR", env!("CARGO_MANIFEST_DIR"))
        .join("tests/pictures/reference")
        .join(file);
    let reference = image::open(&path).unwrap().into_rgba8();
    assert_eq!(image.dimensions(), reference.dimensions());
    let pairs = image.pixels().zip(reference.pixels());
    let off = pairs.filter(|(a, b)| difference(a.0, b.0) > 6).count();
    assert!(
        off * 100 <= image.pixels().len(),
        "{off} pixels differ; if {drawn:?} is right, copy it to {path:?}"
    );
}
