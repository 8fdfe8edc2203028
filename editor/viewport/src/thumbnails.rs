//! Small pictures of models and images, for the asset browser.

use std::any::Any;
use std::sync::{Arc, Weak};
use std::time::Duration;

use eframe::egui_wgpu::RenderState;
use egui::load::SizedTexture;
use egui::{ColorImage, Context, TextureHandle, TextureOptions};
use tenon_assets::{Assets, Model, Texture};
use tenon_render::{Gpu, Headless, Quality, RgbaImage};
use tenon_schema::FastMap;
use tenon_widgets::FileKind;

/// The longer side of a thumbnail, in pixels.
const SIDE: u32 = 160;
/// How many are made in one frame.
const MAX_PER_FRAME: usize = 2;

/// Makes thumbnails as they are asked for, and keeps them.
pub struct Thumbnails {
    gpu: Gpu,
    /// Made for the first model, as it compiles shaders.
    renderer: Option<Headless>,
    made: FastMap<String, Thumbnail>,
    /// The current frame, and how many it has made.
    spent: (u64, usize),
}

struct Thumbnail {
    /// The store hands out another one once the file has changed.
    source: Weak<dyn Any + Send + Sync>,
    texture: Option<TextureHandle>,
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
            made: FastMap::default(),
            spent: (0, 0),
        }
    }

    /// The picture of the model or image at a project-relative path, once it is ready. Ask only for
    /// those in sight: each loads its file into `assets`, which is [`Stage::assets`](tenon_stage::Stage::assets).
    pub fn get(&mut self, ctx: &Context, assets: &Assets, path: &str) -> Option<SizedTexture> {
        let source: Option<Arc<dyn Any + Send + Sync>> = match FileKind::of(path) {
            FileKind::Model => assets.model(path).map(|model| model as _),
            FileKind::Image => assets.texture(path).map(|texture| texture as _),
            _ => return None,
        };
        match source {
            Some(source) => self.refresh(ctx, path, source),
            None => ctx.request_repaint_after(Duration::from_millis(50)),
        }
        let texture = self.made.get(path)?.texture.as_ref();
        texture.map(SizedTexture::from_handle)
    }

    fn refresh(&mut self, ctx: &Context, path: &str, source: Arc<dyn Any + Send + Sync>) {
        let weak = Arc::downgrade(&source);
        let made = self.made.get(path);
        if made.is_some_and(|made| made.source.ptr_eq(&weak)) {
            return;
        }
        let (frame, (last_frame, count)) = (ctx.cumulative_frame_nr(), self.spent);
        self.spent = (frame, if last_frame == frame { count + 1 } else { 1 });
        if self.spent.1 > MAX_PER_FRAME {
            return ctx.request_repaint();
        }
        let image = match source.downcast::<Model>() {
            Ok(model) => self.of_model(path, model),
            Err(other) => other.downcast_ref::<Texture>().map(|it| shrunk(it.image())),
        };
        let texture = image.map(|image| ctx.load_texture(path, image, TextureOptions::LINEAR));
        let source = weak;
        self.made.insert(path.into(), Thumbnail { source, texture });
    }

    fn of_model(&mut self, path: &str, model: Arc<Model>) -> Option<ColorImage> {
        let quality = Quality {
            shadow_size: 512,
            ..Quality::for_adapter(&self.gpu.adapter)
        };
        let renderer = self
            .renderer
            .get_or_insert_with(|| Headless::on(self.gpu.clone(), quality));
        let image = renderer
            .thumbnail(model, SIDE)
            .inspect_err(|error| tracing::warn!("no thumbnail for {path}: {error}"));
        let size = [SIDE as usize; 2];
        Some(ColorImage::from_rgba_premultiplied(size, &image.ok()?))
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
