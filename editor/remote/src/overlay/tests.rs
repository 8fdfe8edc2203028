mod layouts;

use std::sync::Arc;

use tenon_core::{Block, Edit, Inspected, MenuEntry, MenuState, Target};
use tenon_schema::glam::Quat;
use tenon_schema::{
    Attribute, Field, IntKind, MenuItem, MenuTarget, Range, Shape, TypeDescriptor, Value,
};

use super::content::{ControlKind, OverlayControl, SliderSpec};
use super::*;

fn selected(fields: Vec<(Field, Value)>) -> View {
    let (fields, values) = fields.into_iter().unzip();
    let descriptor = TypeDescriptor {
        name: "Thing".into(),
        fields,
        ..TypeDescriptor::default()
    };
    let block = Block {
        type_name: descriptor.name.clone(),
        descriptor: Some(Arc::new(descriptor)),
        values,
        ..Block::default()
    };
    View {
        selection: vec![Entity(1)],
        inspected: vec![Inspected {
            entity: Entity(1),
            blocks: vec![block],
        }],
        files: Arc::new(vec!["assets/a.png".into(), "scenes/main.scene.json".into()]),
        ..View::default()
    }
}

impl ControlOverlay {
    fn show(&mut self, view: &View) -> Option<Outgoing> {
        self.update(view, &ViewportSettings::default(), &mut Vec::new())
    }

    fn find(&self, label: &str) -> Option<OverlayControl> {
        let mut controls = self.content.sections.iter().flat_map(|it| &it.controls);
        controls.find(|control| control.label == label).cloned()
    }

    fn slider(&self, lane: &str) -> (String, SliderSpec) {
        let mut controls = self.content.sections.iter().flat_map(|it| &it.controls);
        let found = controls.find_map(|control| match &control.kind {
            ControlKind::Slider(slider) if slider.lane == lane => {
                Some((control.id.clone(), slider.clone()))
            }
            _ => None,
        });
        found.unwrap()
    }

    /// The value that a set sends to the core.
    fn sends(&mut self, id: &str, value: Scalar) -> Value {
        match &self.set(id, value, false).unwrap()[..] {
            [
                Command::Edit {
                    edit: Edit::Set(value),
                    ..
                },
            ] => value.clone(),
            _ => panic!("not one edit"),
        }
    }

    fn set(&mut self, id: &str, value: Scalar, held: bool) -> Result<Vec<Command>, ControlRefusal> {
        let (id, mut commands) = (id.into(), Vec::new());
        let message = Incoming::Set { id, value, held };
        self.handle(message, &mut ViewportSettings::default(), &mut commands)?;
        Ok(commands)
    }
}

#[test]
fn a_client_cannot_name_a_path_or_reach_what_is_not_offered() {
    let mut fixed = Field::new("fixed", Shape::F32);
    fixed.hints.read_only = true;
    let mut view = selected(vec![
        (
            Field::new("skin", Shape::Asset("texture".into())),
            Value::Null,
        ),
        (Field::new("file", Shape::String), Value::String("a".into())),
        (fixed, Value::F32(1.0)),
    ]);
    view.menus.push(MenuEntry {
        plugin: "Exporter".into(),
        item: MenuItem {
            root: MenuRoot::File,
            path: "Export".into(),
            shortcut: String::new(),
            tooltip: String::new(),
            persist: false,
            target: MenuTarget::Command(0),
        },
        state: MenuState::Command,
        enabled: true,
    });
    let mut overlay = ControlOverlay::default();
    overlay.show(&view);
    assert_eq!(overlay.find("Export"), None);
    let [skin, file, fixed] = ["Skin", "File", "Fixed"].map(|label| overlay.find(label).unwrap());
    let path = || Scalar::Text("assets/a.png".into());
    assert_eq!(
        overlay.set(&skin.id, path(), false),
        Err(ControlRefusal::BadValue)
    );
    assert_eq!(
        overlay.set(&file.id, path(), false),
        Err(ControlRefusal::NoControl)
    );
    assert_eq!(
        overlay.set(&fixed.id, Scalar::Number(2.0), false),
        Err(ControlRefusal::NoControl)
    );

    let ControlKind::Picker { choices } = skin.kind else {
        panic!()
    };
    assert_eq!(choices.len(), 2);
    let sent = overlay
        .set(&skin.id, Scalar::Text(choices[1].id.clone()), false)
        .unwrap();
    let wanted = Edit::Set(Value::Asset("assets/a.png".into()));
    assert!(matches!(&sent[..], [Command::Edit { edit, .. }] if *edit == wanted));
}

#[test]
fn a_drag_is_one_gesture_and_never_reaches_the_next_selection() {
    let mut view = selected(vec![(Field::new("speed", Shape::F32), Value::F32(0.1))]);
    let mut overlay = ControlOverlay::default();
    overlay.show(&view);
    let id = overlay.find("Speed").unwrap().id;
    let mut drag = |held| overlay.set(&id, Scalar::Number(2.0), held).unwrap();
    assert!(matches!(
        drag(true)[..],
        [Command::BeginGesture, Command::Edit { .. }]
    ));
    assert!(matches!(drag(true)[..], [Command::Edit { .. }]));
    assert!(matches!(
        drag(false)[..],
        [Command::Edit { .. }, Command::EndGesture]
    ));
    assert_eq!(
        overlay.set(&id, Scalar::Number(1e300), false),
        Err(ControlRefusal::BadValue)
    );

    assert!(overlay.show(&view).is_none());
    view.inspected[0].blocks[0].values[0] = Value::F32(0.2);
    let Some(Outgoing::Values { values }) = overlay.show(&view) else {
        panic!()
    };
    assert_eq!(Vec::from_iter(values), [(id.clone(), Scalar::Number(0.2))]);
    view.inspected[0].entity = Entity(2);
    overlay.show(&view);
    assert_eq!(
        overlay.set(&id, Scalar::Number(2.0), false),
        Err(ControlRefusal::NoControl)
    );
}

