//! Values that outlast the game.

use std::cell::RefCell;
use std::collections::BTreeSet;

use tenon_migrate::{LoadedSave, SaveFormat, Unused};
use tenon_schema::{Attribute, HostError, Value};

use super::Context;
use crate::OldValues;

impl Context<'_> {
    /// Saves a value for later runs, under any key of 1 to 64 bytes. The editor keeps its own store.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context, score: u32) {
    /// let best: u32 = cx.load("best").ok().flatten().unwrap_or(0);
    /// if let Err(error) = cx.save("best", &best.max(score)) {
    ///     tracing::warn!("the score is not saved: {error}");
    /// }
    /// # }
    /// ```
    ///
    /// What the key held that does not fit `T` [stays in the save](Self::unused_in_save).
    pub fn save<T: Attribute>(&mut self, key: &str, value: &T) -> Result<(), HostError> {
        self.save_value(key, &format_of::<T>()?, value.to_value())
    }

    fn save_value(
        &mut self,
        key: &str,
        format: &SaveFormat,
        value: Value,
    ) -> Result<(), HostError> {
        let host = self.host.get_mut();
        // A damaged save has nothing to keep, and saving over it is the way to go on.
        let earlier = host.load(key).ok().flatten();
        host.save(key, Some(format.save(earlier, value)))
    }

    /// What was saved under `key`. If `T` has changed since, the value migrates as a scene's would:
    /// a part that does not fit is [unused](Self::unused_in_save), and has its default here.
    #[doc = example!(r#"let best: u32 = cx.load("best").ok().flatten().unwrap_or(0);"#)]
    pub fn load<T: Attribute>(&self, key: &str) -> Result<Option<T>, HostError> {
        let Some(loaded) = self.load_value(key, &format_of::<T>()?)? else {
            return Ok(None);
        };
        let value = loaded.value.as_ref().and_then(T::from_value);
        let value = value.ok_or_else(|| {
            let wanted = std::any::type_name::<T>();
            HostError::Refused(format!("what is saved under `{key}` is no `{wanted}`"))
        })?;
        warn_once(key, &loaded.unused);
        Ok(Some(value))
    }

    /// The values under `key` that loading a `T` leaves out, each with its path and the reason. They
    /// outlast later saves, and are used again when the code fits them.
    #[doc = example!(
        r#"let unused = cx.unused_in_save::<Vec<u32>>("scores").unwrap_or_default();"#,
        "let is_whole = unused.is_empty();"
    )]
    pub fn unused_in_save<T: Attribute>(&self, key: &str) -> Result<Vec<Unused>, HostError> {
        let loaded = self.load_value(key, &format_of::<T>()?)?;
        Ok(loaded.map(|loaded| loaded.unused).unwrap_or_default())
    }

    fn load_value(&self, key: &str, format: &SaveFormat) -> Result<Option<LoadedSave>, HostError> {
        let saved = self.host.borrow_mut().load(key)?;
        Ok(saved.map(|saved| format.load(saved)))
    }

    /// Forgets what was saved under `key`, unused values included.
    #[doc = example!(r#"cx.forget("best").expect("the store can be written");"#)]
    pub fn forget(&mut self, key: &str) -> Result<(), HostError> {
        self.host.get_mut().save(key, None)
    }
}

fn format_of<T: Attribute>() -> Result<SaveFormat, HostError> {
    SaveFormat::of::<T>().map_err(HostError::Refused)
}

/// A game may well load in every frame, so each key is reported once.
fn warn_once(key: &str, unused: &[Unused]) {
    const MOST_NAMED: usize = 5;
    thread_local!(static WARNED: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) });

    if unused.is_empty() || !WARNED.with_borrow_mut(|warned| warned.insert(key.into())) {
        return;
    }
    let name = |unused: &Unused| match unused.path.0.is_empty() {
        true => format!("an earlier value ({})", unused.reason),
        false => format!("`{}` ({})", unused.path, unused.reason),
    };
    let mut named: Vec<_> = unused.iter().take(MOST_NAMED).map(name).collect();
    if unused.len() > MOST_NAMED {
        named.push(format!("and {} more", unused.len() - MOST_NAMED));
    }
    let named = named.join(", ");
    tracing::warn!("The save `{key}` has unused values, which stay in it: {named}.");
}

impl OldValues {
    /// Runs the migrate function of a saved struct on its fields. `#[derive(Attribute)]` calls this.
    #[doc(hidden)]
    pub fn migrate_save(migrate: fn(u32, &mut Self), from_version: u32, fields: Value) -> Value {
        let Value::Map(fields) = fields else {
            return fields;
        };
        let mut values = Self(fields);
        migrate(from_version, &mut values);
        Value::Map(values.0)
    }
}
