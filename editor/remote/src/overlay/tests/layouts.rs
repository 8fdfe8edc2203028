//! Layouts, hidden fields, curves and gradients.

use serde_json::{Value as Json, json};
use tenon_schema::{Color, Curve, Cut, Element, Gradient, Path, Shapes};

use super::*;

fn laid_out(layout: Vec<Element>) -> View {
    let marks = Field::new("marks", Shape::List(Shape::F32.into()));
    let speed = (Field::new("speed", Shape::F32), Value::F32(1.0));
    let mut view = selected(vec![speed, (marks, Value::floats([0.0; 100]))]);
    view.inspected[0].blocks[0].layout = Some(Arc::new(layout));
    view
}

fn field_at(path: &str) -> Element {
    Element::Field(path.parse().unwrap())
}

fn choose(number: i128) -> Element {
    Element::Button {
        label: "Choose".into(),
        set: Some((Path::field("speed"), Value::Int(number))),
        action: None,
    }
}

impl ControlOverlay {
    /// The last section's controls as they are sent, each with its value.
    fn controls(&self) -> Vec<Json> {
        let controls = self.content.sections.last().unwrap().controls.iter();
        let with_value = |control: &OverlayControl| {
            let mut json = json!(control);
            json["value"] = json!(self.content.values.get(&control.id));
            json
        };
        controls.map(with_value).collect()
    }

    fn press(&mut self, id: &str) -> Result<Vec<Command>, ControlRefusal> {
        let (message, mut commands) = (Incoming::Press { id: id.into() }, Vec::new());
        self.handle(message, &mut ViewportSettings::default(), &mut commands)?;
        Ok(commands)
    }
}

#[test]
fn each_element_becomes_controls_with_ids_of_their_own() {
    let mut view = laid_out(vec![
        Element::Heading("<b>Plan</b>".into()),
        Element::Row(vec![
            field_at("speed"),
            field_at("speed"),
            field_at("marks[0]"),
        ]),
        field_at("sped"),
        Element::Plot {
            label: "Load".into(),
            values: vec![1.0, f32::NAN],
        },
        Element::Picture {
            path: "assets/a.png".into(),
            height: 40.0,
        },
    ]);
    view.inspected[0].blocks[0].hidden = vec![Path::field("marks")];
    let mut overlay = ControlOverlay::default();
    overlay.show(&view);
    let controls = overlay.controls();
    assert_eq!(
        Json::from_iter(controls.iter().map(|it| json!([it["kind"], it["value"]]))),
        json!([
            ["text", "<b>Plan</b>"],
            ["slider", 1.0],
            ["slider", 1.0],
            ["text", "Thing has no `sped`"],
            ["plot", [1.0, null]],
            ["picture", null],
        ])
    );
    let (first, second) = (&controls[1], &controls[2]);
    assert!(
        first["row"].is_string() && first["row"] == second["row"] && first["id"] != second["id"]
    );
    let sent = overlay.sends(second["id"].as_str().unwrap(), Scalar::Number(2.0));
    assert_eq!(sent, Value::F32(2.0));
    assert!(overlay.show(&view).is_none() && overlay.images.any_shown());
}

#[test]
fn a_late_press_never_reaches_the_button_that_took_its_place() {
    let mut overlay = ControlOverlay::default();
    overlay.show(&laid_out(vec![choose(1), choose(2)]));
    let id = overlay.find("Choose").unwrap().id;
    assert!(matches!(
        overlay.press(&id).unwrap()[..],
        [Command::Edit {
            edit: Edit::Set(Value::Int(1)),
            ..
        }]
    ));
    overlay.show(&laid_out(vec![choose(2)]));
    assert_eq!(overlay.press(&id), Err(ControlRefusal::NoControl));
}

#[test]
fn a_long_table_is_paged_and_the_core_reads_only_for_the_page_that_shows() {
    let rows = (0..3000).map(|index| vec![field_at(&format!("marks[{index}]"))]);
    let (columns, rows) = (vec!["Mark".into()], rows.collect());
    let mut view = laid_out(vec![Element::Table { columns, rows }]);
    let (path, total) = (Path::field("marks"), 3000);
    view.inspected[0].blocks[0].cuts = vec![Cut { path, total }];
    let (mut overlay, settings) = (ControlOverlay::default(), ViewportSettings::default());
    overlay.show(&view);
    let marks = overlay
        .controls()
        .into_iter()
        .filter(|it| it["label"] == "Mark");
    assert_eq!(marks.count(), 20);

    assert_eq!(
        overlay.press(&overlay.find("»").unwrap().id),
        Ok(Vec::new())
    );
    assert!(!overlay.is_current(&view, &settings));
    let mut commands = Vec::new();
    overlay.update(&view, &settings, &mut commands);
    assert_eq!(overlay.controls()[0]["value"], "2981 to 3000 of 3000");
    assert!(
        matches!(&commands[..], [Command::ShowPage { page, shown: true }] if page.first == 2900)
    );
    assert!(matches!(
        overlay.close()[..],
        [Command::ShowPage { shown: false, .. }]
    ));
}

#[test]
fn a_huge_panel_leaves_room_for_the_inspector() {
    for leaf in [
        Element::Label("\"".repeat(9999)),
        Element::Plot {
            label: String::new(),
            values: vec![-1.234_567_8e-20; 999],
        },
    ] {
        let mut view = selected(vec![(Field::new("size", Shape::F32), Value::F32(1.0))]);
        view.panels = laid_out(vec![Element::Row(vec![leaf; 999])])
            .inspected
            .remove(0)
            .blocks;
        let mut overlay = ControlOverlay::default();
        let bytes = serde_json::to_vec(&overlay.show(&view).unwrap()).unwrap();
        assert!(
            bytes.len() < 110 << 10 && overlay.find("Size").is_some(),
            "{}",
            bytes.len()
        );
    }
}

#[test]
fn curves_and_gradients_are_drawn_and_their_keys_have_sliders() {
    let (Shape::Tuple(shapes), definitions) = Shapes::of::<(Curve, Gradient)>() else {
        panic!()
    };
    let tint = Gradient::linear([(0.0, Color::rgba(4.0, 0.0, 0.0, 0.0)), (1.0, Color::BLUE)]);
    let mut view = selected(vec![
        (
            Field::new("size", shapes[0].clone()),
            Curve::default().to_value(),
        ),
        (Field::new("tint", shapes[1].clone()), tint.to_value()),
    ]);
    Arc::make_mut(view.inspected[0].blocks[0].descriptor.as_mut().unwrap()).definitions =
        definitions;
    let mut overlay = ControlOverlay::default();
    overlay.show(&view);
    let ends = |label| {
        let samples = json!(overlay.content.values[&overlay.find(label).unwrap().id]);
        json!([samples[0], samples[127]])
    };
    assert_eq!(ends("Size"), json!([0.0, 1.0]));
    assert_eq!(ends("Tint"), json!(["#ff000000", "#0000ffff"]));
    let id = overlay.find("Size › 1 › Value").unwrap().id;
    assert_eq!(overlay.sends(&id, Scalar::Number(3.0)), Value::F32(3.0));
}