#[test]
fn an_angle_leaves_the_others_alone_however_far_the_view_lags() {
    // Pitched by 90°, where yaw and roll turn about one axis.
    let start = [0.690_345_5, 0.153_045_9, -0.153_045_9, 0.690_345_5];
    for lag in 0..4 {
        let mut view = selected(vec![(
            Field::new("turn", Shape::Quat),
            Value::floats(start),
        )]);
        let mut overlay = ControlOverlay::default();
        overlay.show(&view);
        let [x, y, z] = ["X", "Y", "Z"].map(|lane| overlay.slider(lane).0);
        let mut sent = vec![Value::floats(start); lag];
        for degrees in [10.0, 72.0, 200.0, 31.0, 0.0] {
            sent.push(overlay.sends(&z, Scalar::Number(degrees)));
            view.inspected[0].blocks[0].values[0] = sent[sent.len() - 1 - lag].clone();
            overlay.show(&view);
            let others = [&x, &y].map(|id| overlay.content.values[id].clone());
            assert_eq!(others, [90.0, 25.0].map(Scalar::Number));
        }
        let end = sent.last().and_then(Quat::from_value).unwrap();
        assert!(end.abs_diff_eq(Quat::from_array(start), 1e-6), "{end}");
    }
}

#[test]
fn a_swatch_keeps_the_intensity_and_the_alpha() {
    let bright = Value::floats([4.0, 0.0, 4.0, 0.5]);
    let mut overlay = ControlOverlay::default();
    overlay.show(&selected(vec![(Field::new("glow", Shape::Color), bright)]));
    let id = overlay.find("Glow").unwrap().id;
    let text = |hex: &str| Scalar::Text(hex.into());
    assert_eq!(overlay.content.values[&id], text("#ff00ff"));
    assert_eq!(
        overlay.sends(&id, text("#00ff00")),
        Value::floats([0.0, 4.0, 0.0, 0.5])
    );
    assert_eq!(
        overlay.set(&id, text("#+0ff00"), false),
        Err(ControlRefusal::BadValue)
    );
}

#[test]
fn sliders_end_where_the_inspectors_drags_do() {
    for (shape, value, max) in [
        (Shape::Int(IntKind::U8), Value::Int(3), 9.0),
        (Shape::F32, Value::F32(3.0), 9.9),
    ] {
        let mut field = Field::new("size", shape);
        field.hints.range = Some(Range {
            min: Some(0.0),
            max: Some(10.0),
            excludes_max: true,
        });
        let mut overlay = ControlOverlay::default();
        overlay.show(&selected(vec![(field, value)]));
        let slider = overlay.slider("").1;
        assert_eq!((slider.min, slider.max), (Some(0.0), Some(max)));
    }
}

#[test]
fn half_typed_text_reaches_its_own_entity_once() {
    let mut view = selected(vec![(Field::new("speed", Shape::F32), Value::F32(1.0))]);
    let mut overlay = ControlOverlay::default();
    overlay.show(&view);
    let id = overlay.find("Speed").unwrap().id;
    let typing = Incoming::Typing { id: id.clone() };
    (overlay.handle(typing, &mut ViewportSettings::default(), &mut Vec::new())).unwrap();
    for next in [2, 3] {
        view.inspected[0].entity = Entity(next);
        overlay.show(&view);
    }
    let sent = overlay.set(&id, Scalar::Number(12.0), false).unwrap();
    let first = Target::new(Entity(1), "Thing");
    assert!(matches!(&sent[..], [Command::Edit { target, .. }] if *target == first));
    assert_eq!(
        overlay.set(&id, Scalar::Number(13.0), false),
        Err(ControlRefusal::NoControl)
    );
}

#[test]
fn a_huge_component_fits_in_one_message() {
    let list = |shape| Shape::List(Box::new(shape));
    for (shape, item) in [
        (Shape::String, Value::String("\"\u{1}é".repeat(200))),
        (
            Shape::Vec4,
            Value::floats([f32::MIN_POSITIVE, f32::NAN, -1e15, 0.1]),
        ),
        (
            Shape::Asset("texture".into()),
            Value::Asset("gone.png".into()),
        ),
    ] {
        let value = Value::List(vec![Value::List(vec![item; 40]); 40]);
        let fields =
            ["a", "b"].map(|name| (Field::new(name, list(list(shape.clone()))), value.clone()));
        let mut view = selected(fields.into());
        view.files = Arc::new(
            (0..999)
                .map(|index| format!("{index}{}.png", "\"".repeat(300)))
                .collect(),
        );
        let mut overlay = ControlOverlay::default();
        let bytes = serde_json::to_vec(&overlay.show(&view).unwrap()).unwrap();
        assert!(
            bytes.len() < 256 << 10 && overlay.find("More").is_some(),
            "{}",
            bytes.len()
        );
    }
}
