//! The rendered stage as an egui texture, drawn again only when it would differ.

use eframe::egui_wgpu::RenderState;
use egui::{Color32, Painter, Rect, TextureId, pos2};
use tenon_render::wgpu::FilterMode;
use tenon_render::{Options, Quality, Renderer, Target};
use tenon_schema::Entity;
use tenon_stage::{Stage, View};
use tenon_widgets::{ClipPreview, share_assets};

use crate::screen::Screen;

const PREVIEW_INTERVAL: std::time::Duration = std::time::Duration::from_millis(30);

/// Draws the stage on the window's device. Its pictures share its meshes and textures.
pub(crate) struct StagePainter {
    renderer: Renderer,
    pub scene: Picture,
    pub camera_preview: Picture,
}

/// One of a [`StagePainter`]'s pictures.
#[derive(Clone, Copy)]
pub(crate) enum PictureKind<'a> {
    /// What fills the viewport.
    Scene {
        grid: bool,
        selected: &'a [Entity],
        /// Whether the selection's particles and shaders move by themselves, as outside play.
        previews_effects: bool,
    },
    CameraPreview,
}

pub(crate) struct Picture {
    gpu: RenderState,
    target: Target,
    texture: TextureId,
    drawn: Option<RenderInputs>,
    selected: Vec<Entity>,
    selected_at: f64,
    preview: Option<ClipPreview>,
    pub renders: u64,
}

/// All but the selection and the preview that a picture depends on.
#[derive(Clone, Copy, PartialEq)]
struct RenderInputs {
    stage_revision: u64,
    view: View,
    size: [u32; 2],
    pixels_per_point: f32,
    grid: bool,
    effect_preview: Option<f64>,
}

impl StagePainter {
    pub fn new(gpu: &RenderState) -> Self {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::for_adapter(&gpu.adapter));
        Self {
            scene: Picture::new(gpu, &renderer),
            camera_preview: Picture::new(gpu, &renderer),
            renderer,
        }
    }

    pub fn paint(&mut self, painter: &Painter, stage: &Stage, screen: &Screen, kind: PictureKind) {
        let (picture, grid, selected) = match kind {
            PictureKind::Scene { grid, selected, .. } => (&mut self.scene, grid, selected),
            PictureKind::CameraPreview => (&mut self.camera_preview, false, &[][..]),
        };
        let is_previewed = matches!(
            kind,
            PictureKind::Scene {
                previews_effects: true,
                ..
            }
        ) && stage.has_preview(selected);
        let now = painter.ctx().input(|input| input.time);
        if picture.selected != selected {
            picture.selected_at = now;
        }
        let effect_preview = is_previewed.then_some(now - picture.selected_at);
        if is_previewed {
            painter.ctx().request_repaint_after(PREVIEW_INTERVAL);
        }
        let pixels_per_point = painter.pixels_per_point();
        let size = [screen.rect.width(), screen.rect.height()]
            .map(|side| (side * pixels_per_point).round() as u32);
        let inputs = RenderInputs {
            stage_revision: stage.revision(),
            view: screen.view,
            size,
            pixels_per_point,
            grid,
            effect_preview,
        };
        let before = picture.drawn.replace(inputs);
        if before.is_none_or(|before| before.size != size) {
            picture.set_target(self.renderer.target(size));
        }
        share_assets(painter.ctx(), stage.assets());
        let preview = ClipPreview::current(painter.ctx());
        let preview = preview.filter(|preview| selected.contains(&preview.entity));
        if before != Some(inputs) || picture.selected != selected || picture.preview != preview {
            let pose =
                (preview.as_ref()).and_then(|it| stage.preview(it.entity, &it.clip, it.time));
            picture.preview = preview;
            selected.clone_into(&mut picture.selected);
            let options = Options {
                grid,
                all_widgets: screen.view == stage.game_view(screen.view.aspect),
                selected,
                preview: pose.as_ref(),
                effect_preview,
                outline_pixels: 2.0 * pixels_per_point,
                ..Options::default()
            };
            (self.renderer).render(stage, &screen.view, &options, &picture.target);
            picture.renders += 1;
        }
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(picture.texture, screen.rect, whole, Color32::WHITE);
    }
}

impl Picture {
    fn new(gpu: &RenderState, renderer: &Renderer) -> Self {
        let target = renderer.target([1, 1]);
        let (mut textures, view) = (gpu.renderer.write(), target.encoded_view());
        let texture = textures.register_native_texture(&gpu.device, view, FilterMode::Linear);
        Self {
            gpu: gpu.clone(),
            target,
            texture,
            drawn: None,
            selected: Vec::new(),
            selected_at: 0.0,
            preview: None,
            renders: 0,
        }
    }

    fn set_target(&mut self, target: Target) {
        self.target = target;
        let (device, view) = (&self.gpu.device, self.target.encoded_view());
        let (mut textures, filter) = (self.gpu.renderer.write(), FilterMode::Linear);
        textures.update_egui_texture_from_wgpu_texture(device, view, filter, self.texture);
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        self.gpu.renderer.write().free_texture(&self.texture);
    }
}
