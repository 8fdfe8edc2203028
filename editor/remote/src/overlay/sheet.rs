//! The overlay's schema, and a sheet that is filled with controls until it has no more room.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use egui::Color32;
use serde::Serialize;
use tenon_core::Command;
use tenon_form::DecompositionMemory;
use tenon_schema::{Color, FastMap, MenuRoot};
use tenon_viewport::Settings;
use tenon_widgets::hex_text;

use crate::message::Scalar;

/// Within the 256 KiB that browsers take in a message.
const MAX_BYTES: usize = 240 << 10;
const MAX_CHOICES: usize = 250;
const MAX_TEXT_BYTES: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Section {
    pub id: String,
    pub title: String,
    pub place: Place,
    pub controls: Vec<Control>,
    #[serde(skip)]
    pub menu: Option<MenuRoot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    /// Always in sight.
    Bar,
    /// Over the picture.
    Tools,
    Inspector,
    Menus,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Control {
    pub id: String,
    pub label: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hint: String,
    pub enabled: bool,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Kind {
    Button {
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        shortcuts: &'static [&'static str],
    },
    Toggle,
    Slider(Slider),
    Swatch,
    Picker {
        choices: Vec<Choice>,
    },
    Label,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Slider {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: f64,
    pub unit: String,
    /// Which lane of a vector or a colour it is, or empty.
    pub lane: &'static str,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Choice {
    pub id: String,
    pub label: String,
}

#[derive(Clone)]
pub(super) enum Effect {
    Core(Command),
    Viewport(fn(&mut Settings)),
    Nothing,
}

impl From<Command> for Effect {
    fn from(command: Command) -> Self {
        Self::Core(command)
    }
}

impl From<Option<Command>> for Effect {
    fn from(command: Option<Command>) -> Self {
        command.map_or(Self::Nothing, Self::Core)
    }
}

type SliderEdit = dyn Fn(f64, &mut DecompositionMemory) -> Option<Command>;

/// What a control does.
pub(super) enum Offer {
    Button(Effect),
    /// For off, and for on.
    Toggle([Effect; 2]),
    Slider(Box<SliderEdit>),
    Swatch(Box<dyn Fn(Color) -> Option<Command>>),
    Picker(Vec<(String, Effect)>),
}

/// What every control has.
pub(super) struct Head<'a> {
    id: String,
    label: &'a str,
    hint: &'a str,
    enabled: bool,
}

impl<'a> Head<'a> {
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
pub(super) struct Sheet {
    pub sections: Vec<Section>,
    pub values: BTreeMap<String, Scalar>,
    /// Only of the controls that are enabled.
    pub offers: FastMap<String, Offer>,
    /// At least the size of the JSON so far.
    bytes: usize,
}

impl Sheet {
    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    /// Starts a section, which the controls that follow go into.
    pub fn section(&mut self, key: impl Hash, title: &str, place: Place, menu: Option<MenuRoot>) {
        if !self.is_full() {
            self.sections.pop_if(|last| last.controls.is_empty());
            let title = brief(title);
            self.bytes += 80 + 2 * title.len();
            self.sections.push(Section {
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
            self.bytes = 0;
            self.label(Head::new("more", "More"), "The rest is only in the editor.");
        }
        self.sections.pop_if(|last| last.controls.is_empty());
        self
    }

    pub fn label(&mut self, head: Head, text: &str) {
        self.add(head, Kind::Label, Some(Scalar::Text(brief(text))), None);
    }

    pub fn button(&mut self, head: Head, effect: impl Into<Effect>) {
        self.button_with_shortcuts(head, &[], effect);
    }

    pub fn button_with_shortcuts(
        &mut self,
        head: Head,
        shortcuts: &'static [&'static str],
        effect: impl Into<Effect>,
    ) {
        self.bytes += (shortcuts.iter().map(|keys| 20 + keys.len())).sum::<usize>();
        let offer = Offer::Button(effect.into());
        self.add(head, Kind::Button { shortcuts }, None, Some(offer));
    }

    pub fn swatch(
        &mut self,
        head: Head,
        color: Color32,
        command: impl Fn(Color) -> Option<Command> + 'static,
    ) {
        let (value, offer) = (
            Scalar::Text(hex_text(color)),
            Offer::Swatch(Box::new(command)),
        );
        self.add(head, Kind::Swatch, Some(value), Some(offer));
    }

    pub fn toggle(&mut self, head: Head, on: bool, off_and_on: [Effect; 2]) {
        let offer = Offer::Toggle(off_and_on);
        self.add(head, Kind::Toggle, Some(Scalar::Bool(on)), Some(offer));
    }

    pub fn slider(
        &mut self,
        head: Head,
        slider: Slider,
        value: f64,
        command: impl Fn(f64, &mut DecompositionMemory) -> Option<Command> + 'static,
    ) {
        self.bytes += 120 + 2 * slider.unit.len();
        let (value, offer) = (Scalar::Number(value), Offer::Slider(Box::new(command)));
        self.add(head, Kind::Slider(slider), Some(value), Some(offer));
    }

    /// Each choice is a key, a label and an effect. `chosen` is the key and the label of the present
    /// one, which is listed even if it is missing or beyond the limit.
    pub fn picker<'a, K: Hash>(
        &mut self,
        head: Head,
        chosen: (K, &'a str),
        choices: impl Iterator<Item = (K, &'a str, Effect)>,
    ) {
        let choice = |key, label| Choice {
            id: id_of(key),
            label: brief(label),
        };
        let present = choice(chosen.0, chosen.1);
        let (mut choices, mut effects): (Vec<_>, Vec<_>) = choices
            .take(MAX_CHOICES)
            .map(|(key, label, effect)| (choice(key, label), effect))
            .unzip();
        if !choices.iter().any(|choice| choice.id == present.id) {
            choices.push(present.clone());
            effects.push(Effect::Nothing);
        }
        let ids = choices.iter().map(|choice| choice.id.clone());
        let offer = Offer::Picker(ids.zip(effects).collect());
        self.bytes += (choices.iter().map(|it| 40 + 2 * it.label.len())).sum::<usize>();
        let value = Scalar::Text(present.id);
        self.add(head, Kind::Picker { choices }, Some(value), Some(offer));
    }

    fn add(&mut self, head: Head, kind: Kind, value: Option<Scalar>, offer: Option<Offer>) {
        let (id, label, hint) = (head.id, brief(head.label), brief(head.hint));
        let text = if kind == Kind::Label {
            MAX_TEXT_BYTES
        } else {
            0
        };
        self.bytes += 140 + 2 * (label.len() + hint.len() + text);
        let is_full = self.is_full();
        let Some(section) = self.sections.last_mut().filter(|_| !is_full) else {
            return;
        };
        self.values.extend(value.map(|value| (id.clone(), value)));
        let offer = offer.filter(|_| head.enabled);
        self.offers.extend(offer.map(|offer| (id.clone(), offer)));
        section.controls.push(Control {
            id,
            label,
            hint,
            enabled: head.enabled,
            kind,
        });
    }
}

fn id_of(key: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The start of `text`, on one line.
pub(crate) fn brief(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    let more = if start.len() < text.len() { "…" } else { "" };
    start.replace(char::is_control, " ") + more
}
