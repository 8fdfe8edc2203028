//! Blocks, selections of several entities, reloads, and panels.

use glam::{Quat, Vec3};
use tenon_core::PlayState;
use tenon_migrate::{Unused, UnusedReason};
use tenon_schema::Transform;
use tenon_schema::{
    Action, MenuItem, MenuRoot, MenuTarget, Role, Script, ScriptCall, Shelf, Trigger,
};

use super::*;

fn speed(name: &str) -> Field {
    field(name, Shape::F32, Value::F32(90.0))
}

fn action(name: &str) -> Action {
    Action {
        name: name.into(),
        label: tenon_schema::label_of(name),
        ..Action::default()
    }
}

fn named(name: &str, role: Role) -> TypeDescriptor {
    TypeDescriptor {
        name: name.into(),
        label: name.into(),
        role,
        ..TypeDescriptor::default()
    }
}

#[test]
fn setting_x_on_several_entities_leaves_their_y_and_z_alone() {
    let placed = |translation: Vec3, rotation: Quat| {
        let values = vec![
            translation.to_value(),
            rotation.to_value(),
            Vec3::ONE.to_value(),
        ];
        vec![Block {
            values,
            ..block(&probe::<Transform>())
        }]
    };
    let turned = |degrees: f32| Quat::from_rotation_y(degrees.to_radians());
    let mut entities = vec![
        placed(Vec3::new(1.0, 2.0, 3.0), turned(10.0)),
        placed(Vec3::new(4.0, 5.0, 3.0), turned(20.0)),
    ];
    entities[1].push(block(&named("Extra", Role::Component)));
    let mut rig = Rig::new(view(entities));
    assert_eq!(
        ["Translation X", "Translation Z", "Rotation Y"].map(|label| rig.value(label)),
        ["—", "3", "—"]
    );
    assert!(!rig.shows("Extra"));
    assert_eq!(rig.click("Translation Y").key(Key::Enter).sent(), []);

    let each = [1, 2].map(|entity| edit_on(entity, "translation.x", Edit::Set(Value::F32(4.0))));
    assert_eq!(
        rig.enter("Translation X", "4"),
        [Command::Batch(each.into())]
    );
    let each = [(1, 10f32), (2, 20.0)].map(|(entity, yaw)| {
        let rotation = Quat::from_euler(
            glam::EulerRot::YXZ,
            yaw.to_radians(),
            45f32.to_radians(),
            0.0,
        );
        edit_on(entity, "rotation", Edit::Set(rotation.to_value()))
    });
    assert_eq!(rig.enter("Rotation X", "45"), [Command::Batch(each.into())]);
}

#[test]
fn filling_an_option_keeps_contents_and_reaches_entities_that_are_not_inspected() {
    let limit = |value| field("limit", Shape::Option(Shape::F32.into()), value);
    let blocks = [Value::F32(5.0), Value::Null].map(|it| vec![block(&probe_of(vec![limit(it)]))]);
    let mut view = view(blocks.into());
    view.selection.insert(0, Entity(9));
    let each = [(9, 0.0), (1, 5.0), (2, 0.0)];
    let each = each.map(|(entity, to)| edit_on(entity, "limit", Edit::Set(Value::F32(to))));
    let sent = Rig::new(view).click("Has Limit").sent();
    assert_eq!(sent, [Command::Batch(each.into())]);
}

#[test]
fn half_typed_text_goes_to_the_entity_that_it_was_typed_for() {
    let mut rig = Rig::of(&probe_of(vec![speed("speed")]));
    rig.click("Speed").write("12");
    (rig.view().selection[0], rig.view().inspected[0].entity) = (Entity(2), Entity(2));
    assert_eq!(rig.sent(), [set("speed", Value::F32(12.0))]);
    assert_eq!(rig.value("Speed"), "90");
}

