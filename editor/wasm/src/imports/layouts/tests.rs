use tenon_schema::{Attribute, Script, ScriptCall, Trigger, Value, pack_value, unpack_value};

use super::*;

/// For each change to the contract: how many layouts it had by then, and their hash. Components
/// have been built with these, so lines are added and never edited.
const PUBLISHED: &str = include_str!("published.txt");

fn spelt(shape: &Shape, definitions: &[Definition]) -> String {
    let spell = |shape| spelt(shape, definitions);
    match shape {
        Shape::List(item) => format!("Vec<{}>", spell(item)),
        Shape::Map(item) => format!("Map<String, {}>", spell(item)),
        Shape::Option(inner) => format!("Option<{}>", spell(inner)),
        Shape::Defined(index) => match &definitions[*index as usize].body {
            Body::Struct(fields) => {
                let field = |it: &Field| format!("{}: {}", it.name, spelt(&it.shape, definitions));
                let fields = Vec::from_iter(fields.iter().map(field));
                format!("{{{}}}", fields.join(", "))
            }
            Body::Enum { variants, .. } => {
                let variant = |it: &Variant| match &it.data {
                    Some(data) => format!("{}: {}", it.name, spelt(data, definitions)),
                    None => it.name.clone(),
                };
                let variants = Vec::from_iter(variants.iter().map(variant));
                format!("[{}]", variants.join(", "))
            }
        },
        // This panics for a struct or an enum in a tuple or an array, which is not translated.
        _ => shape.name(&[]),
    }
}

fn published_line<'a>(layouts: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let layouts = Vec::from_iter(layouts);
    let text = String::from_iter(layouts.iter().flat_map(|&(name, text)| [name, text]));
    format!(
        "{} {}",
        layouts.len(),
        &blake3::hash(text.as_bytes()).to_hex()[..16]
    )
}

fn append_line(path: &str, line: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let text = std::fs::read_to_string(&path).unwrap();
    std::fs::write(path, format!("{text}{line}\n")).unwrap();
}

#[test]
fn the_contract_has_every_builtins_current_layout() {
    let mut added = Vec::new();
    for id in BuiltinId::ALL {
        let current = spelt(&Shape::Defined(0), &id.descriptor().definitions);
        match lines().find(|&(name, _)| name == id.layout()) {
            Some((_, text)) => assert_eq!(
                text, current,
                "{id:?} has changed. Name its next layout in LATER_LAYOUTS, and run `just bless`"
            ),
            None => added.push((id.layout(), current)),
        }
    }
    if added.is_empty() {
        return;
    }
    let is_blessed = std::env::var_os("TENON_BLESS").is_some();
    assert!(is_blessed, "run `just bless` to add {added:?}");
    for (name, text) in &added {
        append_line("../../wit/builtin-layouts.txt", &format!("{name} {text}"));
    }
    let added = added.iter().map(|(name, text)| (*name, text.as_str()));
    let all = Vec::from_iter(lines()).into_iter().chain(added);
    append_line("src/imports/layouts/published.txt", &published_line(all));
}

#[test]
fn published_layouts_never_change() {
    for line in PUBLISHED.lines() {
        let count = line.split(' ').next().unwrap().parse().unwrap();
        let found = published_line(lines().take(count));
        assert_eq!(found, line, "one of the first {count} was edited");
    }
    let all = published_line(lines());
    assert_eq!(
        PUBLISHED.lines().last(),
        Some(&*all),
        "only `just bless` adds layouts"
    );
}

#[test]
fn every_layout_can_still_be_translated() {
    let mut names = std::collections::BTreeSet::new();
    for (name, text) in lines() {
        assert!(names.insert(name), "{name} is listed twice");
        let builtin = BuiltinId::named(name.split('@').next().unwrap()).unwrap();
        let current = &builtin.descriptor().definitions;
        let earlier = parse(text, current).unwrap_or_else(|| {
            panic!("{builtin:?} has lost a field or a variant of {name}, or changed its type")
        });
        assert_eq!(spelt(&Shape::Defined(0), &earlier), text);
    }
}

#[test]
fn a_later_tenons_layout_is_a_fault() {
    assert!(Layout::named("Material@999").is_err() && Layout::named("tenon::Later").is_err());
    assert!(matches!(Layout::named("Spinner"), Ok(None)));
}

