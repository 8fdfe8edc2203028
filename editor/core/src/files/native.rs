//! Whether the native game could play a project's documents.

use tenon_scene::SceneFile;

use crate::Error;
use crate::command::refused;
use crate::editor::Editor;

impl Editor {
    pub(crate) fn check_native(&mut self) -> Result<(), Error> {
        let live = self.code.live.clone();
        let mut problems = std::collections::BTreeSet::new();
        for path in self.files.documents() {
            // The game reports a file that it cannot read, if it ever needs it.
            let Ok((_, document)) = SceneFile::open(self.data_file(&path)?) else {
                continue;
            };
            let names = document.records().flat_map(|record| record.blocks());
            let types = names.filter_map(|(name, _)| live.catalog.get(name));
            let prebuilt = types.filter(|descriptor| live.is_prebuilt(&descriptor.name));
            problems
                .extend(prebuilt.map(|descriptor| format!("\n  {path} uses {}", descriptor.name)));
        }
        if problems.is_empty() {
            return Ok(());
        }
        Err(refused(format!(
            "a native game cannot link types that only a prebuilt component has:{}",
            String::from_iter(problems)
        )))
    }
}
