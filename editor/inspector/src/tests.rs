//! The inspector against hand-made views, with real pointer and key events.

mod controls;
mod curves;
mod labels;
mod layouts;
mod panels;

use std::sync::Arc;

use egui::{Key, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tenon_core::{Block, Command, Edit, Inspected, Target, View};
use tenon_kit::prelude::Attribute;
use tenon_schema::{Catalog, Entity, Field, Shape, Shapes, TypeDescriptor, Value};
use tenon_widgets::DragPayload;

use crate::{Inspector, InspectorRequest};

#[derive(Default)]
struct App {
    view: View,
    inspector: Inspector,
    commands: Vec<Command>,
    request: Option<InspectorRequest>,
}

/// A shown inspector. Its view never follows the commands, like that of a core that lags.
struct Rig(Harness<'static, App>);

/// The type `Probe`, with the fields of `T`.
fn probe<T: Attribute>() -> TypeDescriptor {
    let (_, definitions) = Shapes::of::<T>();
    let tenon_schema::Body::Struct(fields) = definitions[0].body.clone() else {
        panic!("not a struct")
    };
    TypeDescriptor {
        fields,
        definitions,
        ..probe_of(Vec::new())
    }
}

fn probe_of(fields: Vec<Field>) -> TypeDescriptor {
    TypeDescriptor {
        name: "Probe".into(),
        label: "Probe".into(),
        fields,
        ..TypeDescriptor::default()
    }
}

fn field(name: &str, shape: Shape, default: Value) -> Field {
    Field {
        default,
        ..Field::new(name, shape)
    }
}

fn block(descriptor: &TypeDescriptor) -> Block {
    Block {
        type_name: descriptor.name.clone(),
        values: descriptor
            .fields
            .iter()
            .map(|field| field.default.clone())
            .collect(),
        descriptor: Some(Arc::new(descriptor.clone())),
        removable: true,
        ..Block::default()
    }
}

/// Selects an entity for each list of blocks, numbered from 1.
fn view(entities: Vec<Vec<Block>>) -> View {
    let inspected: Vec<_> = (1..)
        .zip(entities)
        .map(|(id, blocks)| Inspected {
            entity: Entity(id),
            blocks,
        })
        .collect();
    View {
        selection: inspected.iter().map(|one| one.entity).collect(),
        inspected,
        ..View::default()
    }
}

fn edit_on(entity: u64, path: &str, edit: Edit) -> Command {
    Command::Edit {
        target: Target::new(Entity(entity), "Probe"),
        path: path.parse().unwrap(),
        edit,
    }
}

fn set(path: &str, value: Value) -> Command {
    edit_on(1, path, Edit::Set(value))
}

impl Rig {
    fn new(view: View) -> Self {
        Self::showing(view, |ui, app| {
            let request = app.inspector.ui(ui, &app.view, &mut app.commands);
            app.request = request.or(app.request.take());
        })
    }

    fn showing(view: View, show: impl FnMut(&mut egui::Ui, &mut App) + 'static) -> Self {
        let builder = Harness::builder()
            .with_size([380.0, 900.0])
            .with_step_dt(0.02)
            .with_max_steps(100);
        Self(
            builder
                .with_context_setup(tenon_widgets::install)
                .build_ui_state(
                    show,
                    App {
                        view,
                        ..App::default()
                    },
                ),
        )
    }

    fn of(descriptor: &TypeDescriptor) -> Self {
        Self::new(view(vec![vec![block(descriptor)]]))
    }

    fn view(&mut self) -> &mut View {
        &mut self.0.state_mut().view
    }

    /// Replaces the code, as a reload does.
    fn reload(&mut self, descriptor: &TypeDescriptor) {
        self.view().catalog = Arc::new(Catalog::new(vec![descriptor.clone()]).unwrap());
        self.view().inspected[0].blocks = vec![block(descriptor)];
        self.0.run();
    }

    fn sent(&mut self) -> Vec<Command> {
        self.0.run();
        std::mem::take(&mut self.0.state_mut().commands)
    }

    fn shows(&self, label: &str) -> bool {
        self.0.query_all_by_label(label).next().is_some()
    }

    /// Whether this text is painted, with nothing cut from it.
    fn paints_whole(&self, text: &str) -> bool {
        self.0.output().shapes.iter().any(|clipped| {
            matches!(&clipped.shape, egui::Shape::Text(it) if it.galley.text() == text && !it.galley.elided)
        })
    }

    fn scroll(&mut self, at: Pos2, points: f32) {
        self.0.hover_at(at);
        self.0.event(egui::Event::MouseWheel {
            source: egui::MouseWheelSource::Wheel,
            unit: egui::MouseWheelUnit::Point,
            delta: vec2(0.0, -points),
            phase: egui::TouchPhase::Move,
            modifiers: Default::default(),
        });
        self.0.run();
    }

    fn value(&self, label: &str) -> String {
        self.0.get_by_label(label).value().unwrap()
    }

    fn centre(&self, label: &str) -> Pos2 {
        self.0.get_by_label(label).rect().center()
    }

    fn click(&mut self, label: &str) -> &mut Self {
        self.0.get_by_label(label).click();
        self.0.run();
        self
    }

    fn key(&mut self, key: Key) -> &mut Self {
        self.0.key_press(key);
        self.0.run();
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        self.0.event(egui::Event::Text(text.into()));
        self.0.run();
        self
    }

    fn enter(&mut self, label: &str, text: &str) -> Vec<Command> {
        self.click(label).write(text).key(Key::Enter).sent()
    }

    /// Presses at `from`, and moves by each of `offsets` from there.
    fn hold(&mut self, from: Pos2, offsets: &[[f32; 2]]) -> Pos2 {
        self.0.hover_at(from);
        self.0.drag_at(from);
        let fields = offsets.iter().map(|&[x, y]| from + vec2(x, y));
        let last = fields.inspect(|&at| self.0.hover_at(at)).last().unwrap();
        self.0.run();
        last
    }

    fn drag(&mut self, from: Pos2, offsets: &[[f32; 2]]) -> Vec<Command> {
        let last = self.hold(from, offsets);
        self.0.drop_at(last);
        self.sent()
    }

    fn drop_on(&mut self, label: &str, dragged: DragPayload) -> Vec<Command> {
        self.hold(egui::pos2(200.0, 850.0), &[[0.0, -20.0]]);
        egui::DragAndDrop::set_payload(&self.0.ctx, dragged);
        self.0.hover_at(self.centre(label));
        self.0.drop_at(self.centre(label));
        self.sent()
    }
}