#[test]
fn half_typed_text_outlasts_a_reload_that_moves_renames_and_retypes_its_field() {
    let mut rig = Rig::of(&probe_of(vec![speed("speed")]));
    rig.click("Speed").write("12");
    let rate = Field {
        was: vec!["speed".into()],
        ..field("rate", Shape::F64, Value::F64(1.0))
    };
    rig.reload(&probe_of(vec![speed("first"), rate]));
    assert_eq!(rig.sent(), []);
    assert_eq!(
        rig.write(".5").key(Key::Enter).sent(),
        [set("rate", Value::F64(12.5))]
    );
}

#[derive(Attribute, Clone, Default, PartialEq)]
struct Hinted {
    #[attribute(label = "Top Speed")]
    speed: f32,
    #[attribute(hidden)]
    secret: f32,
    #[attribute(read_only)]
    serial: f32,
    #[attribute(group = "Jumping")]
    height: f32,
    #[attribute(category = "Looks")]
    shine: f32,
    #[attribute(category = "Sound")]
    volume: f32,
}

#[test]
fn hints_hide_lock_and_arrange_fields() {
    let mut rig = Rig::of(&probe::<Hinted>());
    assert!(rig.shows("Top Speed") && !rig.shows("Secret"));
    assert_eq!(rig.enter("Serial", "1"), []);
    assert_eq!(rig.drag(rig.centre("Serial"), &[[30.0, 0.0]]), []);
    assert!(rig.shows("Height") && !rig.click("Jumping").shows("Height"));
    assert!(rig.shows("Shine") && !rig.shows("Volume"));
    assert!(!rig.click("Sound").shows("Shine") && rig.shows("Volume"));
}

#[test]
fn set_fields_reset_and_overrides_apply() {
    let descriptor = probe_of(vec![speed("speed"), speed("other")]);
    let mut rig = Rig::new(view(vec![vec![Block {
        set: vec!["speed".parse().unwrap()],
        ..block(&descriptor)
    }]]));
    assert!(!rig.shows("Reset Other"));
    assert_eq!(
        rig.click("Reset Speed").sent(),
        [edit_on(1, "speed", Edit::Unset)]
    );
    rig.view().inspected[0].blocks[0].from_prefab = true;
    rig.0.get_by_label("Speed:").click_secondary();
    rig.0.run();
    assert_eq!(
        rig.click("Apply to Prefab").sent(),
        [edit_on(1, "speed", Edit::ApplyToPrefab)]
    );
}

#[test]
fn a_block_has_remove_then_fields_then_actions() {
    let mut rig = Rig::of(&TypeDescriptor {
        actions: vec![action("reverse")],
        ..probe_of(vec![speed("speed")])
    });
    assert!(
        ["Remove Probe", "Speed", "Reverse"]
            .map(|label| rig.centre(label).y)
            .is_sorted()
    );
    let target = || Target::new(Entity(1), "Probe");
    assert_eq!(
        rig.click("Reverse").sent(),
        [Command::Action {
            target: target(),
            action: "reverse".into()
        }]
    );
    assert_eq!(
        rig.click("Remove Probe").sent(),
        [Command::Remove(target())]
    );
}

#[test]
fn unused_values_move_or_go_and_an_unavailable_type_shows_its_own() {
    let unused = vec![Unused {
        path: "rate".parse().unwrap(),
        value: Value::F32(7.5),
        reason: UnusedReason::NoField,
    }];
    let mut rig = Rig::new(view(vec![vec![Block {
        unused,
        ..block(&probe_of(vec![speed("speed")]))
    }]]));
    assert_eq!(
        rig.click("Discard rate").sent(),
        [edit_on(1, "rate", Edit::DiscardUnused)]
    );
    rig.click("Move rate to a Field")
        .key(Key::ArrowDown)
        .key(Key::Enter);
    assert_eq!(
        rig.sent(),
        [edit_on(
            1,
            "speed",
            Edit::TakeUnused("rate".parse().unwrap())
        )]
    );
    rig.view().inspected[0].blocks[0].descriptor = None;
    rig.0.run();
    assert!(rig.shows("Probe (unavailable)") && rig.shows("7.5"));
}

