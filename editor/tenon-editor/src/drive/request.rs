//! The commands of `tenon drive`, as they are typed. `docs/commands.md` explains them.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;
use tenon_scene::Json;

/// A name or an id.
pub type Named = String;

// The empty braces make serde refuse unknown keys there too.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
#[rustfmt::skip]
pub enum Request {
    Build {},
    Wait { revision: u64 },
    CancelBuild {},
    RebuildOnSave { on: bool },
    Trust {},
    ApproveGrants {},
    NewComponent { name: String },

    Spawn(Spawn),
    Delete { entity: Several },
    Duplicate { entity: Several },
    Copy { entity: Several },
    Paste { text: String, parent: Option<Named> },
    Rename { entity: Named, name: String },
    Reparent { entity: Several, parent: Option<Named>, before: Option<Named> },
    Place { entity: Named, translation: Option<[f32; 3]>, rotation: Option<[f32; 4]>, scale: Option<[f32; 3]> },
    Select { entity: Several },
    Unpack { entity: Named },
    FitCollider { entity: Named },

    Add { entity: Named, r#type: String },
    Remove { entity: Named, r#type: String },
    Get { entity: Option<Named>, r#type: String },
    Page { entity: Option<Named>, r#type: String, field: String, #[serde(default)] first: u32, count: Option<u32> },
    Set { entity: Option<Named>, r#type: String, field: String, value: Json },
    Unset { entity: Option<Named>, r#type: String, field: String },
    Apply { entity: Option<Named>, r#type: String, field: String },
    InsertItem { entity: Option<Named>, r#type: String, field: String, index: usize },
    RemoveItem { entity: Option<Named>, r#type: String, field: String, index: usize },
    MoveItem { entity: Option<Named>, r#type: String, field: String, from: usize, to: usize },
    InsertKey { entity: Option<Named>, r#type: String, field: String, key: String },
    RemoveKey { entity: Option<Named>, r#type: String, field: String, key: String },
    RenameKey { entity: Option<Named>, r#type: String, field: String, from: String, to: String },
    TakeUnused { entity: Option<Named>, r#type: String, field: String, from: String },
    DiscardUnused { entity: Option<Named>, r#type: String, field: String },
    MoveHandle { entity: Named, r#type: String, field: String, to: [f32; 3] },
    Action { entity: Option<Named>, name: String },

    Batch { commands: Vec<Request> },
    BeginGesture {},
    EndGesture {},
    CancelGesture {},
    Undo {},
    Redo {},

    Save { #[serde(default)] overwrite: bool },
    SaveAs { path: String },
    Open { path: String, #[serde(default)] discard: bool },
    NewScene { #[serde(default)] discard: bool },
    OpenBeside { path: String },
    Activate { document: u32 },
    Close { document: Option<u32>, #[serde(default)] discard: bool },
    Recover { accept: bool },
    MakePrefab { entity: Named, path: String },
    NewData { r#type: String, path: String },
    MoveAsset { from: String, to: String },
    Import { files: Vec<PathBuf>, folder: Option<String> },
    NewFolder { path: String },
    Referrers { path: String },
    DeleteAsset { path: String, #[serde(default)] force: bool },
    MissingFiles {},
    Relink { from: String, to: String },
    Migrate { #[serde(default)] dry_run: bool },

    Play {},
    Replay { path: PathBuf },
    SaveRecording { path: PathBuf },
    Input { events: Vec<tenon_engine::StoredEvent> },
    Pause {},
    Step { frames: Option<u32> },
    Stop {},
    SwitchOffFaulty {},
    KeepTuned {},

    Menu { path: String, value: Option<Json> },
    Tool { r#type: String, phase: Phase, origin: [f32; 3], direction: [f32; 3] },

    Status {},
    Entities {},
    Inspect { entity: Option<Named> },
    Describe {},
    Menus {},
    Handles { entity: Named },
    Markers { entity: Option<Named> },
    Files {},
    Console {},
    Screenshot { path: PathBuf, width: Option<u32>, height: Option<u32> },

    Remote { share: Option<bool> },
    RemoteDisconnect { client: u32 },
    RemoteStop {},
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    #[serde(default)]
    pub name: String,
    pub parent: Option<Named>,
    pub at: Option<[f32; 3]>,
    pub kind: Option<String>,
    pub primitive: Option<String>,
    pub light: Option<String>,
    #[serde(default)]
    pub camera: bool,
    pub model: Option<String>,
    pub node: Option<String>,
    pub prefab: Option<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "`entity` must be a name, an id, or a list of those"
)]
pub enum Several {
    One(Named),
    Many(Vec<Named>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Press,
    Drag,
    Release,
}

impl Request {
    pub fn parse(line: &[u8]) -> Result<Self> {
        // Serde would also take an array, with its keys by position.
        ensure!(
            line.trim_ascii_start().starts_with(b"{"),
            r#"a command is a JSON object on one line, such as {{"do":"status"}}"#
        );
        serde_json::from_slice(line).map_err(|error| {
            let text = error.to_string();
            let text = text.replacen("unknown variant", "unknown name", 1);
            anyhow::anyhow!("bad command: {}", text.replacen(" field `", " key `", 1))
        })
    }

    /// Whether the answer could depend on the plugins' types.
    pub fn needs_types(&self) -> bool {
        !matches!(
            self,
            Self::Build {}
                | Self::Wait { .. }
                | Self::CancelBuild {}
                | Self::RebuildOnSave { .. }
                | Self::Save { .. }
                | Self::Status {}
                | Self::Files {}
                | Self::Console {}
        )
    }
}
