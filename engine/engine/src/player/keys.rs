//! The state of keys and actions: of all devices together, and of each gamepad.

use std::collections::BTreeMap;

use tenon_schema::{Control, HostError, Input, Key};

use super::{NamedKey, UpdateKind};
use crate::Actions;

#[derive(Clone, Default)]
pub(crate) struct Keys {
    /// A gamepad's key is down here as far as on any of them.
    all: KeyStates,
    gamepads: [KeyStates; Input::MAX_GAMEPADS as usize],
    rebound: Rebound,
}

/// The actions that the game has given other keys than the settings do.
#[derive(Clone, Default)]
struct Rebound(BTreeMap<String, Vec<NamedKey>>);

#[derive(Clone, Default)]
struct KeyStates {
    /// The keys that are down at all.
    down: BTreeMap<Key, f32>,
    /// For each kind of update: the presses and releases that it has yet to see, by key or action.
    edges: [BTreeMap<String, (u32, u32)>; 2],
}

impl Rebound {
    fn over<'a>(&'a self, actions: &'a Actions) -> impl Iterator<Item = (&'a str, &'a [NamedKey])> {
        (actions.iter()).map(|(name, keys)| (name, self.0.get(name).map_or(keys, Vec::as_slice)))
    }
}

impl Keys {
    /// `gamepad` counts only for a gamepad's key.
    pub(super) fn set(&mut self, gamepad: u8, key: Key, mut value: f32, actions: &Actions) {
        if key.is_on_gamepad() {
            self.gamepads[usize::from(gamepad)].set(key, value, self.rebound.over(actions));
            value = (self.gamepads.iter().map(|it| it.value(key))).fold(0.0, f32::max);
        }
        self.all.set(key, value, self.rebound.over(actions));
    }

    pub(super) fn release_all(&mut self, actions: &Actions) {
        for states in self.gamepads.iter_mut().chain([&mut self.all]) {
            for key in states.down.clone().into_keys() {
                states.set(key, 0.0, self.rebound.over(actions));
            }
        }
    }

    pub(super) fn seen_by(&mut self, update_kind: UpdateKind) {
        for states in self.gamepads.iter_mut().chain([&mut self.all]) {
            states.edges[update_kind as usize].clear();
        }
    }

    pub(super) fn of_all(
        &self,
        update_kind: Option<UpdateKind>,
        actions: &Actions,
    ) -> Vec<Control> {
        self.all.controls(update_kind, self.rebound.over(actions))
    }

    pub(crate) fn of_gamepad(
        &self,
        number: usize,
        update_kind: Option<UpdateKind>,
        actions: &Actions,
    ) -> Vec<Control> {
        let absent = KeyStates::default();
        (self.gamepads.get(number).unwrap_or(&absent))
            .controls(update_kind, self.rebound.over(actions))
    }

    pub(crate) fn bound_to<'a>(
        &'a self,
        action: &str,
        actions: &'a Actions,
    ) -> Result<&'a [NamedKey], HostError> {
        let found = self.rebound.over(actions).find(|(name, _)| *name == action);
        found
            .map(|(_, keys)| keys)
            .ok_or_else(|| HostError::NotFound(Input::no_such_action(action)))
    }

    pub(crate) fn rebind(&mut self, action: &str, keys: Vec<NamedKey>) {
        let mut distinct = Vec::new();
        for key in keys {
            if !distinct.contains(&key) {
                distinct.push(key);
            }
        }
        self.rebound.0.insert(action.into(), distinct);
    }

    pub(crate) fn reset_bindings(&mut self) {
        self.rebound.0.clear();
    }
}

impl KeyStates {
    fn value(&self, key: Key) -> f32 {
        self.down.get(&key).copied().unwrap_or(0.0)
    }

    fn set<'a>(
        &mut self,
        key: Key,
        value: f32,
        actions: impl Iterator<Item = (&'a str, &'a [NamedKey])>,
    ) {
        let was_held = self.value(key) >= Control::HELD;
        match value > 0.0 {
            true => self.down.insert(key, value),
            false => self.down.remove(&key),
        };
        if was_held == (value >= Control::HELD) {
            return;
        }
        // An action changes with this key only while none of its others is held.
        let followers = actions.filter(|(_, keys)| {
            let is_other_held = |other: Key| other != key && self.value(other) >= Control::HELD;
            keys.iter().any(|it| it.0 == key) && !keys.iter().any(|it| is_other_held(it.0))
        });
        let names = Vec::from_iter(followers.map(|(name, _)| name).chain([key.name()]));
        for edges in &mut self.edges {
            for &name in &names {
                let (presses, releases) = edges.entry(name.into()).or_default();
                let count = if was_held { releases } else { presses };
                *count = count.saturating_add(1);
            }
        }
    }

    /// What `update_kind` sees. With none, nothing has changed.
    fn controls<'a>(
        &'a self,
        update_kind: Option<UpdateKind>,
        actions: impl Iterator<Item = (&'a str, &'a [NamedKey])>,
    ) -> Vec<Control> {
        let edges = update_kind.map(|update_kind| &self.edges[update_kind as usize]);
        let mut values = BTreeMap::new();
        values.extend(
            edges
                .into_iter()
                .flatten()
                .map(|(name, _)| (name.as_str(), 0.0)),
        );
        values.extend(self.down.iter().map(|(key, &value)| (key.name(), value)));
        for (name, keys) in actions {
            let strongest = keys.iter().map(|key| self.value(key.0)).fold(0.0, f32::max);
            values.insert(name, strongest);
        }
        let control = |(name, value): (&str, f32)| {
            let (presses, releases) = edges
                .and_then(|it| it.get(name).copied())
                .unwrap_or_default();
            Control {
                name: name.into(),
                value,
                presses,
                releases,
            }
        };
        values.into_iter().map(control).collect()
    }
}
