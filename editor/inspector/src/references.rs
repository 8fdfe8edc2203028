//! Controls that name something else: an entity, a file, or a script's action or event.

use egui::{Rect, Response, StrokeKind, Ui};
use tenon_core::Outline;
use tenon_schema::{Builtin, Entity, Role, Script, Step, Value, category};
use tenon_widgets::{Dragged, Icon, clips_of, file_icon};

use crate::entry::MIXED;
use crate::form::{Form, Part, When};
use crate::picker::{self, Choice};
use crate::row::{BUTTON, cut_right, icon_button};

impl Form<'_, '_> {
    pub fn entity(&mut self, ui: &mut Ui, rect: Rect, part: &Part) {
        let outline = &self.panel.view.outline;
        let text = match part.value() {
            Value::Entity(entity) => Some(outline.get(*entity).map_or("Missing", |node| node.name)),
            _ => None,
        };
        let dropped = |dragged: &Dragged| match dragged {
            Dragged::Entities(entities) => entities.last().copied().map(Value::Entity),
            _ => None,
        };
        self.reference(ui, rect, part, text, dropped, || entity_choices(outline));
    }

    pub fn asset(&mut self, ui: &mut Ui, rect: Rect, part: &Part, category: &str) {
        let text = match part.value() {
            Value::Asset(path) => Some(file_name(path)),
            _ => None,
        };
        let dropped = |dragged: &Dragged| match dragged {
            Dragged::File(path) if category::accepts(category, path) => {
                Some(Value::Asset(path.clone()))
            }
            _ => None,
        };
        let files = self
            .panel
            .view
            .files
            .iter()
            .filter(|path| category::accepts(category, path));
        let choice = |path: &String| Choice {
            detail: path.clone(),
            ..Choice::new(file_icon(path), file_name(path), Value::Asset(path.clone()))
        };
        let (ctx, mut is_loading) = (ui.ctx().clone(), false);
        self.reference(ui, rect, part, text, dropped, || {
            if category != "clip" {
                return files.map(choice).collect();
            }
            let mut choices = Vec::new();
            for path in files {
                let clips = clips_of(&ctx, path);
                is_loading |= clips.is_none();
                let names = clips.iter().flat_map(|clips| clips.names());
                choices.extend(names.map(|name| Choice {
                    icon: Some(Icon::Film),
                    ..choice(&format!("{path}#{name}"))
                }));
            }
            choices
        });
        if let Some(search) = self.panel.state.search.as_mut().filter(|_| is_loading) {
            search.refresh();
        }
    }

    fn reference(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        part: &Part,
        text: Option<&str>,
        dropped: impl Fn(&Dragged) -> Option<Value>,
        choices: impl FnOnce() -> Vec<Choice>,
    ) {
        let shown = if part.is_mixed() {
            MIXED
        } else {
            text.unwrap_or("None")
        };
        let mut button = picker::button(ui, &self.entry(rect, part), shown, text.is_none());
        if let (Value::Asset(path), false) = (part.value(), part.is_mixed()) {
            button = button.on_hover_text(path);
        }
        if part.read_only {
            return;
        }
        let none = Choice {
            pinned: true,
            ..Choice::new(Icon::X, "None", Value::Null)
        };
        let picked = self
            .panel
            .pick(&button, || [none].into_iter().chain(choices()).collect());
        if let Some(value) = picked.or_else(|| take_drop(ui, &button, dropped)) {
            self.set(part, value, When::Now);
        }
    }

    /// If `part` is a script's action or event, takes room from `rect` for a list of those there are.
    pub fn script_names(&mut self, ui: &mut Ui, rect: &mut Rect, part: &Part) {
        let (Some(Step::Key(key)), true) =
            (part.path.0.last(), self.block.type_name == Script::NAME)
        else {
            return;
        };
        let types = self.panel.view.catalog.plugin_types();
        let named = |icon: Icon, name: &str, tooltip: &String| Choice {
            detail: tooltip.clone(),
            ..Choice::new(icon, name, Value::String(name.into()))
        };
        let choices = || match key.as_str() {
            "action" => {
                let owners = types.iter().filter(|owner| owner.role.is_on_entities());
                let actions = owners
                    .flat_map(|owner| owner.actions.iter().map(move |action| (owner, action)));
                actions
                    .map(|(owner, action)| {
                        named(
                            Icon::Play,
                            &format!("{}.{}", owner.name, action.name),
                            &action.tooltip,
                        )
                    })
                    .collect()
            }
            _ => {
                let events = types.iter().filter(|event| event.role == Role::Event);
                events
                    .map(|event| named(Icon::Zap, &event.name, &event.tooltip))
                    .collect()
            }
        };
        let (id, name) = (
            self.id(&part.path, "names"),
            format!("Choose {}", part.name),
        );
        let button = icon_button(ui, cut_right(rect, BUTTON), id, Icon::ChevronDown, &name);
        if let Some(name) = self.panel.pick(&button, choices) {
            self.set(part, name, When::Now);
        }
    }
}

/// Lights up under a drag that suits it, and gives the value once that is dropped.
fn take_drop(
    ui: &Ui,
    target: &Response,
    value_of: impl Fn(&Dragged) -> Option<Value>,
) -> Option<Value> {
    let value = value_of(&*target.dnd_hover_payload::<Dragged>()?)?;
    let radius = ui.visuals().widgets.active.corner_radius;
    ui.painter().rect_stroke(
        target.rect,
        radius,
        (1.5, ui.visuals().hyperlink_color),
        StrokeKind::Inside,
    );
    target.dnd_release_payload::<Dragged>().map(|_| value)
}

/// Every entity, in the hierarchy's order.
fn entity_choices(outline: &Outline) -> Vec<Choice> {
    let mut choices = Vec::new();
    let mut stack: Vec<Entity> = outline.roots().iter().rev().copied().collect();
    while let Some(entity) = stack.pop() {
        let Some(node) = outline.get(entity) else {
            continue;
        };
        let parent = node.parent.and_then(|parent| outline.get(parent));
        let detail = parent
            .map(|parent| format!("In {}", parent.name))
            .unwrap_or_default();
        choices.push(Choice {
            detail,
            ..Choice::new(Icon::Box, node.name, Value::Entity(entity))
        });
        stack.extend(node.children.iter().rev());
    }
    choices
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
