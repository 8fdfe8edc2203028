//! View > Remote Display: the address and its QR code, sharing, and who is connected.

use std::time::Duration;

use egui::emath::GuiRounding;
use egui::{Align, Color32, Context, Label, Layout, Mesh, Rect, RichText, Sense, Ui, Vec2, vec2};
use qrcode::{EcLevel, QrCode};
use tenon_core::Core;
use tenon_remote::{Error, Remote};
use tenon_schema::{Entity, FastSet};
use tenon_widgets::{Icon, Palette, button, glyph};

use super::{buttons, modal};

const CODE_SIDE: f32 = 208.0;

/// The remote display, which stays on when its dialog closes.
#[derive(Default)]
pub struct RemoteDisplay {
    remote: Option<Remote>,
    is_open: bool,
    /// Which of the addresses shows, on a computer with several.
    address: usize,
    /// Why sharing failed.
    problem: Option<String>,
}

impl RemoteDisplay {
    pub fn open(&mut self, ctx: &Context, core: &Core) -> Result<(), Error> {
        if self.remote.is_none() {
            let ctx = ctx.clone();
            self.remote = Some(Remote::start(core, move || ctx.request_repaint())?);
        }
        self.is_open = true;
        Ok(())
    }

    /// A few words for the status bar, while it is on.
    pub fn summary(&self) -> Option<String> {
        let remote = self.remote.as_ref()?;
        let connected = remote.clients().iter().filter(|it| it.connected).count();
        Some(match connected {
            0 if remote.is_shared() => "Remote: shared".into(),
            0 => "Remote: on".into(),
            count => format!("Remote: {count} connected"),
        })
    }

    pub fn ui(&mut self, ctx: &Context, locked: &FastSet<Entity>) {
        let Some(remote) = &mut self.remote else {
            return;
        };
        remote.set_locked(locked);
        if !self.is_open {
            return;
        }
        ctx.request_repaint_after(Duration::from_secs(10));
        let (clicked, escaped) = modal(ctx, "Remote Display", |ui| {
            invitation(ui, remote, &mut self.address);
            let mut shared = remote.is_shared();
            let checkbox = ui.checkbox(&mut shared, "Share on the local network");
            if checkbox.changed() {
                self.problem = remote.share(shared).err().map(|error| error.to_string());
                self.address = 0;
            }
            match &self.problem {
                Some(problem) => ui.colored_label(Palette::of(ui).error, problem),
                None => ui.weak(
                    "Video and input are encrypted, but the page and the pairing are not. \
                     Share only on a network that you trust.",
                ),
            };
            ui.separator();
            clients(ui, remote);
            buttons(ui, &["Turn Off", "Done"])
        });
        self.is_open = clicked.is_none() && !escaped;
        if clicked == Some(0) {
            *self = Self::default();
        }
    }
}

fn invitation(ui: &mut Ui, remote: &Remote, chosen: &mut usize) {
    let invitation = remote.invitation();
    let url = &invitation.urls[*chosen % invitation.urls.len()];
    ui.horizontal_top(|ui| {
        qr_code(ui, url);
        ui.add_space(6.0);
        ui.vertical(|ui| {
            ui.label(match remote.is_shared() {
                true => "Scan the code, or open this address, on a device on the same network.",
                false => "This address works on this computer. Share it to use another device.",
            });
            ui.add(Label::new(RichText::new(url).monospace()).selectable(true));
            ui.horizontal(|ui| {
                if button(ui, Icon::Copy, "Copy Address").clicked() {
                    ui.ctx().copy_text(url.clone());
                }
                if invitation.urls.len() > 1 && button(ui, Icon::Network, "Next Address").clicked()
                {
                    *chosen += 1;
                }
            });
            ui.weak(format!(
                "Whoever has it can see and edit the scene. It pairs devices for {} more minutes.",
                invitation.expires_in.as_secs().div_ceil(60)
            ));
        });
    });
}

fn qr_code(ui: &mut Ui, text: &str) {
    /// The margin that scanners need, in modules.
    const QUIET: usize = 4;
    let code = QrCode::with_error_correction_level(text, EcLevel::M)
        .expect("an address is far shorter than a code can hold");
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(CODE_SIDE), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "QR Code"));
    let (width, scale) = (code.width(), ui.pixels_per_point());
    let module = (CODE_SIDE * scale / (width + 2 * QUIET) as f32).floor() / scale;
    let corner = (rect.center() - Vec2::splat(module * width as f32 / 2.0)).round_to_pixels(scale);
    let mut mesh = Mesh::default();
    for (index, color) in code.into_colors().into_iter().enumerate() {
        if color == qrcode::Color::Dark {
            let at = corner + vec2((index % width) as f32, (index / width) as f32) * module;
            mesh.add_colored_rect(Rect::from_min_size(at, Vec2::splat(module)), Color32::BLACK);
        }
    }
    ui.painter().rect_filled(rect, 6.0, Color32::WHITE);
    ui.painter().add(mesh);
}

fn clients(ui: &mut Ui, remote: &Remote) {
    let clients = remote.clients();
    if clients.is_empty() {
        ui.weak("Nobody is connected.");
    }
    for client in clients {
        ui.horizontal(|ui| {
            let palette = Palette::of(ui);
            let (color, state) = match client.connected {
                true => (palette.good, ""),
                false => (palette.weak, ", may reconnect"),
            };
            ui.colored_label(color, glyph(Icon::TabletSmartphone));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Disconnect").clicked() {
                    remote.disconnect(client.id);
                }
                ui.weak(format!("{}{state}", client.address));
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(&client.name).truncate())
                });
            });
        });
    }
}
