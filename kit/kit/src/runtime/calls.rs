//! Hooks that the host asks for on one instance.

use std::any::Any;

use tenon_schema::{Assignment, Call, Cursor, ElementNode, HookName, Value};

use super::Row;
use super::lifecycle::cursor_on;
use crate::{Context, MenuPlugin, Panel, SceneView};

impl Context<'_> {
    pub(crate) fn call(&mut self, row: Row<'_>, call: Call) {
        let field_name = |field: u32| row.pool.columns().fields[field as usize].1.name.as_str();
        match call {
            Call::Create => {
                self.scene_hook(row, HookName::Create, |plugin, cx| plugin.on_create(cx));
            }
            Call::Action(index) => self.action(row, index, false),
            Call::Toggle((index, on)) => self.action(row, index, on),
            Call::EditorChanged(field) => {
                self.deriving_hook(row, HookName::EditorChanged, |plugin, cx| {
                    plugin.on_editor_changed(cx, field_name(field))
                });
            }
            Call::Load => self.menu_hook(row, HookName::Load, &|plugin, cx| plugin.on_load(cx)),
            Call::Unload => {
                self.menu_hook(row, HookName::Unload, &|plugin, cx| plugin.on_unload(cx))
            }
            Call::SceneReset => self.menu_hook(row, HookName::SceneReset, &|plugin, cx| {
                plugin.on_scene_reset(cx)
            }),
            Call::PlayModeChanged(playing) => {
                self.menu_hook(row, HookName::PlayModeChanged, &|plugin, cx| {
                    plugin.on_play_mode_changed(cx, playing)
                });
            }
            Call::EditorUpdate(dt) => self.menu_hook(row, HookName::EditorUpdate, &|plugin, cx| {
                plugin.on_editor_update(cx, dt)
            }),
            Call::MenuWillOpen(root) => {
                self.menu_hook(row, HookName::MenuWillOpen, &|plugin, cx| {
                    plugin.on_menu_will_open(cx, root)
                });
            }
            Call::MenuDidChange(item) => {
                let menu = row
                    .pool
                    .menus()
                    .nth(item as usize)
                    .expect("an item that was described");
                self.menu_hook(row, HookName::MenuDidChange, &|plugin, cx| {
                    plugin.on_menu_did_change(cx, menu.root, menu.path)
                });
            }
            Call::Tool(input) => self.menu_hook(row, HookName::Tool, &|plugin, cx| {
                plugin.on_tool_input(cx, &input)
            }),
        }
    }

    fn action(&mut self, row: Row<'_>, action: u32, on: bool) {
        let run = row.pool.registration.info.actions[action as usize].run;
        let cursor = Cursor {
            action,
            ..cursor_on(row, HookName::Action)
        };
        self.enter(row, cursor, |cx| {
            row.with(|plugin| run(plugin as &mut dyn Any, cx, on))
        });
    }

    fn menu_hook(
        &mut self,
        row: Row<'_>,
        hook: HookName,
        run: &dyn Fn(&mut dyn MenuPlugin, &mut Self),
    ) {
        if let Some(erase) = row.pool.registration.menu {
            self.enter(row, cursor_on(row, hook), |cx| {
                row.with_as(erase, |plugin| run(plugin, cx))
            });
        }
    }

    pub(crate) fn menu_enabled(&mut self, row: Row<'_>) -> Vec<bool> {
        let cursor = cursor_on(row, HookName::MenuEnabled);
        let enabled = row.pool.menus().map(|menu| {
            self.enter(row, cursor, |cx| {
                row.with(|plugin| (menu.enabled)(plugin as &dyn Any, cx))
            })
        });
        enabled.map(|enabled| enabled == Some(true)).collect()
    }

    /// What `on_inspect` adds, if the type has that hook.
    pub(crate) fn lay_out(&mut self, row: Row<'_>) -> Option<Vec<ElementNode>> {
        let (hooks, mut panel) = (row.pool.registration, Panel::new());
        self.enter(row, cursor_on(row, HookName::Inspect), |cx| {
            let mut inner = Context::new(cx.state, cx.space, *cx.host.get_mut());
            inner.slot = cx.slot;
            let scene = &SceneView(inner);
            match (hooks.scene, hooks.menu) {
                (Some(erase), _) => row.read_as(erase, |it| it.on_inspect(scene, &mut panel)),
                (_, Some(erase)) => row.read_as(erase, |it| it.on_inspect(scene, &mut panel)),
                (None, None) => panel.keep_usual_form(),
            }
        })?;
        panel.finish()
    }

    /// Tries an edit on the instance, and puts its attributes back.
    pub(crate) fn review_edit(&mut self, row: Row<'_>, edit: &Assignment) -> Result<Value, String> {
        let columns = row.pool.columns();
        let name = &columns.fields[edit.field as usize].1.name;
        let before = row.packed_attributes();
        row.assign(edit);
        let verdict = self.scene_hook(row, HookName::EditorChanging, |plugin, cx| {
            plugin.on_editor_changing(cx, name)
        });
        let value = row.value_of(edit.field as usize);
        let mut before = before.as_slice();
        (0..columns.attributes).for_each(|column| row.load(column, &mut before));
        verdict.unwrap_or(Ok(())).map(|()| value)
    }
}
