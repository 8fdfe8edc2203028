//! A Tenon plugin on the WIT alone, with no kit: `Riser` lifts its entity, and a menu item reverses
//! every riser.
//!
//! Build it with `cargo build --target wasm32-wasip2`, or with `cargo component build`.

use std::cell::RefCell;

use exports::tenon::plugin::lifecycle::{
    Assignment, Binding, Clock, Guest, HookCall, Instance, Pass, Setup, State, Touched,
    TypeDescriptor, TypeUsage, Value,
};
use tenon::plugin::actions::Action;
use tenon::plugin::attributes::{Field, Hints, ShapeNode, ValueNode};
use tenon::plugin::menus::{MenuItem, MenuRoot, MenuTarget};
use tenon::plugin::types::{Role, SourceLine};
use tenon::plugin::{console, scene};

wit_bindgen::generate!({ path: "../../wit", world: "plugin" });

const TYPE_NAMES: [&str; 2] = ["Riser", "RiserMenu"];
const RISER: u32 = 0;
const MENU: u32 = 1;
const DEFAULT_SPEED: f32 = 1.0;

struct Riser {
    entity: u64,
    speed: f32,
    switched_off: bool,
}

#[derive(Default)]
struct Plugin {
    /// In the order that they were made, which is the order that they run.
    risers: Vec<Riser>,
    disabled: Vec<u32>,
}

thread_local! {
    static PLUGIN: RefCell<Plugin> = RefCell::default();
}

impl Plugin {
    fn riser(&mut self, instance: Instance) -> Option<&mut Riser> {
        let riser = self
            .risers
            .iter_mut()
            .find(|riser| riser.entity == instance.entity);
        riser.filter(|_| instance.type_index == RISER)
    }
}

impl Riser {
    fn values(&self) -> Vec<Value> {
        vec![vec![ValueNode::Single(self.speed)]]
    }

    /// Reports what it was before, so that the editor can store and undo the change.
    fn reverse(&mut self) -> Touched {
        let before = Some(self.values());
        self.speed = -self.speed;
        Touched {
            instance: Instance {
                entity: self.entity,
                type_index: RISER,
            },
            before,
        }
    }

    /// Returns `None` if its entity is gone.
    fn rise(&self, dt: f32) -> Option<()> {
        // A value is a list of nodes that name their children by index. The root is last.
        let mut nodes = scene::builtin(self.entity, "Transform")?;
        let ValueNode::Entries(fields) = nodes.last()? else {
            return None;
        };
        let (_, translation) = fields.iter().find(|(name, _)| name == "translation")?;
        let ValueNode::Items(lanes) = &nodes[*translation as usize] else {
            return None;
        };
        let y = lanes[1] as usize;
        if let ValueNode::Single(y) = &mut nodes[y] {
            *y += self.speed * dt;
        }
        scene::set_builtin(self.entity, "Transform", Some(&nodes)).ok()
    }
}

impl Guest for Plugin {
    fn type_names() -> Vec<String> {
        TYPE_NAMES.map(String::from).into()
    }

    fn cursor_address() -> u32 {
        0
    }

    fn describe(type_index: u32) -> TypeDescriptor {
        let name = TYPE_NAMES[type_index as usize];
        let action = |name: &str, label: &str| Action {
            name: name.into(),
            was: vec![],
            label: label.into(),
            tooltip: String::new(),
        };
        let common = TypeDescriptor {
            name: name.into(),
            was: vec![],
            label: "Riser".into(),
            tooltip: String::new(),
            path: format!("bare_rust::{name}"),
            source: None,
            role: Role::Component,
            version: 0,
            migrates: false,
            fields: vec![],
            state: vec![],
            uncarried: vec![],
            definitions: vec![],
            actions: vec![],
            menu_items: vec![],
        };
        if type_index == RISER {
            return TypeDescriptor {
                fields: vec![speed_field()],
                actions: vec![action("reverse", "Reverse")],
                ..common
            };
        }
        TypeDescriptor {
            role: Role::Menu,
            actions: vec![action("reverse_all", "Reverse All")],
            menu_items: vec![MenuItem {
                root: MenuRoot::Tools,
                path: "Risers/Reverse All".into(),
                shortcut: String::new(),
                tooltip: String::new(),
                persist: false,
                target: MenuTarget::Command(0),
            }],
            ..common
        }
    }

