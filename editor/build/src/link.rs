//! Links a replayed crate sooner than the compiler would, into a component that is quicker to load.
//!
//! The compiler puts the crate's own objects first. Any change to their data then moves all other
//! data, and so changes most functions, which the host's cache of machine code must compile again.
//! Here they come last, each with room to grow. The wrapping that makes a module a component is
//! reused too.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use wasm_encoder::Encode;
use wasmparser::{Parser, Payload};

use crate::invocation::Invocation;
use crate::objects::{Order, padding};
use crate::process::{self, Halt, Supervisor};
use crate::{Config, toolchain};

/// The compiler runs this as its linker, and then deletes the objects.
const STAND_IN: &str = r#"#!/bin/sh
printf '%s\0' "$PATH" "$@" > "${0%/*}/arguments" && exec ln "${0%/*}"/../*.o "${0%/*}"
"#;

const PADDING: &str = "padding";

pub(crate) struct QuickLink {
    /// Holds the stand-in and what it keeps, inside the compiler's output folder.
    dir: PathBuf,
    /// The last module that was wrapped in full, as what decides its wrapping, and its component.
    wrapped: Option<(Interface, Vec<u8>)>,
    order: Order,
}

impl QuickLink {
    /// `None` if the user has chosen a linker.
    pub fn new(rustc: &Invocation, out_dir: &Path) -> Option<Self> {
        let is_chosen = rustc.args.iter().any(|arg| arg.contains("linker="));
        (!is_chosen).then(|| Self {
            dir: out_dir.join("link"),
            wrapped: None,
            order: Order::default(),
        })
    }

    /// Prepares a run of the compiler, and returns its further argument.
    #[cfg(unix)]
    pub fn stand_in(&self) -> Option<String> {
        use std::os::unix::fs::PermissionsExt;
        let script = self.dir.join("stand-in");
        if !script.exists() {
            fs::create_dir_all(&self.dir).ok()?;
            fs::write(self.dir.join(PADDING), padding()).ok()?;
            fs::write(&script, STAND_IN).ok()?;
            fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).ok()?;
        }
        // A compiler that was stopped leaves its objects behind.
        for dir in [&self.dir, self.dir.parent()?] {
            let files = fs::read_dir(dir).ok()?.flatten().map(|entry| entry.path());
            files
                .filter(|file| is_object(file))
                .try_for_each(fs::remove_file)
                .ok()?;
        }
        Some(format!("-Clinker={}", script.to_str()?))
    }

    #[cfg(not(unix))]
    pub fn stand_in(&self) -> Option<String> {
        let _ = STAND_IN;
        None
    }

    /// Links what the stand-in kept into `wasm`. `None` if that fails, for whatever reason: the
    /// compiler's own link will then say why.
    pub fn finish(
        &mut self,
        config: &Config,
        wasm: &Path,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<Vec<u8>>, Halt> {
        let _span = tracing::debug_span!("link").entered();
        let kept = fs::read_to_string(self.dir.join("arguments")).unwrap_or_default();
        let mut words = kept.split_terminator('\0');
        let (path, arguments) = (
            words.next().unwrap_or_default(),
            self.reordered(words, config),
        );
        let mut link = |name: &str| {
            // Left to search another PATH, `Command` would fork this whole process.
            let mut places = std::env::split_paths(path).map(|dir| dir.join(name));
            let program = places.find(|it| it.is_file()).unwrap_or(name.into());
            let mut command = toolchain::command(config, program);
            command.env("PATH", path).args(&arguments);
            match process::output(command, supervisor) {
                Ok(output) if output.success => Ok(fs::read(wasm).ok()),
                Err(Halt::Interrupted) => Err(Halt::Interrupted),
                Ok(_) | Err(Halt::Failed(_)) => Ok(None),
            }
        };
        let Some(module) = link("rust-lld")? else {
            return Ok(None);
        };
        let Some(interface) = Interface::of(&module) else {
            return Ok(None);
        };
        if let Some((_, component)) = self.wrapped.as_ref().filter(|(old, _)| *old == interface) {
            return Ok(with_module(component, &module));
        }
        let component = link("wasm-component-ld")?;
        self.wrapped = component.clone().map(|component| (interface, component));
        Ok(component)
    }

    /// The libraries; the kit, which pulls in most of what they have to give; then the crate's
    /// objects, each followed by padding.
    fn reordered<'a>(
        &mut self,
        arguments: impl Iterator<Item = &'a str>,
        config: &Config,
    ) -> Vec<PathBuf> {
        let (objects, rest): (Vec<_>, Vec<_>) =
            arguments.map(Path::new).partition(|it| is_object(it));
        let mut objects: Vec<_> = objects
            .iter()
            .filter_map(|it| Some(self.dir.join(it.file_name()?)))
            .collect();
        self.order.arrange(&mut objects);
        let padded = objects
            .into_iter()
            .flat_map(|it| [it, self.dir.join(PADDING)]);
        let library = config.kit.as_ref().map(|kit| format!("lib{kit}-"));
        let (kit, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|argument| {
            let name = argument.file_name().and_then(|name| name.to_str());
            name.zip(library.as_ref())
                .is_some_and(|(name, library)| name.starts_with(library))
        });
        // A table of fixed size would put that size into every function that calls through it.
        // Merging strings takes a tenth of the link, and lets a new one move the rest.
        let flags = |flags: &[&'static str]| flags.iter().map(|&flag| Path::new(flag)).collect();
        let parts: [Vec<&Path>; 4] = [
            rest,
            flags(&["--growable-table", "-O0", "--whole-archive"]),
            kit,
            flags(&["--no-whole-archive"]),
        ];
        parts
            .concat()
            .into_iter()
            .map(PathBuf::from)
            .chain(padded)
            .collect()
    }
}

fn is_object(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "o")
}

/// All of a module that its wrapping depends on.
#[derive(PartialEq)]
struct Interface(BTreeSet<Vec<u8>>);

impl Interface {
    fn of(module: &[u8]) -> Option<Self> {
        let mut facts = BTreeSet::new();
        for payload in Parser::new(0).parse_all(module) {
            match payload.ok()? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        let import = import.ok()?;
                        facts.insert(format!("import {} {}", import.module, import.name).into());
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        // No name that the WIT gives a meaning has a dot without a `#`.
                        let name = Some(export.ok()?.name)
                            .filter(|name| name.contains('#') || !name.contains('.'));
                        facts.extend(name.map(|name| format!("export {name}").into()));
                    }
                }
                Payload::CustomSection(section) if section.name().starts_with("component-type") => {
                    facts.insert(section.data().into());
                }
                _ => {}
            }
        }
        Some(Self(facts))
    }
}

/// `component`, with `module` in place of its first.
fn with_module(component: &[u8], module: &[u8]) -> Option<Vec<u8>> {
    let mut payloads = Parser::new(0).parse_all(component).map_while(Result::ok);
    let Range { start, end } = payloads.find_map(|payload| match payload {
        Payload::ModuleSection {
            unchecked_range, ..
        } => Some(unchecked_range),
        _ => None,
    })?;
    let mut old_size = Vec::new();
    (end - start).encode(&mut old_size);
    let mut joined = component.get(..start)?.strip_suffix(&*old_size)?.to_vec();
    module.encode(&mut joined);
    joined.extend(component.get(end..)?);
    Some(joined)
}
