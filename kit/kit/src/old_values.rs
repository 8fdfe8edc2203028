//! What an author's migrate function works on.

use tenon_migrate::fit_value;
use tenon_schema::{Attribute, Shapes, Value};

/// The values that an earlier version of a type stored: only those that were set.
///
/// ```
/// use tenon_kit::prelude::*;
///
/// #[derive(ComponentPlugin)]
/// #[plugin(version = 1, migrate = Self::migrate)]
/// struct Turret {
///     #[attribute]
///     seconds_between_shots: f32,
/// }
///
/// impl Turret {
///     fn migrate(from_version: u32, values: &mut OldValues) {
///         if from_version < 1 && let Some(rate) = values.take::<f32>("shots_per_second") {
///             values.set("seconds_between_shots", 1.0 / rate);
///         }
///     }
/// }
/// ```
#[derive(Debug)]
pub struct OldValues(pub(crate) Vec<(String, Value)>);

impl OldValues {
    /// The value stored as `name`, if all of it fits a `T`.
    pub fn get<T: Attribute>(&self, name: &str) -> Option<T> {
        let (_, stored) = self.0.iter().find(|(key, _)| key == name)?;
        let (shape, definitions) = Shapes::of::<T>();
        let (value, left_out) = fit_value(&shape, &definitions, stored)?;
        T::from_value(&value).filter(|_| left_out.is_empty())
    }

    /// Like [`get`](Self::get), and removes the value. One that does not fit stays.
    pub fn take<T: Attribute>(&mut self, name: &str) -> Option<T> {
        let value = self.get(name)?;
        self.0.retain(|(key, _)| key != name);
        Some(value)
    }

    /// Stores `value` as `name`.
    pub fn set(&mut self, name: &str, value: impl Attribute) {
        self.0.retain(|(key, _)| key != name);
        self.0.push((name.into(), value.to_value()));
    }

    /// All the values, untyped.
    pub fn raw(&mut self) -> &mut Vec<(String, Value)> {
        &mut self.0
    }
}
