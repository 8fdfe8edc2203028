//! Small pictures of models, images and prefabs, for the asset browser and the pickers.

mod prefab;

use std::any::Any;
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use eframe::egui_wgpu::RenderState;
use egui::load::SizedTexture;
use egui::{ColorImage, Context, TextureHandle, TextureOptions};
use tenon_assets::{Assets, Model, Texture};
use tenon_render::{Gpu, Headless, Options, Quality, RenderError, RgbaImage};
use tenon_scene::Prefabs;
use tenon_schema::FastMap;
use tenon_stage::{Lens, Stage, View};
use tenon_widgets::FileKind;

use self::prefab::StagedPrefab;

/// The longer side of a thumbnail, in pixels.
const SIDE: u32 = 160;
/// How many are made in one frame.
const MAX_PER_FRAME: usize = 2;
/// No load starts behind this many, or those in sight would wait for all that were scrolled past.
const MAX_LOADING: usize = 16;
/// Past this many, the half that was in sight longest ago is dropped.
const MAX_KEPT: usize = 1024;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A model, a texture or a prefab's document. Another takes its place once the file has changed.
type Source = Arc<dyn Any + Send + Sync>;
/// The files that a picture shows, each as it was then. A missing prefab has no source.
type Inputs = Vec<(String, Option<Weak<dyn Any + Send + Sync>>)>;

/// Makes thumbnails as they are asked for, and keeps them.
pub struct Thumbnails {
    gpu: Gpu,
    /// Made for the first model, as it compiles shaders.
    renderer: Option<Headless>,
    prefabs: Arc<Prefabs>,
    /// The prefab that is being put on a stage.
    staging: Option<(String, JoinHandle<StagedPrefab>)>,
    made: FastMap<String, Thumbnail>,
    /// The current frame, and how many it has made.
    spent: (u64, usize),
}

struct Thumbnail {
    inputs: Inputs,
    /// `None` if there is nothing to see.
    texture: Option<TextureHandle>,
    /// The last frame that asked for it.
    frame: u64,
}

impl Thumbnails {
    /// Draws on the window's device.
    pub fn new(render_state: &RenderState) -> Self {
        Self {
            gpu: Gpu {
                adapter: render_state.adapter.clone(),
                device: render_state.device.clone(),
                queue: render_state.queue.clone(),
            },
            renderer: None,
            prefabs: Arc::default(),
            staging: None,
            made: FastMap::default(),
            spent: (0, 0),
        }
    }

    /// Takes the prefabs to draw from now on, which are [`View::prefabs`](tenon_core::View::prefabs).
    pub fn set_prefabs(&mut self, prefabs: &Arc<Prefabs>) {
        self.prefabs = prefabs.clone();
    }

    /// The picture of the model, image or prefab at a project-relative path, once it is ready. Ask only
    /// for those in sight: each loads its files into `assets`, which is [`Stage::assets`].
    pub fn get(&mut self, ctx: &Context, assets: &Assets, path: &str) -> Option<SizedTexture> {
        let kind = FileKind::of(path);
        if !matches!(kind, FileKind::Model | FileKind::Image | FileKind::Prefab) {
            return None;
        }
        self.take_staged(ctx);
        if !self.is_current(assets, path) {
            ctx.request_repaint_after(POLL_INTERVAL);
            match kind {
                _ if assets.pending() >= MAX_LOADING => {}
                FileKind::Prefab => self.start_staging(assets, path),
                _ => self.make_from_file(ctx, assets, path),
            }
        }
        let made = self.made.get_mut(path)?;
        made.frame = ctx.cumulative_frame_nr();
        made.texture.as_ref().map(SizedTexture::from_handle)
    }

    fn is_current(&self, assets: &Assets, path: &str) -> bool {
        let is_same = |(path, then): &(String, Option<Weak<_>>)| match (
            source(&self.prefabs, assets, path),
            then,
        ) {
            (Some(now), Some(then)) => then.ptr_eq(&Arc::downgrade(&now)),
            (now, then) => now.is_none() && then.is_none(),
        };
        (self.made.get(path)).is_some_and(|made| made.inputs.iter().all(is_same))
    }

    /// Whether this frame has time for one more.
    fn may_make(&mut self, ctx: &Context) -> bool {
        let (frame, (last_frame, count)) = (ctx.cumulative_frame_nr(), self.spent);
        self.spent = (frame, if last_frame == frame { count + 1 } else { 1 });
        ctx.request_repaint();
        self.spent.1 <= MAX_PER_FRAME
    }

