//! Collision layers, by the names that the project gives them.

use tenon_schema::{BuiltinId, Value};

use crate::FormPart;

impl FormPart<'_> {
    /// For a whole number. In these two components, each of those is a layer.
    pub(crate) fn is_named_layer(&self) -> bool {
        let builtin = || BuiltinId::named(&self.form.descriptor?.path);
        !self.form.layers.is_empty()
            && matches!(
                builtin(),
                Some(BuiltinId::Collider | BuiltinId::CharacterController)
            )
    }

    /// The layers to choose from, each with its label.
    pub fn layers(&self) -> impl Iterator<Item = (Value, String)> {
        (0..self.form.layers.len() as i128)
            .map(|layer| (Value::Int(layer), self.layer_label(layer)))
    }

    /// The label of the active entity's layer.
    pub fn layer(&self) -> String {
        self.layer_label(self.value().as_f64().unwrap_or(0.0) as i128)
    }

    fn layer_label(&self, layer: i128) -> String {
        (self.form.layers.get(layer as usize).cloned()).unwrap_or_else(|| format!("Layer {layer}"))
    }
}
