//! A guest with mistakes that the kit cannot make. The action's index picks one.

#[path = "../../../../kit/kit/src/wasm/bindings.rs"]
#[rustfmt::skip]
mod bindings;

use std::cell::Cell;

use bindings::exports::tenon::plugin::forms;
use bindings::exports::tenon::plugin::inspection::{self, Excerpt, ExcerptRequest};
use bindings::exports::tenon::plugin::lifecycle::*;
use bindings::tenon::plugin::attributes::ValueNode;
use bindings::tenon::plugin::snapshots::insert_chunk;
use bindings::tenon::plugin::{kinds, scene, types};

struct Rogue;

thread_local! {
    /// What the next snapshot gets wrong.
    static SNAPSHOT_MISTAKE: Cell<Option<u32>> = Cell::default();
}

impl Guest for Rogue {
    fn type_names() -> Vec<String> {
        vec!["Rogue".into()]
    }
    fn cursor_address() -> u32 {
        u32::MAX - 3
    }
    fn describe(_: u32) -> TypeDescriptor {
        TypeDescriptor {
            name: "Rogue".into(),
            was: vec![],
            label: String::new(),
            tooltip: String::new(),
            path: String::new(),
            source: None,
            role: types::Role::Component,
            version: 0,
            migrates: false,
            fields: vec![],
            state: vec![],
            uncarried: vec![],
            definitions: vec![],
            actions: vec![],
            menu_items: vec![],
        }
    }
    fn migrate(_: u32, _: u32, _: Value) -> Value {
        vec![ValueNode::Items(vec![0])]
    }
    fn begin(_: Setup) {
        scene::selection();
    }
    fn bind(_: Vec<Binding>) {}
    fn unbind(_: Vec<Instance>) {}
    /// Says whether the host had news.
    fn settle() -> bool {
        let changes = scene::read_changes();
        !changes.links.is_empty() || !changes.runs.is_empty()
    }
    fn run(_: Pass, _: Clock) -> Vec<u32> {
        vec![1]
    }
    fn call(instance: Instance, hook: HookCall, _: bool) -> Vec<Touched> {
        let stranger = Instance {
            type_index: 9,
            ..instance
        };
        let HookCall::Action(mistake) = hook else {
            scene::read_changes();
            scene::write_transforms(0, &[1.0; 10]);
            scene::spawn("Own").unwrap();
            assert!(!Self::settle());
            return vec![];
        };
        match mistake {
            0 => scene::write_transforms(0, &[0.0; 11]),
            1 => scene::write_transforms(u32::MAX, &[0.0; 10]),
            2 => scene::set_markers(stranger, &[]),
            3 => drop(scene::set_builtin(1, "Transform", Some(&[]))),
            4 => {
                return vec![Touched {
                    instance: stranger,
                    before: None,
                }];
            }
            5 => {
                return vec![Touched {
                    instance,
                    before: Some(vec![vec![ValueNode::Null]]),
                }];
            }
            _ => {
                let ragged = kinds::Geometry {
                    positions: vec![0.0; 10],
                    normals: vec![],
                    uvs: vec![],
                    indices: vec![0, 1, 2],
                };
                scene::set_geometry(instance, Some(&ragged));
            }
        }
        vec![]
    }
    fn review_edit(_: Instance, _: Assignment) -> Result<Value, String> {
        Ok(vec![])
    }
    fn menu_enabled(_: u32) -> Vec<bool> {
        vec![true]
    }
    fn get(_: Instance, _: bool) -> Option<Vec<Value>> {
        Some(vec![vec![ValueNode::Null]])
    }
    fn types_on(_: u64) -> Vec<u32> {
        vec![1]
    }
    fn usage() -> Vec<TypeUsage> {
        vec![
            TypeUsage {
                instances: 0,
                seconds: 0.0
            };
            2
        ]
    }
    /// The type's index picks a mistake for the next snapshot.
    fn switch_off(instance: Instance) {
        SNAPSHOT_MISTAKE.set(Some(instance.type_index));
    }
    fn snapshot() -> Option<State> {
        match SNAPSHOT_MISTAKE.get() {
            None => {}
            Some(0) => insert_chunk(0, 0, 1, &[1]),
            Some(1) => insert_chunk(0, 1, 0, &[1]),
            Some(2) => [1, 0].into_iter().for_each(|at| insert_chunk(0, 0, at, &[])),
            Some(3) => {
                // SAFETY: none; this is the mistake. The guest does not read the bytes.
                let outside = unsafe { std::slice::from_raw_parts(8 as *const u8, 1 << 30) };
                insert_chunk(0, 0, 0, outside);
            }
            Some(4) => insert_chunk(0, 0, u32::MAX, &[]),
            Some(_) => (0..).for_each(|column| insert_chunk(0, column, 0, &[])),
        }
        let column = Column {
            bytes: vec![],
            skipped: vec![],
        };
        let table = Table {
            type_index: 0,
            entities: vec![],
            notes: vec![],
            columns: vec![column],
        };
        Some(State {
            random: 0,
            tables: vec![table],
        })
    }
    fn restore(_: State) {
        insert_chunk(0, 0, 0, &[1]);
    }
}

impl bindings::exports::tenon::plugin::tweened::Guest for Rogue {
    fn write_attribute(_: u32, _: u32, _: Vec<u64>, _: Vec<u8>) {}
}

impl forms::Guest for Rogue {
    fn conditions(_: u32) -> Vec<forms::ConditionalField> {
        vec![]
    }
    fn lay_out(_: Instance) -> Option<Vec<forms::Element>> {
        None
    }
}

impl bindings::exports::tenon::plugin::data_assets::Guest for Rogue {
    fn is_data(_: u32) -> bool {
        false
    }
    fn set_data(_: u32, _: String, _: Option<Vec<Assignment>>) {}
}

impl inspection::Guest for Rogue {
    fn read(_: Instance, _: Vec<ExcerptRequest>) -> Option<Vec<Option<Excerpt>>> {
        Some(vec![None])
    }
    fn read_packed(_: Instance, _: u32) -> Option<Vec<u8>> {
        None
    }
}

bindings::export!(Rogue with_types_in bindings);
