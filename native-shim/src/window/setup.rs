//! The window's title, icon, size and cursor.

use std::num::NonZeroU16;

use tenon_schema::glam::Vec2;
use tenon_stage::Assets;
use winit::dpi::LogicalSize;
use winit::window::{CursorGrabMode, Fullscreen, Icon, Window, WindowAttributes};

use crate::play::GameRun;

const ICON_SIDE: u32 = 128;

pub(super) fn attributes(play: &GameRun, assets: &Assets) -> WindowAttributes {
    let (settings, dir) = (&play.settings, play.game.root().project());
    let attributes = Window::default_attributes().with_title(settings.title_in(dir));
    #[cfg(target_os = "linux")]
    let attributes = {
        let id = settings.id_in(dir);
        // Desktops find the game's launcher by this, under X11 too.
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, &id, &id)
    };
    #[cfg(target_os = "ios")]
    let attributes = winit::platform::ios::WindowAttributesExtIOS::with_prefers_status_bar_hidden(
        attributes, true,
    );
    if cfg!(target_os = "ios") {
        return attributes;
    }
    // No graphics device draws to a larger one.
    let side = |side: NonZeroU16| side.get().min(8192);
    let [width, height] = settings.window.map_or([1280, 720], |size| size.map(side));
    attributes
        .with_inner_size(LogicalSize::new(width, height))
        .with_fullscreen(settings.fullscreen.then_some(Fullscreen::Borderless(None)))
        .with_window_icon(settings.icon.as_ref().and_then(|path| icon(assets, path)))
}

/// The store reports a file that is bad.
fn icon(assets: &Assets, path: &str) -> Option<Icon> {
    let texture = assets.texture(path).or_else(|| {
        assets.wait();
        assets.texture(path)
    })?;
    let image = image::imageops::thumbnail(texture.image(), ICON_SIDE, ICON_SIDE);
    Icon::from_rgba(image.into_raw(), ICON_SIDE, ICON_SIDE).ok()
}

/// The size of the picture, in pixels.
pub(super) fn size(window: &Window) -> [u32; 2] {
    // There the inner size is only the part that no notch covers.
    if cfg!(target_os = "ios") {
        window.outer_size().into()
    } else {
        window.inner_size().into()
    }
}

/// As in [`InputEvent::SafeArea`](tenon_schema::InputEvent::SafeArea).
pub(super) fn safe_area(window: &Window) -> [Vec2; 2] {
    if !cfg!(target_os = "ios") {
        return Default::default();
    }
    let [inner, outer] = [window.inner_position(), window.outer_position()]
        .map(|it| Vec2::from(<[f32; 2]>::from(it.unwrap_or_default())));
    let [safe, whole] = [window.inner_size(), window.outer_size()]
        .map(|it| Vec2::from(<[f32; 2]>::from(it)).max(Vec2::ONE));
    [
        (inner - outer) / whole,
        1.0 - (inner - outer + safe) / whole,
    ]
    .map(|it| it.max(Vec2::ZERO))
}

/// Lets an input method or a keyboard on the screen type into the rectangle with this corner and size.
pub(super) fn show_input_method(window: &Window, area: Option<(Vec2, Vec2)>) {
    window.set_ime_allowed(area.is_some());
    if let Some((corner, size)) = area {
        window.set_ime_cursor_area(
            winit::dpi::PhysicalPosition::new(corner.x, corner.y),
            winit::dpi::PhysicalSize::new(size.x, size.y),
        );
    }
}

/// Returns whether it took effect. It may not while the window is hidden, or in a drag.
pub(super) fn lock_cursor(window: &Window, locked: bool) -> bool {
    let grab = |mode| window.set_cursor_grab(mode).is_ok();
    let done = if locked {
        // Each system has only one of the two.
        grab(CursorGrabMode::Locked) || grab(CursorGrabMode::Confined)
    } else {
        grab(CursorGrabMode::None)
    };
    if done {
        window.set_cursor_visible(!locked);
    }
    done
}
