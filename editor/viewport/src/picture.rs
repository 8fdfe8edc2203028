//! The rendered stage as an egui texture, drawn again only when it would differ.

use eframe::egui_wgpu::RenderState;
use egui::{Color32, Painter, Rect, TextureId, pos2};
use tenon_render::wgpu::FilterMode;
use tenon_render::{Options, Quality, Renderer, Target};
use tenon_schema::Entity;
use tenon_stage::{Stage, View};
use tenon_widgets::{ClipPreview, share_assets};

use crate::screen::Screen;

pub(crate) struct SceneTexture {
    gpu: RenderState,
    renderer: Renderer,
    target: Target,
    texture: TextureId,
    drawn: Option<RenderInputs>,
    selected: Vec<Entity>,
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
}

impl SceneTexture {
    pub fn new(gpu: &RenderState) -> Self {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::for_adapter(&gpu.adapter));
        let target = renderer.target([1, 1]);
        let (mut textures, view) = (gpu.renderer.write(), target.encoded_view());
        let texture = textures.register_native_texture(&gpu.device, view, FilterMode::Linear);
        Self {
            gpu: gpu.clone(),
            renderer,
            target,
            texture,
            drawn: None,
            selected: Vec::new(),
            preview: None,
            renders: 0,
        }
    }

    pub fn paint(
        &mut self,
        painter: &Painter,
        stage: &Stage,
        screen: &Screen,
        grid: bool,
        selected: &[Entity],
    ) {
        let pixels_per_point = painter.pixels_per_point();
        let size = [screen.rect.width(), screen.rect.height()]
            .map(|side| (side * pixels_per_point).round() as u32);
        let inputs = RenderInputs {
            stage_revision: stage.revision(),
            view: screen.view,
            size,
            pixels_per_point,
            grid,
        };
        let before = self.drawn.replace(inputs);
        if before.is_none_or(|before| before.size != size) {
            self.target = self.renderer.target(size);
            let (device, view) = (&self.gpu.device, self.target.encoded_view());
            let (mut textures, filter) = (self.gpu.renderer.write(), FilterMode::Linear);
            textures.update_egui_texture_from_wgpu_texture(device, view, filter, self.texture);
        }
        share_assets(painter.ctx(), stage.assets());
        let preview = ClipPreview::current(painter.ctx());
        let preview = preview.filter(|preview| selected.contains(&preview.entity));
        if before != Some(inputs) || self.selected != selected || self.preview != preview {
            let pose =
                (preview.as_ref()).and_then(|it| stage.preview(it.entity, &it.clip, it.time));
            self.preview = preview;
            selected.clone_into(&mut self.selected);
            let options = Options {
                grid,
                all_widgets: screen.view == stage.game_view(screen.view.aspect),
                selected,
                preview: pose.as_ref(),
                outline_pixels: 2.0 * pixels_per_point,
                ..Options::default()
            };
            self.renderer
                .render(stage, &screen.view, &options, &self.target);
            self.renders += 1;
        }
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(self.texture, screen.rect, whole, Color32::WHITE);
    }
}

impl Drop for SceneTexture {
    fn drop(&mut self) {
        self.gpu.renderer.write().free_texture(&self.texture);
    }
}
