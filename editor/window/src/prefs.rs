//! What the window remembers for this user, across projects.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use egui::ThemePreference;
use egui_tiles::Tree;
use serde::{Deserialize, Serialize};

use crate::dock::{self, Pane};

const FILE: &str = "window.json";
const MAX_RECENT: usize = 10;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prefs {
    pub theme: ThemePreference,
    pub zoom: f32,
    pub window_size: [f32; 2],
    /// A command with `{file}` and `{line}` in it, or empty for the first well-known editor.
    pub code_editor: String,
    /// Newest first.
    pub recent: Vec<PathBuf>,
    pub layout: Tree<Pane>,
}

impl Default for Prefs {
    fn default() -> Self {
        Self {
            theme: ThemePreference::Dark,
            zoom: 1.0,
            window_size: [1440.0, 900.0],
            code_editor: String::new(),
            recent: Vec::new(),
            layout: dock::default_layout(),
        }
    }
}

impl Prefs {
    pub fn path(user_dir: &Path) -> PathBuf {
        user_dir.join(FILE)
    }

    pub fn load(user_dir: &Path) -> io::Result<Self> {
        let mut prefs: Self = match std::fs::read(Self::path(user_dir)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self::default(),
            bytes => serde_json::from_slice(&bytes?)?,
        };
        prefs.zoom = prefs.zoom.clamp(0.2, 5.0);
        let is_missing = |pane: &Pane| prefs.layout.tiles.find_pane(pane).is_none();
        if Pane::ALL.iter().any(is_missing) {
            prefs.layout = dock::default_layout();
        }
        Ok(prefs)
    }

    pub fn save(&self, user_dir: &Path) -> io::Result<()> {
        tenon_scene::write_atomically(&Self::path(user_dir), &serde_json::to_vec_pretty(self)?)
    }

    pub fn remember(&mut self, project_dir: &Path) {
        self.recent.retain(|dir| dir != project_dir);
        self.recent.insert(0, project_dir.into());
        self.recent.truncate(MAX_RECENT);
    }
}
