//! One problem, and where it is.

use std::fmt;

use serde::Serialize;

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub kind: Kind,
    #[serde(flatten)]
    pub place: FindingLocation,
    message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Error,
    Warning,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Build,
    Settings,
    File,
    UnknownType,
    PrebuiltType,
    UnusedValue,
    Migration,
    Asset,
    Reference,
    SameBits,
}

#[derive(Clone, Default, Serialize)]
pub struct FindingLocation {
    /// Project-relative.
    pub file: String,
    /// In a source file or a manifest. It counts from 1.
    pub line: Option<usize>,
    /// The entity's name.
    pub entity: Option<String>,
    pub id: Option<String>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub field: Option<String>,
}

impl FindingLocation {
    pub fn file(file: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            ..Self::default()
        }
    }

    pub fn entity(&self, id: tenon_schema::Entity, name: &str) -> Self {
        Self {
            entity: Some(name.into()),
            id: Some(id.to_string()),
            ..self.clone()
        }
    }

    pub fn of_type(&self, name: &str) -> Self {
        Self {
            type_name: Some(name.into()),
            ..self.clone()
        }
    }

    pub fn field(&self, path: impl fmt::Display) -> Self {
        Self {
            field: Some(path.to_string()),
            ..self.clone()
        }
    }

    pub fn error(&self, kind: Kind, message: impl fmt::Display) -> Finding {
        Finding {
            level: Level::Error,
            kind,
            place: self.clone(),
            message: message.to_string(),
        }
    }

    pub fn warning(&self, kind: Kind, message: impl fmt::Display) -> Finding {
        Finding {
            level: Level::Warning,
            ..self.error(kind, message)
        }
    }
}

/// One line, such as `error: scenes/main.scene.json: "Cube": Mesh.model: …`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = &self.place;
        let mut line = match self.level {
            Level::Error => format!("error: {}", place.file),
            Level::Warning => format!("warning: {}", place.file),
        };
        line.extend(place.line.iter().map(|number| format!(":{number}")));
        line.extend(place.entity.iter().map(|name| format!(": \"{name}\"")));
        line.extend(place.type_name.iter().map(|name| format!(": {name}")));
        line.extend(place.field.iter().map(|path| format!(".{path}")));
        // Names come from files, and must not start a line or steer the terminal.
        f.write_str(&format!("{line}: {}", self.message).replace(char::is_control, " "))
    }
}