#[test]
fn add_component_lists_new_then_code_then_built_ins_and_never_a_kind() {
    let mut rig = Rig::new(view(vec![Vec::new()]));
    let types = vec![
        named("Spinner", Role::Component),
        named("Torus", Role::Kind(Shelf::Primitives)),
    ];
    rig.view().catalog = Arc::new(Catalog::new(types).unwrap());
    rig.click("Add Component");
    assert!(
        ["New Component…", "Spinner", "Built In", "Mesh"]
            .map(|label| rig.centre(label).y)
            .is_sorted()
    );
    assert!(!rig.shows("Torus") && !rig.write("spin").shows("Mesh"));
    assert_eq!(
        rig.key(Key::Enter).sent(),
        [Command::Add(Target::new(Entity(1), "Spinner"))]
    );
    rig.click("Add Component").click("New Component…");
    assert_eq!(rig.0.state().request, Some(InspectorRequest::NewComponent));
}

#[test]
fn a_script_offers_the_catalogs_actions_and_events() {
    let spinner = TypeDescriptor {
        actions: vec![action("reverse")],
        ..named("Spinner", Role::Component)
    };
    let catalog = Catalog::new(vec![spinner, named("Scored", Role::Event)]).unwrap();
    let calls = vec![ScriptCall {
        when: Trigger::Event(String::new()),
        ..ScriptCall::default()
    }];
    let script = Block {
        values: vec![calls.to_value()],
        ..block(
            catalog
                .get(<Script as tenon_schema::Builtin>::NAME)
                .unwrap(),
        )
    };
    let mut rig = Rig::new(View {
        catalog: Arc::new(catalog),
        ..view(vec![vec![script]])
    });
    for (button, name, path) in [
        (
            "Choose Calls 0 Action",
            "Spinner.reverse",
            "calls[0].action",
        ),
        ("Choose Calls 0 When Event", "Scored", "calls[0].when.Event"),
    ] {
        let (target, edit) = (
            Target::new(Entity(1), "Script"),
            Edit::Set(Value::String(name.into())),
        );
        assert_eq!(
            rig.click(button).click(name).sent(),
            [Command::Edit {
                target,
                path: path.parse().unwrap(),
                edit
            }]
        );
    }
}

#[test]
fn runtime_fields_show_only_in_play_and_cannot_be_edited() {
    let descriptor = TypeDescriptor {
        state: vec![speed("turned")],
        ..probe_of(vec![speed("speed")])
    };
    let mut rig = Rig::of(&descriptor);
    assert!(!rig.shows("Turned"));
    rig.view().play.state = PlayState::Playing;
    rig.view().inspected[0].blocks[0]
        .values
        .push(Value::F32(12.0));
    rig.0.run();
    assert_eq!(rig.value("Turned"), "12");
    assert_eq!(rig.enter("Turned", "1"), []);
}

#[test]
fn a_panel_leaves_out_menu_items_and_a_resource_is_read_only() {
    let item = |target| MenuItem {
        root: MenuRoot::Tools,
        path: String::new(),
        shortcut: String::new(),
        tooltip: String::new(),
        persist: true,
        target,
    };
    let panel = |descriptor| {
        Rig::showing(
            View {
                panels: vec![block(&descriptor)],
                ..View::default()
            },
            |ui, app| {
                app.inspector
                    .panel_ui(ui, &app.view, &app.view.panels[0], &mut app.commands);
            },
        )
    };
    let mut rig = panel(TypeDescriptor {
        role: Role::Menu,
        actions: vec![action("in_menu"), action("scatter")],
        menu_items: vec![item(MenuTarget::Field(0)), item(MenuTarget::Command(0))],
        ..probe_of(vec![
            field("shown", Shape::Bool, Value::Bool(true)),
            speed("speed"),
        ])
    });
    assert!(rig.shows("Scatter") && !rig.shows("In Menu") && !rig.shows("Shown"));
    assert_eq!(
        rig.enter("Speed", "3"),
        [edit_on(0, "speed", Edit::Set(Value::F32(3.0)))]
    );
    assert_eq!(
        panel(TypeDescriptor {
            role: Role::Resource,
            ..probe_of(vec![speed("speed")])
        })
        .enter("Speed", "3"),
        []
    );
}
