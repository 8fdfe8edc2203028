//! The functions that authors write and Tenon calls.

use tenon_schema::{Contact, Geometry, HookName, Markers, MenuRoot, ToolInput};

use crate::{Context, Panel, SceneView};

/// The hooks of a component or a kind of entity. Each does nothing unless you write it.
///
/// An instance goes through `on_create` (only when first made), `on_attach`, `on_start`, any number
/// of `on_fixed_update` and `on_update`, `on_stop` and `on_detach`. Outside play, it gets only
/// `on_create`, `on_attach`, `on_detach` and the editor's hooks.
///
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(ComponentPlugin)]
/// struct Mine;
///
/// impl ScenePlugin for Mine {
///     fn on_create(&mut self, cx: &mut Context) {
///         cx.set_builtin(cx.entity(), Collider { trigger: true, ..Collider::default() });
///     }
///
///     fn on_contact(&mut self, cx: &mut Context, contact: &Contact) {
///         cx.destroy(contact.other);
///     }
///
///     fn markers(&self, markers: &mut Markers) {
///         markers.icon(Icon::Bolt, Color::RED);
///     }
/// }
/// ```
#[expect(unused_variables, reason = "the names are documentation")]
pub trait ScenePlugin: 'static {
    /// A user or code just made it; it was not loaded. In the editor, what this does is saved.
    fn on_create(&mut self, cx: &mut Context<'_>) {
        cx.note_unused::<Self>(HookName::Create);
    }

    /// It is in a world. In the editor, what this does is never saved, and is dropped before the
    /// instance attaches again.
    fn on_attach(&mut self, cx: &mut Context<'_>) {
        cx.note_unused::<Self>(HookName::Attach);
    }

    /// It begins to play. All that arrived with it has attached.
    fn on_start(&mut self, cx: &mut Context<'_>) {
        cx.note_unused::<Self>(HookName::Start);
    }

    /// A step of 1/60 s. A frame has none or several, before its `on_update`.
    // `Sized` keeps the two updates out of the vtable. With one caller left, each is inlined into its loop.
    fn on_fixed_update(&mut self, cx: &mut Context<'_>, dt: f32)
    where
        Self: Sized,
    {
        cx.note_unused::<Self>(HookName::FixedUpdate);
    }

    /// A frame, of `dt` seconds.
    fn on_update(&mut self, cx: &mut Context<'_>, dt: f32)
    where
        Self: Sized,
    {
        cx.note_unused::<Self>(HookName::Update);
    }

    /// A collider of its entity, or of its entity's body, began to touch another, or a trigger.
    fn on_contact(&mut self, cx: &mut Context<'_>, contact: &Contact) {}

    /// Those two ceased to touch.
    fn on_contact_end(&mut self, cx: &mut Context<'_>, contact: &Contact) {}

    /// The player worked its entity's widget: clicked a button or a toggle, moved a slider, or pressed
    /// Enter in a text field. This runs before the frame's `on_update`.
    fn on_click(&mut self, cx: &mut Context<'_>) {}

    /// New code has taken it over in play.
    fn on_reload(&mut self, cx: &mut Context<'_>) {}

    /// It stops playing: it was removed, its entity was destroyed, or the scene or game ends.
    fn on_stop(&mut self, cx: &mut Context<'_>) {
        cx.note_unused::<Self>(HookName::Stop);
    }

    /// It leaves the world. Its entity can still be read.
    fn on_detach(&mut self, cx: &mut Context<'_>) {
        cx.note_unused::<Self>(HookName::Detach);
    }

    /// A user wants `field` to have the value that it has in this call. Change the field to adjust
    /// the edit, or return why it is refused.
    fn on_editor_changing(&mut self, cx: &Context<'_>, field: &str) -> Result<(), String> {
        Ok(())
    }

    /// The editor changed `field`: by an edit, undo, redo or a prefab. After an edit, attributes that
    /// this sets join its undo step. Anything else that it does is never saved.
    fn on_editor_changed(&mut self, cx: &mut Context<'_>, field: &str) {}

    /// The mesh of a kind of entity. It is built again when an attribute changes.
    fn geometry(&self) -> Option<Geometry> {
        None
    }

    /// What the editor draws for it outside play.
    fn markers(&self, markers: &mut Markers) {}

    /// Lays out its part of the inspector, in place of the usual form. It runs whenever the editor
    /// may have something new to show, also in play.
    fn on_inspect(&self, scene: &SceneView<'_>, panel: &mut Panel) {
        panel.keep_usual_form();
    }
}

/// The hooks of an `EditorMenuPlugin`. Each does nothing unless you write it.
///
/// A reload runs `on_unload` on the old code. The new code gets its values, then `on_load`, then one
/// `on_menu_did_change` for each item that has a value.
///
/// ```
/// # use tenon_kit::prelude::*;
/// #[derive(EditorMenuPlugin)]
/// struct Horizon;
///
/// impl MenuPlugin for Horizon {
///     fn on_editor_update(&mut self, cx: &mut Context, _dt: f32) {
///         cx.debug_line(Vec3::NEG_X * 100.0, Vec3::X * 100.0, Color::YELLOW);
///     }
/// }
/// ```
#[expect(unused_variables, reason = "the names are documentation")]
pub trait MenuPlugin: 'static {
    /// It was loaded, in edit mode or into a game that the editor plays.
    fn on_load(&mut self, cx: &mut Context<'_>) {}

    /// It is about to go.
    fn on_unload(&mut self, cx: &mut Context<'_>) {}

    /// A scene was loaded or cleared, or the project closes.
    fn on_scene_reset(&mut self, cx: &mut Context<'_>) {}

    /// Play started or stopped.
    fn on_play_mode_changed(&mut self, cx: &mut Context<'_>, playing: bool) {}

    /// Time passed in edit mode.
    fn on_editor_update(&mut self, cx: &mut Context<'_>, dt: f32) {}

    /// A menu is about to show. Set fields here to refresh their checkmarks.
    fn on_menu_will_open(&mut self, cx: &mut Context<'_>, root: MenuRoot) {}

    /// The item at `path` got a value.
    fn on_menu_did_change(&mut self, cx: &mut Context<'_>, root: MenuRoot, path: &str) {}

    /// The pointer was used in the viewport while this `#[plugin(tool)]` is active. A whole gesture
    /// is one undo step.
    fn on_tool_input(&mut self, cx: &mut Context<'_>, input: &ToolInput) {}

    /// Lays out a dockable panel of its own. It runs whenever the editor may have something new to show.
    fn on_inspect(&self, scene: &SceneView<'_>, panel: &mut Panel) {
        panel.keep_usual_form();
    }
}