/// `Script`, once it has gained, reordered and renamed fields and variants at every depth.
fn later_script() -> Vec<Definition> {
    let mut definitions = BuiltinId::Script.descriptor().definitions.clone();
    for definition in &mut definitions {
        match &mut definition.body {
            Body::Struct(fields) => {
                fields.push(Field {
                    default: Value::F32(0.5),
                    ..Field::new("new", Shape::F32)
                });
                fields.reverse();
                for field in fields.iter_mut().filter(|field| field.name == "action") {
                    (field.name, field.was) = ("function".into(), vec!["action".into()]);
                }
            }
            Body::Enum { variants, .. } => {
                variants[2] = Variant::new("Message", "", &["Event"], Some(Shape::String));
                variants.push(Variant::new("Touch", "", &[], None));
                variants.reverse();
            }
        }
    }
    definitions
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.map(|(key, value)| (key.into(), value)).into())
}

fn later_call(new: f32, function: &str, when: Value) -> Value {
    map([
        ("new", Value::F32(new)),
        ("function", Value::String(function.into())),
        ("target", Value::Null),
        ("when", when),
    ])
}

fn later_timer(new: f32, seconds: f32) -> Value {
    let data = [
        ("new", Value::F32(new)),
        ("repeat", Value::Bool(true)),
        ("seconds", Value::F32(seconds)),
    ];
    map([("Timer", map(data))])
}

fn later(new: f32, calls: &[&Value]) -> Value {
    let calls = Value::List(calls.iter().copied().cloned().collect());
    map([("new", Value::F32(new)), ("calls", calls)])
}

/// What the world holds once a guest of 0.1.0 has edited its `Script`, or made one.
fn edited(held: Option<&Value>, edit: impl FnOnce(&mut Vec<ScriptCall>)) -> Value {
    let (_, text) = lines().find(|(name, _)| *name == "Script").unwrap();
    let current = &later_script();
    let earlier = &parse(text, current).unwrap();
    let translation = Translation { earlier, current };
    let held = held.map(|held| {
        let mut packed = Vec::new();
        pack_value(&Shape::Defined(0), current, held, &mut packed).unwrap();
        packed
    });
    let read = |held: &Vec<u8>| Script::unpack(&mut &*translation.read(held));
    let (mut script, mut written) = (held.as_ref().map(read).unwrap_or_default(), Vec::new());
    edit(&mut script.calls);
    script.pack(&mut written);
    let too_long = [&written[..], &[0]].concat();
    for damaged in [&written[..written.len() - 1], &too_long] {
        assert!(translation.write(damaged, held.as_deref()).is_err());
    }
    let packed = translation.write(&written, held.as_deref()).unwrap();
    unpack_value(&Shape::Defined(0), current, &mut &*packed).unwrap()
}

#[test]
fn an_earlier_guest_sees_its_own_layout_and_keeps_what_it_does_not_know() {
    let call = |action: &str, when| ScriptCall {
        when,
        action: action.into(),
        ..ScriptCall::default()
    };
    let timer = |seconds| Trigger::Timer {
        seconds,
        repeat: true,
    };
    let message = || map([("Message", Value::String("Won".into()))]);
    let a = &later_call(1.0, "A.a", Value::String("Touch".into()));
    let b = &later_call(2.0, "B.b", later_timer(3.0, 4.0));
    let c = &later_call(5.0, "C.c", message());
    let held = &later(9.0, &[a, b, c]);

    let seen = [
        call("A.a", Trigger::Start),
        call("B.b", timer(4.0)),
        call("C.c", Trigger::Event("Won".into())),
    ];
    assert_eq!(&edited(Some(held), |calls| assert_eq!(*calls, seen)), held);

    let changed = edited(Some(held), |calls| {
        calls[0].action = "A.z".into();
        calls[1].when = timer(8.0);
        calls[2].when = timer(7.0);
    });
    let expected = [
        &later_call(1.0, "A.z", Value::String("Touch".into())),
        &later_call(2.0, "B.b", later_timer(3.0, 8.0)),
        &later_call(5.0, "C.c", later_timer(0.5, 7.0)),
    ];
    assert_eq!(changed, later(9.0, &expected));

    let d = &later_call(0.5, "D.d", message());
    let moved = edited(Some(held), |calls| {
        let new = call("D.d", seen[2].when.clone());
        *calls = vec![new, calls[2].clone(), calls[0].clone()];
    });
    assert_eq!(moved, later(9.0, &[d, c, a]));

    let made = edited(None, |calls| calls.push(call("D.d", seen[2].when.clone())));
    assert_eq!(made, later(0.5, &[d]));
}

#[test]
fn a_layout_that_lost_a_member_or_changed_its_type_does_not_parse() {
    let current = &BuiltinId::Mesh.descriptor().definitions;
    assert!(parse("{primitive: [Cone]}", current).is_some());
    for text in ["{primitive: [Torus]}", "{gone: f32}", "{model: String}"] {
        assert!(parse(text, current).is_none(), "{text}");
    }
}
