//! Draws a component's form as the overlay's controls. Text is only shown, since it could name a path.

use std::cell::RefCell;
use std::rc::Rc;

use egui::Rgba;
use tenon_core::{Block, View};
use tenon_form::{ComponentForm, Decomposition, DecompositionMemory, FormPart};
use tenon_form::{FormControl, KeyTrack, LANE_NAMES, Number, Paging};
use tenon_migrate::shortest_decimal;
use tenon_schema::{Color, Entity, FastMap, Hints, Range, Value};

use super::content::{Caption, Effect, OverlayContent, SectionArea, SliderSpec, abbreviated};

/// How many items of a list or a map get controls.
const MAX_ITEMS: usize = 32;
/// At how many times a curve or a gradient is sampled.
const SAMPLES: usize = 128;
/// Beyond this, a client's numbers cannot hold every whole number.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

pub(super) struct FormWriter<'a> {
    pub content: OverlayContent,
    pub view: &'a View,
    pub memory: &'a DecompositionMemory,
    pub paging: &'a mut Paging,
    pub first_rows: &'a FastMap<String, usize>,
}

impl FormWriter<'_> {
    pub fn blocks(&mut self, entity: Entity, blocks: &[Block], place: SectionArea) {
        for block in blocks {
            self.form(&ComponentForm::of_block(&entity, block), place);
        }
    }

    fn form(&mut self, form: &ComponentForm, place: SectionArea) {
        let Some(descriptor) = form.descriptor else {
            return;
        };
        (self.content).section(("type", &descriptor.name), &descriptor.label, place, None);
        match form.layout() {
            Some(elements) => self.layout(form, elements),
            None => self.parts(form.attributes()),
        }
        self.parts(form.runtime_state());
        if form.layout().is_none() {
            self.actions(form);
        }
    }

    pub fn parts<'p>(&mut self, parts: impl Iterator<Item = FormPart<'p>>) {
        parts.for_each(|part| self.part(&part, &part.label));
    }

    pub fn actions(&mut self, form: &ComponentForm) {
        for action in form.actions() {
            let key = (form.entities, &form.block.type_name, "action", &action.name);
            let caption = Caption::new(key, &action.label).hint(&action.tooltip);
            self.content
                .button(caption, &[], Effect::Core(form.run(action)));
        }
    }

    /// The overlay is flat, so `label` has those of the parts round this one too.
    pub fn part(&mut self, part: &FormPart, label: &str) {
        if self.content.is_full() {
            return;
        }
        let caption = caption(part, label, "");
        match part.kind() {
            FormControl::Bool | FormControl::Option => {
                let contents = part.contents();
                // Sending back what is there could undo an edit that the view has yet to show.
                let turn_on = contents.is_none().then(|| part.switch(true)).flatten();
                let effects = [part.switch(false), turn_on].map(Effect::from);
                self.content
                    .toggle(caption, part.is_on() == Some(true), effects);
                contents.inspect(|contents| self.part(contents, label));
            }
            FormControl::Number => self.number(part, label, part.hints, ""),
            FormControl::Layer => {
                let (present, layers) = (part.layer(), Vec::from_iter(part.layers()));
                let choices = (layers.iter()).map(|(layer, name)| {
                    (&**name, &**name, part.setter().set(layer.clone()).into())
                });
                self.content.picker(caption, (&*present, &present), choices);
            }
            FormControl::Text => self.content.label(caption, part.text().unwrap_or_default()),
            FormControl::Vector => {
                for (lane, name) in part.children().zip(LANE_NAMES[0]) {
                    self.number(&lane, label, part.hints, name);
                }
            }
            FormControl::Rotation => self.rotation(part, label),
            FormControl::Color => self.color(part, label),
            FormControl::Reference => {
                let (setter, none) = (part.setter(), (Value::Null, "None"));
                let choices = [none].into_iter().chain(part.candidates(self.view));
                let choices =
                    choices.map(|(it, name)| (it.to_string(), name, setter.set(it).into()));
                let name = part.referent(self.view).unwrap_or_default();
                (self.content).picker(caption, (part.value().to_string(), name), choices);
            }
            FormControl::List | FormControl::Map | FormControl::Tuple => {
                match (part.child_count().min(MAX_ITEMS), part.total()) {
                    (_, 0) => self.content.label(caption, "Empty"),
                    (shown, total) if shown == total => {}
                    (shown, total) => self
                        .content
                        .label(caption, &format!("The first {shown} of {total}")),
                }
                self.children(part, label, MAX_ITEMS);
            }
            FormControl::Enum(variants) => {
                let present = part.variant().map_or("", |variant| &variant.name);
                let choices = variants.iter().map(|variant| {
                    let command = (variant.name != present).then(|| part.choose(variant));
                    (&*variant.name, &*variant.label, command.flatten().into())
                });
                self.content.picker(caption, (present, present), choices);
                self.children(part, label, 1);
            }
            FormControl::Struct(fields) => self.children(part, label, fields.len()),
            FormControl::Keys => self.track(part, label),
            FormControl::Timer => {
                (self.content).label(caption, &part.summary().unwrap_or_default());
                self.children(part, label, MAX_ITEMS);
            }
            FormControl::Unread => {}
        }
    }

    /// A curve or a gradient, and then its keys as a list.
    fn track(&mut self, part: &FormPart, label: &str) {
        let Some((track, keys)) = part.track(self.paging) else {
            return self.children(part, label, 1);
        };
        let (caption, times) = (caption(part, label, ""), track.times(SAMPLES));
        match track {
            KeyTrack::Curve(curve) => {
                (self.content).plot(caption, &Vec::from_iter(times.map(|it| curve.sample(it))))
            }
            KeyTrack::Gradient(gradient) => {
                (self.content).gradient(caption, times.map(|it| gradient.sample(it)))
            }
        }
        self.part(&keys, label);
    }

    fn children(&mut self, part: &FormPart, label: &str, most: usize) {
        for child in part.children().take(most) {
            self.part(&child, &format!("{label} › {}", child.label));
        }
    }

    fn color(&mut self, part: &FormPart, label: &str) {
        let (color, setter) = (Decomposition::of(part, self.memory, false), part.setter());
        let [r, g, b, _] = color.terms();
        let set = move |new: Color| color.set_rgb(&setter, new.to_array());
        let shown = Rgba::from_rgb(r, g, b).into();
        (self.content).swatch(caption(part, label, "swatch"), shown, set);

        for (channel, name) in part.children().zip(LANE_NAMES[1]) {
            let range = Range {
                min: Some(0.0),
                // A colour can be brighter than white.
                max: (name == "A").then_some(1.0),
                excludes_max: false,
            };
            let hints = Hints {
                range: part.hints.range.or(Some(range)),
                ..part.hints.clone()
            };
            self.number(&channel, label, &hints, name);
        }
    }

    fn rotation(&mut self, part: &FormPart, label: &str) {
        let angles = Decomposition::of(part, self.memory, false);
        let (degrees, hints) = (angles.terms().map(Number::F32), angles.hints.clone());
        // Shared, so that one slider's edit is not undone by another's before the view shows it.
        let angles = Rc::new(RefCell::new(angles));
        for (axis, &lane) in LANE_NAMES[0][..3].iter().enumerate() {
            let (angles, setter) = (angles.clone(), part.setter());
            let turn = move |sent: f64, memory: &mut _| {
                let sent = Some(sent as f32).filter(|it| it.is_finite())?;
                angles.borrow_mut().set_term(&setter, memory, axis, sent)
            };
            let slider = slider(degrees[axis], &hints, lane);
            let shown = for_client(degrees[axis]).unwrap_or_default();
            self.content
                .slider(caption(part, label, lane), slider, shown, turn);
        }
    }

    /// A number, or one `lane` of several. One that a client cannot hold is only shown.
    fn number(&mut self, part: &FormPart, label: &str, hints: &Hints, lane: &'static str) {
        let (caption, setter, number) = (caption(part, label, ""), part.setter(), part.number());
        let Some((number, shown)) = number.zip(number.and_then(for_client)) else {
            return self.content.label(caption, &part.value().to_string());
        };
        let slider = slider(number, hints, lane);
        self.content.slider(caption, slider, shown, move |sent, _| {
            let number = number.nearest(sent);
            for_client(number)?;
            setter.set(match number {
                Number::F32(number) => Value::F32(number),
                Number::F64(number) => Value::F64(number),
                // The core refuses what the type cannot hold, and says why.
                Number::Signed(..) | Number::Unsigned(..) => Value::Int(sent.round() as i128),
            })
        });
    }
}