    fn make_from_file(&mut self, ctx: &Context, assets: &Assets, path: &str) {
        let Some(source) = source(&self.prefabs, assets, path).filter(|_| self.may_make(ctx))
        else {
            return;
        };
        let inputs = vec![(path.into(), Some(Arc::downgrade(&source)))];
        let image = match source.downcast::<Model>() {
            Ok(model) => self.draw(path, |renderer| renderer.thumbnail(model, SIDE)),
            Err(other) => other.downcast_ref::<Texture>().map(|it| shrunk(it.image())),
        };
        self.keep(ctx, path, inputs, image);
    }

    fn start_staging(&mut self, assets: &Assets, path: &str) {
        if self.staging.is_none() {
            let (prefabs, assets, own) = (self.prefabs.clone(), assets.clone(), path.to_owned());
            let thread = std::thread::spawn(move || StagedPrefab::new(&prefabs, assets, &own));
            self.staging = Some((path.into(), thread));
        }
    }

    fn take_staged(&mut self, ctx: &Context) {
        let is_ready = (self.staging.as_ref()).is_some_and(|(_, thread)| thread.is_finished());
        if is_ready
            && self.may_make(ctx)
            && let Some((path, thread)) = self.staging.take()
        {
            // A panic has reported itself, and is not tried again.
            let StagedPrefab { stage, inputs } = thread.join().unwrap_or_default();
            let image = stage.and_then(|stage| self.draw_stage(&path, &stage));
            self.keep(ctx, &path, inputs, image);
        }
    }

    fn draw_stage(&mut self, path: &str, stage: &Stage) -> Option<ColorImage> {
        let view = View {
            lens: Lens::Perspective { fov_y_radians: 0.5 },
            ..stage.overview(1.0)
        };
        let view = view.framing(stage.total_bounds()?);
        let options = Options {
            sky: false,
            all_widgets: false,
            ..Options::default()
        };
        self.draw(path, |it| it.render(stage, &view, [SIDE; 2], &options))
    }

    fn draw(
        &mut self,
        path: &str,
        draw: impl FnOnce(&mut Headless) -> Result<RgbaImage, RenderError>,
    ) -> Option<ColorImage> {
        let quality = Quality {
            shadow_size: 512,
            ..Quality::for_adapter(&self.gpu.adapter)
        };
        let renderer = self
            .renderer
            .get_or_insert_with(|| Headless::on(self.gpu.clone(), quality));
        let image =
            draw(renderer).inspect_err(|error| tracing::warn!("no thumbnail for {path}: {error}"));
        let size = [SIDE as usize; 2];
        Some(ColorImage::from_rgba_premultiplied(size, &image.ok()?))
    }

    fn keep(&mut self, ctx: &Context, path: &str, inputs: Inputs, image: Option<ColorImage>) {
        let frame = ctx.cumulative_frame_nr();
        if self.made.len() >= MAX_KEPT {
            let mut frames = Vec::from_iter(self.made.values().map(|it| it.frame));
            let (_, &mut middle, _) = frames.select_nth_unstable(self.made.len() / 2);
            (self.made).retain(|_, it| it.frame > middle || it.frame + 1 >= frame);
        }
        let thumbnail = Thumbnail {
            inputs,
            texture: image.map(|image| ctx.load_texture(path, image, TextureOptions::LINEAR)),
            frame,
        };
        self.made.insert(path.into(), thumbnail);
    }
}

/// Asking for a model or an image starts to load it.
fn source(prefabs: &Prefabs, assets: &Assets, path: &str) -> Option<Source> {
    match FileKind::of(path) {
        FileKind::Model => assets.model(path).map(|model| model as _),
        FileKind::Image => assets.texture(path).map(|texture| texture as _),
        _ => prefabs.get(path).ok().map(|document| document.clone() as _),
    }
}

/// Averages a few samples a pixel, so that the cost does not grow with the image.
fn shrunk(image: &RgbaImage) -> ColorImage {
    const SAMPLES: u32 = 3;
    let (width, height) = image.dimensions();
    let [small_width, small_height] =
        [width, height].map(|side| (side * SIDE / width.max(height)).max(1));
    let (across, down) = (small_width * SAMPLES, small_height * SAMPLES);
    let sampled = RgbaImage::from_fn(across, down, |x, y| {
        image[(x * width / across, y * height / down)]
    });
    let small = image::imageops::thumbnail(&sampled, small_width, small_height);
    ColorImage::from_rgba_unmultiplied([small_width as usize, small_height as usize], &small)
}
