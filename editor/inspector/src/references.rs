//! Controls that name something else: an entity, a file, or a script's action or event.

use egui::{Context, Rect, Response, Ui};
use tenon_core::View;
use tenon_form::FormPart;
use tenon_schema::{Builtin, Role, Script, Shape, Step, Value};
use tenon_widgets::{DragPayload, Icon, clips_of, file_icon, file_name, paint_outline};

use crate::entry::MIXED;
use crate::panel::{PanelFrame, SendTime};
use crate::picker::{self, ListChoice};
use crate::row::{BUTTON, cut_right, icon_button};

impl PanelFrame<'_> {
    pub fn reference(&mut self, ui: &mut Ui, rect: Rect, part: &FormPart) {
        let (view, is_entity) = (self.view, *part.shape == Shape::Entity);
        let text = (part.referent(view)).map(|it| if is_entity { it } else { file_name(it) });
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
        let mut is_loading = false;
        let picked = self.pick(&button, || {
            reference_choices(ui.ctx(), view, part, &mut is_loading)
        });
        if let Some(search) = self.memory.search.as_mut().filter(|_| is_loading) {
            search.refresh();
        }
        let dropped = |dragged: &DragPayload| match dragged {
            DragPayload::Entities(all) if is_entity => all.last().copied().map(Value::Entity),
            DragPayload::File(path) if part.accepts_file(view, path) => {
                Some(Value::Asset(path.clone()))
            }
            _ => None,
        };
        if let Some(value) = picked.or_else(|| take_drop(ui, &button, dropped)) {
            self.set(part, value, SendTime::Now);
        }
    }

    /// If `part` is a script's action or event, takes room from `rect` for a list of those there are.
    pub fn script_names(&mut self, ui: &mut Ui, rect: &mut Rect, part: &FormPart) {
        let is_script = part.form.block.type_name == Script::NAME;
        let Some(Step::Key(key)) = part.path.0.last().filter(|_| is_script) else {
            return;
        };
        let types = self.view.catalog.plugin_types();
        let named = |icon: Icon, name: &str, tooltip: &String| ListChoice {
            detail: tooltip.clone(),
            ..ListChoice::new(icon, name, Value::String(name.into()))
        };
        let choices = || {
            let mut choices = Vec::new();
            for owner in types {
                if key == "action" && owner.role.is_on_entities() {
                    for action in &owner.actions {
                        let name = format!("{}.{}", owner.name, action.name);
                        choices.push(named(Icon::Play, &name, &action.tooltip));
                    }
                } else if key != "action" && owner.role == Role::Event {
                    choices.push(named(Icon::Zap, &owner.name, &owner.tooltip));
                }
            }
            choices
        };
        let (id, name) = (self.id(part, "names"), format!("Choose {}", part.name));
        let button = icon_button(ui, cut_right(rect, BUTTON), id, Icon::ChevronDown, &name);
        if let Some(name) = self.pick(&button, choices) {
            self.set(part, name, SendTime::Now);
        }
    }
}

/// Lights up under a drag that suits it, and gives the value once that is dropped.
fn take_drop(
    ui: &Ui,
    target: &Response,
    value_of: impl Fn(&DragPayload) -> Option<Value>,
) -> Option<Value> {
    let value = value_of(&*target.dnd_hover_payload::<DragPayload>()?)?;
    let radius = ui.visuals().widgets.active.corner_radius;
    paint_outline(ui, target.rect, radius, (1.5, ui.visuals().hyperlink_color));
    target.dnd_release_payload::<DragPayload>().map(|_| value)
}

/// None, and then what `part` can refer to. A file of clips stands for each clip in it, once loaded.
fn reference_choices(
    ctx: &Context,
    view: &View,
    part: &FormPart,
    is_loading: &mut bool,
) -> Vec<ListChoice> {
    let file = |icon, path: &str| ListChoice {
        detail: path.into(),
        ..ListChoice::new(icon, file_name(path), Value::Asset(path.into()))
    };
    let mut choices = vec![ListChoice {
        pinned: true,
        ..ListChoice::new(Icon::X, "None", Value::Null)
    }];
    for (value, name) in part.candidates(view) {
        if let Value::Entity(entity) = value {
            let parent = (view.outline.get(entity)).and_then(|it| view.outline.get(it.parent?));
            choices.push(ListChoice {
                detail: parent.map_or(String::new(), |parent| format!("In {}", parent.name)),
                ..ListChoice::new(Icon::Box, name, value)
            });
        } else if matches!(part.shape, Shape::Asset(category) if category == "clip") {
            let clips = clips_of(ctx, name);
            *is_loading |= clips.is_none();
            let clips = clips.iter().flat_map(|clips| clips.names());
            choices.extend(clips.map(|clip| file(Icon::Film, &format!("{name}#{clip}"))));
        } else {
            choices.push(file(file_icon(name), name));
        }
    }
    choices
}
