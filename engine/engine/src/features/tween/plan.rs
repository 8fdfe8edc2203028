//! Checks a tween that a guest starts.

use std::sync::{Arc, Weak};

use tenon_migrate::Stored;
use tenon_schema::{Catalog, Role, TweenChange, TweenPlan, TweenStep, Value};

use super::property::{Number, Property, as_rotation, padded};
use crate::Session;

const MAX_STEPS: usize = 1024;
/// What a step counts as, beside its texts and its event.
const STEP_BYTES: usize = 256;

/// A tween's steps, which keep their names so that they can be looked up in later code.
pub(super) struct CheckedPlan {
    pub(super) steps: Vec<TweenStep>,
    /// For each step that sends an event, the version that its type had.
    versions: Vec<(usize, u32)>,
    /// By step, its property in `catalog`. Finding one by name takes longer than many frames.
    properties: Vec<Option<Property>>,
    catalog: Weak<Catalog>,
    pub(super) bytes: usize,
}

impl CheckedPlan {
    pub(super) fn new(plan: TweenPlan, catalog: &Arc<Catalog>) -> Result<Self, String> {
        if plan.steps.len() > MAX_STEPS {
            return Err(format!("a tween has at most {MAX_STEPS} steps"));
        }
        let (mut versions, mut bytes, mut takes_time) = (Vec::new(), STEP_BYTES, false);
        let mut properties = vec![None; plan.steps.len()];
        for (index, step) in plan.steps.iter().enumerate() {
            bytes += STEP_BYTES;
            if let TweenStep::Change(TweenChange { seconds, .. }) | TweenStep::Wait(seconds) = *step
            {
                if !(0.0..=f32::MAX).contains(&seconds) {
                    return Err(format!("a tween's step cannot take {seconds} seconds"));
                }
                takes_time |= seconds > 0.0;
            }
            match step {
                TweenStep::Change(change) => {
                    properties[index] = Some(property_of(change, catalog)?);
                    let follows_change = matches!(plan.steps[..index], [.., TweenStep::Change(_)]);
                    if change.together && !follows_change {
                        return Err("in a tween, `and` goes between two changes".into());
                    }
                    bytes += change.property.len();
                }
                TweenStep::Send(event) => {
                    let descriptor = catalog
                        .get(&event.type_name)
                        .filter(|it| it.role == Role::Event);
                    let descriptor = descriptor
                        .ok_or_else(|| format!("there is no event `{}`", event.type_name))?;
                    versions.push((index, descriptor.version));
                    bytes += value_bytes(&event.fields);
                }
                TweenStep::Action((_, name)) if Session::find_action(catalog, name).is_none() => {
                    return Err(format!(
                        "there is no action `{name}`; write it as `Type.action`"
                    ));
                }
                TweenStep::Action(_) | TweenStep::Wait(_) | TweenStep::Destroy(_) => {}
            }
        }
        if !takes_time && plan.rounds.is_none_or(|rounds| rounds > 1) {
            return Err("a tween that repeats must take some time".into());
        }
        Ok(Self {
            steps: plan.steps,
            versions,
            properties,
            catalog: Arc::downgrade(catalog),
            bytes,
        })
    }

    /// What a step eases, unless a reload may have moved that.
    pub(super) fn property(&self, step: usize, catalog: &Arc<Catalog>) -> Option<Property> {
        let is_same_code = std::ptr::eq(self.catalog.as_ptr(), Arc::as_ptr(catalog));
        let is_fixed =
            |it: &Property| matches!(it, Property::Transform { .. } | Property::MaterialColor);
        self.properties[step]
            .clone()
            .filter(|it| is_same_code || is_fixed(it))
    }

    /// The fields of the event that a step sends, as they were when the tween started.
    pub(super) fn stored_event(&self, step: usize, fields: &Value) -> Stored {
        let version = self.versions.iter().find(|(index, _)| *index == step);
        Stored {
            version: version.map_or(0, |(_, version)| *version),
            values: fields.as_map().unwrap_or_default().into(),
            ..Stored::default()
        }
    }
}

/// What a change eases, if its numbers suit that.
pub(super) fn property_of(change: &TweenChange, catalog: &Catalog) -> Result<Property, String> {
    let refusal = |problem: &str| format!("a tween cannot ease `{}`: {problem}", change.property);
    let property =
        Property::find(catalog, &change.property).map_err(|problem| refusal(&problem))?;
    let (number, given) = (property.number(), change.to.len());
    let is_turn = number == Number::Rotation && change.relative;
    let wanted = if is_turn { 3 } else { number.lanes() };
    let most = if number == Number::F64 {
        f64::MAX
    } else {
        f32::MAX.into()
    };
    if given != wanted {
        Err(refusal(&format!(
            "it takes {wanted} numbers, and was given {given}"
        )))
    } else if !change.to.iter().all(|it| it.abs() <= most) {
        Err(refusal("a number is not finite"))
    } else if number == Number::Rotation
        && !is_turn
        && !as_rotation(padded(change.to.clone())).is_normalized()
    {
        Err(refusal("the rotation is not of length 1"))
    } else {
        Ok(property)
    }
}

fn value_bytes(value: &Value) -> usize {
    let mut bytes = 0;
    value.any(&mut |part| {
        bytes += 2 * size_of::<Value>()
            + match part {
                Value::String(text) | Value::Asset(text) => text.len(),
                Value::Map(entries) => entries.iter().map(|(key, _)| key.len()).sum(),
                _ => 0,
            };
        false
    });
    bytes
}
