//! Dialogs. All are inside the window, since a desktop may provide none.

mod delete;
mod naming;
mod notices;
mod picker;
mod question;
mod relink;
mod remote;

use egui::{Align, Align2, Context, Id, Key, Layout, Modal, Modifiers, Ui, vec2};
use tenon_core::{Error, Pending, Reply};

pub use delete::DeleteDialog;
pub use naming::{NamingDialog, NewAsset};
pub use notices::Notices;
pub use picker::{SearchChoice, SearchDialog};
pub use question::{Question, QuestionDialog};
pub use relink::RelinkDialog;
pub use remote::RemoteDisplay;

use crate::drawing::primary_button;
use crate::workspace::POLL_INTERVAL;

/// The core's answer, once it has come. Until then, the window keeps looking.
pub fn take_answer(ctx: &Context, pending: &mut Option<Pending>) -> Option<Result<Reply, Error>> {
    let answer = pending.as_ref()?.poll();
    match answer {
        Some(_) => *pending = None,
        None => ctx.request_repaint_after(POLL_INTERVAL),
    }
    answer
}

/// Shows a dialog over everything. Gives what `content` gives, and whether Escape was pressed.
fn modal<T>(ctx: &Context, title: &str, content: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    let id = Id::unique(("dialog", title));
    let offset = vec2(0.0, ctx.content_rect().height() * 0.18);
    let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, offset);
    let response = Modal::new(id)
        .area(area)
        .frame(egui::Frame::window(&ctx.global_style()))
        .show(ctx, |ui| {
            ui.set_width(480.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading(title);
            content(ui)
        });
    let escaped = response.is_top_modal && take_key(ctx, Key::Escape);
    (response.inner, escaped)
}

/// Whether `key` was pressed alone. Nothing else then sees the press.
fn take_key(ctx: &Context, key: Key) -> bool {
    ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}

/// Whether Enter stands for the main button now. On a button that was reached with Tab, it is that button's.
fn take_enter(ctx: &Context) -> bool {
    let on_button = ctx.memory(|memory| memory.focused().is_some()) && !ctx.text_edit_focused();
    !on_button && take_key(ctx, Key::Enter)
}

/// The row at the foot of a dialog, with the main choice last. Gives the index of the one clicked.
fn buttons(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(4.0);
    let mut clicked = None;
    let size = vec2(ui.available_width(), 26.0);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding = vec2(14.0, 5.0);
        for (index, label) in labels.iter().enumerate().rev() {
            let response = if index + 1 == labels.len() {
                primary_button(ui, label)
            } else {
                ui.button(*label)
            };
            if response.clicked() {
                clicked = Some(index);
            }
        }
    });
    clicked
}

/// Says why something did not happen. Gives whether it stays open.
pub fn failure(ctx: &Context, text: &str) -> bool {
    let (dismissed, escaped) = modal(ctx, "That did not work", |ui| {
        ui.add(egui::Label::new(text).selectable(true));
        buttons(ui, &["OK"]).is_some() || take_key(ctx, Key::Enter)
    });
    !dismissed && !escaped
}
