use std::sync::Arc;

use tenon_core::{Block, Edit, Inspected, MenuEntry, MenuState};
use tenon_schema::{Field, MenuItem, MenuTarget, Shape, TypeDescriptor, Value};

use super::sheet::{Control, Kind};
use super::*;

fn selected(fields: Vec<(Field, Value)>) -> View {
    let (fields, values) = fields.into_iter().unzip();
    let descriptor = TypeDescriptor {
        name: "Thing".into(),
        fields,
        ..TypeDescriptor::default()
    };
    let block = Block {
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

impl Overlay {
    fn show(&mut self, view: &View) -> Option<Outgoing> {
        self.update(view, &Settings::default(), &mut Vec::new())
    }

    fn find(&self, label: &str) -> Option<Control> {
        let mut controls = self.sheet.sections.iter().flat_map(|it| &it.controls);
        controls.find(|control| control.label == label).cloned()
    }

    fn set(&mut self, id: &str, value: Scalar, held: bool) -> Result<Vec<Command>, Refusal> {
        let (id, mut commands) = (id.into(), Vec::new());
        let message = Incoming::Set { id, value, held };
        self.take(message, &mut Settings::default(), &mut commands)?;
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
    let mut overlay = Overlay::default();
    overlay.show(&view);
    assert_eq!(overlay.find("Export"), None);
    let [skin, file, fixed] = ["Skin", "File", "Fixed"].map(|label| overlay.find(label).unwrap());
    let path = || Scalar::Text("assets/a.png".into());
    assert_eq!(overlay.set(&skin.id, path(), false), Err(Refusal::BadValue));
    assert_eq!(
        overlay.set(&file.id, path(), false),
        Err(Refusal::NoControl)
    );
    assert_eq!(
        overlay.set(&fixed.id, Scalar::Number(2.0), false),
        Err(Refusal::NoControl)
    );

    let Kind::Picker { choices } = skin.kind else {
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
    let mut overlay = Overlay::default();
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
        Err(Refusal::BadValue)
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
        Err(Refusal::NoControl)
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
        let mut overlay = Overlay::default();
        let bytes = serde_json::to_vec(&overlay.show(&view).unwrap()).unwrap();
        assert!(
            bytes.len() < 256 << 10 && overlay.find("More").is_some(),
            "{}",
            bytes.len()
        );
    }
}