    fn migrate(_: u32, _: u32, values: Value) -> Value {
        values
    }

    fn begin(setup: Setup) {
        std::panic::set_hook(Box::new(|info| {
            let source = info.location().map(|at| SourceLine {
                file: at.file().into(),
                line: at.line(),
            });
            console::panicking(info.payload_as_str().unwrap_or_default(), source.as_ref());
        }));
        PLUGIN.with_borrow_mut(|plugin| plugin.disabled = setup.disabled);
    }

    fn bind(bindings: Vec<Binding>) {
        PLUGIN.with_borrow_mut(|plugin| {
            for Binding { instance, values } in bindings {
                if instance.type_index == RISER && plugin.riser(instance).is_none() {
                    plugin.risers.push(Riser {
                        entity: instance.entity,
                        speed: DEFAULT_SPEED,
                        switched_off: false,
                    });
                }
                for Assignment { value, .. } in values {
                    if let (Some(riser), [ValueNode::Single(speed)]) =
                        (plugin.riser(instance), &value[..])
                    {
                        riser.speed = *speed;
                    }
                }
            }
        });
    }

    fn unbind(instances: Vec<Instance>) {
        PLUGIN.with_borrow_mut(|plugin| {
            for instance in instances
                .iter()
                .filter(|instance| instance.type_index == RISER)
            {
                plugin
                    .risers
                    .retain(|riser| riser.entity != instance.entity);
            }
        });
    }

    fn settle() -> bool {
        false
    }

    fn run(pass: Pass, clock: Clock) -> Vec<u32> {
        PLUGIN.with_borrow_mut(|plugin| match pass {
            Pass::Update if !plugin.disabled.contains(&RISER) => {
                plugin
                    .risers
                    .retain(|riser| riser.switched_off || riser.rise(clock.dt).is_some());
            }
            Pass::End => plugin.risers.clear(),
            _ => {}
        });
        vec![]
    }

    fn call(instance: Instance, hook: HookCall, _recorded: bool) -> Vec<Touched> {
        PLUGIN.with_borrow_mut(|plugin| {
            if !matches!(hook, HookCall::Action(0))
                || plugin.disabled.contains(&instance.type_index)
            {
                return vec![];
            }
            if instance.type_index == MENU {
                println!("Reversed {}", plugin.risers.len());
                return plugin.risers.iter_mut().map(Riser::reverse).collect();
            }
            plugin
                .riser(instance)
                .map(Riser::reverse)
                .into_iter()
                .collect()
        })
    }

    fn review_edit(_: Instance, edit: Assignment) -> Result<Value, String> {
        Ok(edit.value)
    }

    fn menu_enabled(_: u32) -> Vec<bool> {
        vec![]
    }

    fn get(instance: Instance, _with_state: bool) -> Option<Vec<Value>> {
        if instance.type_index == MENU {
            return Some(vec![]);
        }
        PLUGIN.with_borrow_mut(|plugin| plugin.riser(instance).map(|riser| riser.values()))
    }

    fn types_on(entity: u64) -> Vec<u32> {
        let found =
            PLUGIN.with_borrow(|plugin| plugin.risers.iter().any(|riser| riser.entity == entity));
        if found { vec![RISER] } else { vec![] }
    }

    fn usage() -> Vec<TypeUsage> {
        vec![]
    }

    fn switch_off(instance: Instance) {
        PLUGIN.with_borrow_mut(|plugin| {
            if let Some(riser) = plugin.riser(instance) {
                riser.switched_off = true;
            }
        });
    }

    /// With none, the editor carries the attributes over a reload by `get` and `bind`.
    fn snapshot() -> Option<State> {
        None
    }

    fn restore(_: State) {}
}

fn speed_field() -> Field {
    Field {
        name: "speed".into(),
        was: vec![],
        shape: vec![ShapeNode::Single],
        default: vec![ValueNode::Single(DEFAULT_SPEED)],
        hints: Hints {
            label: "Speed".into(),
            tooltip: "How fast it rises.".into(),
            range: None,
            step: None,
            unit: "m/s".into(),
            multiline: false,
            read_only: false,
            hidden: false,
            group: String::new(),
            category: String::new(),
        },
    }
}

export!(Plugin);
