//! Values that outlast the game.

use tenon_schema::{Attribute, HostError, Shapes, fit_value};

use super::Context;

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
    pub fn save<T: Attribute>(&mut self, key: &str, value: &T) -> Result<(), HostError> {
        self.host.get_mut().save(key, Some(value.to_value()))
    }

    /// What was saved under `key`. If `T` has changed since, the value migrates as a scene's would.
    #[doc = example!(r#"let best: u32 = cx.load("best").ok().flatten().unwrap_or(0);"#)]
    pub fn load<T: Attribute>(&self, key: &str) -> Result<Option<T>, HostError> {
        let Some(stored) = self.host.borrow_mut().load(key)? else {
            return Ok(None);
        };
        let (shape, definitions) = Shapes::of::<T>();
        let fitted = fit_value(&shape, &definitions, &stored);
        let value = fitted.and_then(|(value, _)| T::from_value(&value));
        value.map(Some).ok_or_else(|| {
            let wanted = std::any::type_name::<T>();
            HostError::Refused(format!("what is saved under `{key}` is no `{wanted}`"))
        })
    }

    /// Forgets what was saved under `key`.
    #[doc = example!(r#"cx.forget("best").expect("the store can be written");"#)]
    pub fn forget(&mut self, key: &str) -> Result<(), HostError> {
        self.host.get_mut().save(key, None)
    }
}
