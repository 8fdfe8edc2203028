//! A menu plugin: a toggle, a radio submenu and a command. The game leaves it out.

use tenon_kit::prelude::*;

use crate::spawning::SpawnPoint;

/// What to write above a Spawn Point.
#[derive(Attribute, Clone, Default, PartialEq)]
enum Label {
    #[default]
    Name,
    Position,
    Radius,
}

/// Helps with laying out spawn points.
#[derive(EditorMenuPlugin)]
struct DebugMenu {
    /// Writes a label above each Spawn Point.
    #[menu(Debug, "Show Spawn Labels", shortcut = "Ctrl+Shift+L")]
    show_labels: bool,
    /// What those labels say.
    #[menu(Debug, "Spawn Label")]
    label: Label,
}

impl MenuPlugin for DebugMenu {
    fn on_editor_update(&mut self, cx: &mut Context, _dt: f32) {
        if !self.show_labels {
            return;
        }
        for point in cx.all::<SpawnPoint>() {
            let position = cx.position_of(&point);
            let text = match self.label {
                Label::Name => cx.name_of(&point),
                Label::Position => format!("{position:.1}"),
                Label::Radius => format!("{} m", point.radius),
            };
            cx.debug_text(position + Vec3::Y, text, point.tint);
        }
    }
}

#[actions]
impl DebugMenu {
    /// Selects every Spawn Point in the scene.
    #[menu(Debug, "Select Spawn Points", enabled = Self::has_spawn_points)]
    fn select_spawn_points(&mut self, cx: &mut Context) {
        cx.select(cx.entities_with::<SpawnPoint>());
    }

    #[action(skip)]
    fn has_spawn_points(&self, cx: &Context) -> bool {
        cx.entities_with::<SpawnPoint>().next().is_some()
    }
}
