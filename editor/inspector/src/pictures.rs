//! The images that layouts show. The window makes their textures, after each frame.

use egui::load::SizedTexture;
use egui::{Color32, Context, Id, Rect, Role, Sense, Ui, Vec2, WidgetInfo, pos2, vec2};
use tenon_schema::{FastMap, FastSet};
use tenon_widgets::{Icon, paint_icon};

use crate::entry::paint_box;

#[derive(Default)]
pub(crate) struct Pictures {
    /// The paths that are in sight in this frame, and what they are drawn on.
    wanted: FastSet<String>,
    ctx: Option<Context>,
    /// Only of those in sight, since the window frees a texture once its file changes.
    textures: FastMap<String, SizedTexture>,
    /// Width over height, which is kept so that scrolling moves nothing.
    aspects: FastMap<String, f32>,
}

impl Pictures {
    pub fn load(&mut self, mut load: impl FnMut(&str) -> Option<SizedTexture>) {
        let (before, ctx) = (std::mem::take(&mut self.textures), self.ctx.take());
        for path in self.wanted.drain() {
            let Some(texture) = load(&path) else { continue };
            if let Some(ctx) = ctx.as_ref().filter(|_| before.get(&path) != Some(&texture)) {
                (self.aspects).insert(path.clone(), texture.size.x / texture.size.y);
                ctx.request_repaint();
            }
            self.textures.insert(path, texture);
        }
    }

    /// A picture is square until it has loaded.
    pub fn size(&self, path: &str, height: f32) -> Vec2 {
        vec2(self.aspects.get(path).unwrap_or(&1.0) * height, height)
    }

    /// A picture that is too wide shrinks to fit.
    pub fn ui(&mut self, ui: &mut Ui, id: Id, path: &str, height: f32) {
        let size = self.size(path, height);
        let (_, rect) = ui.allocate_space(size * (ui.available_width() / size.x).clamp(0.0, 1.0));
        if !ui.is_rect_visible(rect) {
            return;
        }
        self.wanted.insert(path.into());
        self.ctx = Some(ui.ctx().clone());
        let response = ui.interact(rect, id, Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, path));
        if let Some(texture) = self.textures.get(path) {
            let all = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(texture.id, rect, all, Color32::WHITE);
        } else {
            paint_box(ui, rect, true, false);
            let (size, color) = (rect.height().min(16.0), ui.visuals().weak_text_color());
            paint_icon(ui, rect.center(), Icon::Image, size, color);
        }
    }
}
