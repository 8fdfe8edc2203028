//! The overlay's schema, and its content, which takes controls until a message is full.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use egui::{Color32, Rgba};
use serde::Serialize;
use tenon_core::Command;
use tenon_form::{DecompositionMemory, Plot, displayable};
use tenon_schema::{Color, FastMap, MenuRoot};
use tenon_viewport::{GizmoMode, ViewportSettings};
use tenon_widgets::{hex_text, parse_hex};

use crate::message::Scalar;

/// Within the 256 KiB that browsers take in a message.
const MAX_BYTES: usize = 240 << 10;
const MAX_CHOICES: usize = 250;
const MAX_TEXT_BYTES: usize = 160;
const MAX_IMAGES: usize = 32;
const MAX_PLOT_POINTS: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct OverlaySection {
    pub id: String,
    pub title: String,
    pub place: SectionArea,
    pub controls: Vec<OverlayControl>,
    #[serde(skip)]
    pub menu: Option<MenuRoot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SectionArea {
    /// Always in sight.
    Bar,
    /// Over the picture.
    Tools,
    Inspector,
    Menus,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct OverlayControl {
    pub id: String,
    pub label: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hint: String,
    pub enabled: bool,
    /// The same for neighbours that belong side by side, or empty.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub row: String,
    #[serde(flatten)]
    pub kind: ControlKind,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ControlKind {
    Button {
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        shortcuts: &'static [&'static str],
    },
    Toggle,
    Slider(SliderSpec),
    Swatch,
    Picker {
        choices: Vec<PickerChoice>,
    },
    Label,
    Text {
        style: TextStyle,
    },
    Separator,
    Plot,
    Gradient,
    Picture {
        image: String,
        height: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TextStyle {
    Plain,
    Heading,
    Problem,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct SliderSpec {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: f64,
    pub unit: String,
    /// Which lane of a vector or a colour it is, or empty.
    pub lane: &'static str,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct PickerChoice {
    pub id: String,
    pub label: String,
}

#[derive(Clone)]
pub(super) enum Effect {
    Core(Command),
    Viewport(fn(&mut ViewportSettings)),
    Gizmo(GizmoMode),
    /// Shows the list with this id from this row on.
    TurnPage(String, usize),
    Nothing,
}

impl From<Option<Command>> for Effect {
    fn from(command: Option<Command>) -> Self {
        command.map_or(Self::Nothing, Self::Core)
    }
}

/// What a control does with a press, or with a value. `None` refuses it.
type Handler = Box<dyn Fn(Option<Scalar>, &mut DecompositionMemory) -> Option<Effect>>;

/// What every control has.
pub(super) struct Caption<'a> {
    id: String,
    label: &'a str,
    hint: &'a str,
    enabled: bool,
}

impl<'a> Caption<'a> {
    /// `key` tells it from every other control, and stays the same from one overlay to the next.
    pub fn new(key: impl Hash, label: &'a str) -> Self {
        Self {
            id: id_of(key),
            label,
            hint: "",
            enabled: true,
        }
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }
}

#[derive(Default)]
pub(super) struct OverlayContent {
    pub sections: Vec<OverlaySection>,
    pub values: BTreeMap<String, Scalar>,
    /// Only of the controls that are enabled.
    pub handlers: FastMap<String, Handler>,
    /// The paths of the pictures.
    pub images: BTreeSet<String>,
    /// The row that controls go into now, or empty.
    pub row: String,
    /// How often each id has been asked for, since a layout can show one thing twice.
    uses: FastMap<String, usize>,
    /// At least the size of the JSON so far.
    bytes: usize,
}

impl OverlayContent {
    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Starts a section, which the controls that follow go into.
    pub fn section(
        &mut self,
        key: impl Hash,
        title: &str,
        place: SectionArea,
        menu: Option<MenuRoot>,
    ) {
        if !self.is_full() {
            self.sections.pop_if(|last| last.controls.is_empty());
            let title = abbreviated(title);
            self.bytes += 80 + 2 * title.len();
            self.sections.push(OverlaySection {
                id: id_of(key),
                title,
                place,
                controls: Vec::new(),
                menu,
            });
        }
    }

    pub fn finish(mut self) -> Self {
        if self.is_full() {
            (self.bytes, self.row) = (0, String::new());
            let caption = Caption::new("more", "More");
            self.label(caption, "The rest is only in the editor.");
        }
        self.sections.pop_if(|last| last.controls.is_empty());
        self
    }

    pub fn label(&mut self, caption: Caption, text: &str) {
        self.bytes += 2 * MAX_TEXT_BYTES;
        let text = Scalar::Text(abbreviated(text));
        self.add(caption, ControlKind::Label, Some(text), None);
    }

    /// Text across the panel, which unlike a label's keeps its length and its lines.
    pub fn text(&mut self, key: impl Hash, style: TextStyle, text: &str) {
        let text = text.replace(|it: char| it.is_control() && it != '\n', " ");
        self.bytes += 2 * text.len();
        let (caption, kind) = (Caption::new(key, ""), ControlKind::Text { style });
        self.add(caption, kind, Some(Scalar::Text(text)), None);
    }

    pub fn separator(&mut self, key: impl Hash) {
        self.add(Caption::new(key, ""), ControlKind::Separator, None, None);
    }

    pub fn plot(&mut self, caption: Caption, values: &[f32]) {
        let points = Plot::new(values, MAX_PLOT_POINTS).points.into_iter();
        let points = Vec::from_iter(points.map(|it| it.is_finite().then_some(it)));
        self.bytes += 18 * points.len();
        self.add(
            caption,
            ControlKind::Plot,
            Some(Scalar::Points(points)),
            None,
        );
    }

    pub fn gradient(&mut self, caption: Caption, colors: impl Iterator<Item = Color>) {
        let colors = Vec::from_iter(colors.map(displayable).map(|[r, g, b, a]| {
            let alpha = (a * 255.0).round() as u8;
            format!("{}{alpha:02x}", hex_text(Rgba::from_rgb(r, g, b).into()))
        }));
        self.bytes += 12 * colors.len();
        self.add(
            caption,
            ControlKind::Gradient,
            Some(Scalar::Colors(colors)),
            None,
        );
    }

    pub fn picture(&mut self, key: impl Hash, path: &str, height: f32) {
        let caption = Caption::new(key, path);
        if self.images.len() >= MAX_IMAGES && !self.images.contains(path) {
            return self.label(caption, "Only in the editor");
        }
        let image = id_of(path);
        self.bytes += 60;
        self.add(caption, ControlKind::Picture { image, height }, None, None);
        if !self.is_full() {
            self.images.insert(path.into());
        }
    }

    pub fn button(&mut self, caption: Caption, shortcuts: &'static [&'static str], effect: Effect) {
        self.bytes += (shortcuts.iter().map(|keys| 20 + keys.len())).sum::<usize>();
        let press: Handler = Box::new(move |sent, _| sent.is_none().then(|| effect.clone()));
        let kind = ControlKind::Button { shortcuts };
        self.add(caption, kind, None, Some(press));
    }

    pub fn swatch(
        &mut self,
        caption: Caption,
        color: Color32,
        edit: impl Fn(Color) -> Option<Command> + 'static,
    ) {
        let set: Handler = Box::new(move |sent, _| match sent? {
            Scalar::Text(hex) => edit(parse_hex(&hex)?).map(Effect::Core),
            _ => None,
        });
        let value = Scalar::Text(hex_text(color));
        self.add(caption, ControlKind::Swatch, Some(value), Some(set));
    }

    pub fn toggle(&mut self, caption: Caption, on: bool, off_and_on: [Effect; 2]) {
        let set: Handler = Box::new(move |sent, _| match sent? {
            Scalar::Bool(on) => Some(off_and_on[usize::from(on)].clone()),
            _ => None,
        });
        let value = Scalar::Bool(on);
        self.add(caption, ControlKind::Toggle, Some(value), Some(set));
    }

    pub fn slider(
        &mut self,
        caption: Caption,
        slider: SliderSpec,
        value: f64,
        edit: impl Fn(f64, &mut DecompositionMemory) -> Option<Command> + 'static,
    ) {
        self.bytes += 120 + 2 * slider.unit.len();
        let set: Handler = Box::new(move |sent, memory| match sent? {
            Scalar::Number(number) => edit(number, memory).map(Effect::Core),
            _ => None,
        });
        let value = Scalar::Number(value);
        self.add(caption, ControlKind::Slider(slider), Some(value), Some(set));
    }

    /// Each choice is a key, a label and an effect. `chosen` is the key and the label of the present
    /// one, which is listed even if it is missing or beyond the limit.
    pub fn picker<'a, K: Hash>(
        &mut self,
        caption: Caption,
        chosen: (K, &'a str),
        choices: impl Iterator<Item = (K, &'a str, Effect)>,
    ) {
        let choice = |key, label| PickerChoice {
            id: id_of(key),
            label: abbreviated(label),
        };
        let present = choice(chosen.0, chosen.1);
        let (mut listed, mut effects) = (Vec::new(), FastMap::default());
        for (key, label, effect) in choices.take(MAX_CHOICES) {
            let choice = choice(key, label);
            effects.insert(choice.id.clone(), effect);
            listed.push(choice);
        }
        let value = Scalar::Text(present.id.clone());
        effects.entry(present.id.clone()).or_insert_with(|| {
            listed.push(present);
            Effect::Nothing
        });
        self.bytes += (listed.iter().map(|it| 40 + 2 * it.label.len())).sum::<usize>();
        let set: Handler = Box::new(move |sent, _| match sent? {
            Scalar::Text(chosen) => effects.get(&chosen).cloned(),
            _ => None,
        });
        let kind = ControlKind::Picker { choices: listed };
        self.add(caption, kind, Some(value), Some(set));
    }

    fn add(
        &mut self,
        caption: Caption,
        kind: ControlKind,
        value: Option<Scalar>,
        handler: Option<Handler>,
    ) {
        let uses = self.uses.entry(caption.id.clone()).or_default();
        *uses += 1;
        let (enabled, row) = (caption.enabled, self.row.clone());
        let id = match *uses {
            1 => caption.id,
            repeat => id_of((caption.id, repeat)),
        };
        let (label, hint) = (abbreviated(caption.label), abbreviated(caption.hint));
        self.bytes += 140 + 2 * (label.len() + hint.len() + row.len());
        let is_full = self.is_full();
        let Some(section) = self.sections.last_mut().filter(|_| !is_full) else {
            return;
        };
        self.values.extend(value.map(|value| (id.clone(), value)));
        if let Some(handler) = handler.filter(|_| enabled) {
            self.handlers.insert(id.clone(), handler);
        }
        section.controls.push(OverlayControl {
            id,
            label,
            hint,
            enabled,
            row,
            kind,
        });
    }
}

pub(super) fn id_of(key: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The start of `text`, on one line.
pub(crate) fn abbreviated(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    let more = if start.len() < text.len() { "…" } else { "" };
    start.replace(char::is_control, " ") + more
}