/// `slot` tells apart the controls of one part.
fn caption<'a>(part: &FormPart<'a>, label: &'a str, slot: &str) -> Caption<'a> {
    let target = (part.form.entities, &part.form.block.type_name);
    let caption = Caption::new((target, &part.path, part.options, slot), label);
    caption.hint(&part.hints.tooltip).enabled(!part.read_only)
}

fn slider(number: Number, hints: &Hints, lane: &'static str) -> SliderSpec {
    let end = |end: Option<f64>| {
        let end = end.filter(|end| end.is_finite())?;
        for_client(number.nearest(end).within(hints))
    };
    let floor = matches!(number, Number::Unsigned(..)).then_some(0.0);
    SliderSpec {
        min: end(hints.range.and_then(|range| range.min)).or(floor),
        max: end(hints.range.and_then(|range| range.max)),
        step: number.step(hints),
        unit: abbreviated(&hints.unit),
        lane,
    }
}

/// The number as JSON carries it, if that is exact.
fn for_client(number: Number) -> Option<f64> {
    let decimal = match number {
        Number::F32(number) => shortest_decimal(number),
        _ => number.approximate(),
    };
    let is_whole = number.is_whole();
    let limit = if is_whole { MAX_EXACT } else { f64::INFINITY };
    (decimal.abs() < limit).then_some(decimal)
}
