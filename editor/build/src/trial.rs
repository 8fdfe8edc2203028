//! Builds two tiny projects, to find out which shortcuts a toolchain allows.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use crate::component::ComponentPipeline;
use crate::process::{BuildError, Unsupervised};
use crate::{BuildConfig, BuildShortcuts, Failure};

/// What [`try_shortcuts`] found.
pub struct ShortcutTrial {
    /// Each shortcut, from the build that should have taken it.
    pub shortcuts: BuildShortcuts,
    /// The components of two saves in a row.
    pub saves: [Arc<[u8]>; 2],
}

/// Tries every shortcut in the empty folder `scratch`, with the compiler and the settings of cargo
/// that apply there.
pub fn try_shortcuts(scratch: &Path) -> Result<ShortcutTrial, Failure> {
    let build = |pipeline: &mut ComponentPipeline| pipeline.build(&mut Unsupervised);
    let trial = || -> Result<ShortcutTrial, BuildError> {
        build(&mut ComponentPipeline::new(project(scratch, "earlier")?))?;
        let config = project(scratch, "later")?;
        let mut pipeline = ComponentPipeline::new(config.clone());
        let kit_cache = build(&mut pipeline)?.shortcuts.kit_cache;
        let mut save = |number| {
            write_plugin(&config.workspace, number)?;
            build(&mut pipeline)
        };
        let [first, second] = [save(1)?, save(2)?];
        Ok(ShortcutTrial {
            shortcuts: BuildShortcuts {
                kit_cache,
                ..second.shortcuts
            },
            saves: [first.component, second.component],
        })
    };
    trial().map_err(BuildError::into_failure)
}

fn project(scratch: &Path, name: &str) -> Result<BuildConfig, Failure> {
    let dir = scratch.join(name);
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2024'\n");
    let root = "[dependencies]\nkit.path = 'sdk/kit'\n[workspace]\n";
    write(&dir.join("Cargo.toml"), &(package("plugins") + root))?;
    write(&dir.join("sdk/kit/Cargo.toml"), &package("kit"))?;
    let kit = "pub fn show(number: u32) { println!(\"{number}\") }";
    write(&dir.join("sdk/kit/src/lib.rs"), kit)?;
    write_plugin(&dir, 0)?;
    Ok(BuildConfig {
        sdk: Some(dir.join("sdk")),
        kit: Some("kit".into()),
        cache: Some(scratch.join("cache")),
        env: vec![("CARGO_TARGET_DIR".into(), dir.join("target").into())],
        ..BuildConfig::new(&dir, "plugins", dir.join(".build"))
    })
}

fn write_plugin(dir: &Path, number: u32) -> Result<(), Failure> {
    let source = format!("#[unsafe(no_mangle)] extern \"C\" fn run() {{ kit::show({number}) }}");
    write(&dir.join("src/lib.rs"), &source)
}

fn write(path: &Path, text: &str) -> Result<(), Failure> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, text))
        .map_err(Failure::io("write", path))
}
