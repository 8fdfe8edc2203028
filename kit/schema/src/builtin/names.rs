//! What built-ins are called in files and across the WIT, so that neither a new built-in nor a new
//! field changes what an existing name means.

use super::BuiltinId;

/// The last layout in `wit/builtin-layouts.txt` of each built-in that has several.
const LATER_LAYOUTS: &[(BuiltinId, &str)] = &[
    (BuiltinId::Material, "Material@2"),
    (BuiltinId::Light, "Light@2"),
    (BuiltinId::Camera, "Camera@2"),
    (BuiltinId::Speaker, "Speaker@2"),
    (BuiltinId::Widget, "Widget@2"),
];

impl BuiltinId {
    /// The name that files store. Only the built-ins of 0.1.0 have bare names; any later one has its
    /// [qualified name](Self::qualified_name), so it cannot take the blocks of a project's type.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Transform => "Transform",
            Self::Mesh => "Mesh",
            Self::Material => "Material",
            Self::Light => "Light",
            Self::Camera => "Camera",
            Self::Script => "Script",
            Self::Animator => "Animator",
            Self::RigidBody => "RigidBody",
            Self::Collider => "Collider",
            Self::CharacterController => "CharacterController",
            Self::Speaker => "Speaker",
            Self::Widget => "Widget",
            Self::Disabled => "Disabled",
            #[allow(unreachable_patterns, reason = "it is for later built-ins")]
            _ => self.qualified_name(),
        }
    }

    /// The built-in with this name or qualified name.
    pub fn named(name: &str) -> Option<Self> {
        (Self::ALL.iter().copied()).find(|id| id.name() == name || id.qualified_name() == name)
    }

    /// Whether `name` is of the form that only built-ins have. A block keeps such a name, since the
    /// bare one may be that of a type whose code is not loaded.
    pub fn is_qualified(name: &str) -> bool {
        name.starts_with("tenon::")
    }

    /// The contract's name for the layout that it packs in.
    pub fn layout(self) -> &'static str {
        let later = LATER_LAYOUTS.iter().find(|(id, _)| *id == self);
        later.map_or(self.name(), |(_, layout)| layout)
    }

    /// The built-in that packs in this layout.
    pub fn with_layout(layout: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|id| id.layout() == layout)
    }
}

/// The name that files store for a plugin's type called `name`.
///
/// These six have been built in for as long as there have been files, so every block under one of
/// them is the built-in's. Any other name may have been a project's first, and is left to it.
pub fn stored_plugin_name(name: &str) -> &str {
    match name {
        "Transform" => "plugins::Transform",
        "Mesh" => "plugins::Mesh",
        "Material" => "plugins::Material",
        "Light" => "plugins::Light",
        "Camera" => "plugins::Camera",
        "Script" => "plugins::Script",
        _ => name,
    }
}
