//! Links a replayed crate sooner than the compiler would, into a component that is quicker to load.
//!
//! The compiler puts the crate's own objects first. Any change to their data then moves all other
//! data, and so changes most functions, which the host's cache of machine code must compile again.
//! Here they come last, each with room to grow. The wrapping that makes a module a component is
//! reused too.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tenon_splice::with_main_module;
use wasmparser::{Parser, Payload};

use crate::invocation::Invocation;
use crate::objects::{ObjectOrder, padding};
use crate::process::{self, BuildError, Supervisor};
use crate::wrapper::{LINK_FILE, OBJECTS_DIR};
use crate::{BuildConfig, BuildShortcutReason, Failure, toolchain};

const PADDING: &str = "padding";

pub(crate) struct QuickLink {
    /// The compiler runs this in place of its linker.
    wrapper: PathBuf,
    /// Holds what the wrapper keeps, inside the compiler's output folder.
    dir: PathBuf,
    /// The last module that was wrapped in full, as what decides its wrapping, and its component.
    wrapped: Option<(ModuleLinkage, Vec<u8>)>,
    order: ObjectOrder,
}

impl QuickLink {
    pub fn new(
        rustc: &Invocation,
        wrapper: &Path,
        out_dir: &Path,
    ) -> Result<Self, BuildShortcutReason> {
        if rustc.args.iter().any(|arg| arg.contains("linker=")) {
            return Err(BuildShortcutReason::OwnLinker);
        }
        Ok(Self {
            wrapper: wrapper.into(),
            dir: out_dir.join("link"),
            wrapped: None,
            order: ObjectOrder::default(),
        })
    }

    /// Makes `compiler` leave its objects for [`Self::finish`], in place of linking them.
    pub fn take_over(&self, compiler: &mut Command) -> Result<(), Failure> {
        let prepare = || {
            fs::create_dir_all(&self.dir)?;
            // A compiler that was stopped leaves its objects behind.
            for dir in self.dir.ancestors().take(2) {
                let files = fs::read_dir(dir)?.flatten().map(|entry| entry.path());
                (files.filter(|file| is_object(file))).try_for_each(fs::remove_file)?;
            }
            fs::write(self.dir.join(LINK_FILE), "")?;
            fs::write(self.dir.join(PADDING), padding())
        };
        prepare().map_err(Failure::io("write in", &self.dir))?;
        compiler.arg(format!("-Clinker={}", self.wrapper.display()));
        compiler.env(OBJECTS_DIR, &self.dir);
        Ok(())
    }

    /// Links the objects into the file `wasm`, and returns the component.
    pub fn finish(
        &mut self,
        config: &BuildConfig,
        wasm: &Path,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Vec<u8>, BuildError> {
        let _span = tracing::debug_span!("link").entered();
        let file = self.dir.join(LINK_FILE);
        let kept = fs::read_to_string(&file).map_err(Failure::io("read", &file))?;
        let mut words = kept.split_terminator('\0');
        let path = words.next();
        let path = path.ok_or_else(|| Failure::new("the compiler ran another linker"))?;
        let arguments = self.reordered(words, config);
        let mut link = |name: &str| -> Result<Vec<u8>, BuildError> {
            // Left to search another PATH, `Command` would fork this whole process.
            let file_name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
            let mut candidates = std::env::split_paths(path).map(|dir| dir.join(&file_name));
            let program = candidates.find(|it| it.is_file());
            let program = program.ok_or_else(|| Failure::new(format!("there is no `{name}`")))?;
            let mut command = toolchain::command(config, program);
            command.env("PATH", path).args(&arguments);
            let output = process::output(command, supervisor)?;
            if !output.success {
                let said = output.stderr.first().map_or("", String::as_str);
                return Err(Failure::new(format!("`{name}` failed: {said}")).into());
            }
            Ok(fs::read(wasm).map_err(Failure::io("read", wasm))?)
        };
        let unknown_form = || Failure::new("the linker's output has an unknown form");
        let module = link("rust-lld")?;
        let interface = ModuleLinkage::of(&module).ok_or_else(unknown_form)?;
        let component = match self.wrapped.take() {
            Some((old, component)) if old == interface => component,
            _ => link("wasm-component-ld")?,
        };
        // Also when the wrapping is new, so that the same objects always give the same bytes.
        let (joined, _) = with_main_module(&component, &module).ok_or_else(unknown_form)?;
        self.wrapped = Some((interface, component));
        Ok(joined)
    }

    /// The libraries; the kit, which pulls in most of what they have to give; then the crate's
    /// objects, each followed by padding.
    fn reordered<'a>(
        &mut self,
        arguments: impl Iterator<Item = &'a str>,
        config: &BuildConfig,
    ) -> Vec<PathBuf> {
        let (objects, rest): (Vec<_>, Vec<_>) =
            arguments.map(Path::new).partition(|it| is_object(it));
        let kept = |object: &Path| Some(self.dir.join(object.file_name()?));
        let mut objects: Vec<_> = objects.into_iter().filter_map(kept).collect();
        self.order.arrange(&mut objects);
        let padded = (objects.into_iter()).flat_map(|it| [it, self.dir.join(PADDING)]);
        let library = config.kit.as_ref().map(|kit| format!("lib{kit}-"));
        let (kit, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|argument| {
            let name = argument.file_name().and_then(|name| name.to_str());
            name.zip(library.as_ref())
                .is_some_and(|(name, library)| name.starts_with(library))
        });
        // A table of fixed size would put that size into every function that calls through it.
        // Merging strings takes a tenth of the link, and lets a new one move the rest.
        let before_kit = ["--growable-table", "-O0", "--whole-archive"].map(Path::new);
        let after_kit = [Path::new("--no-whole-archive")];
        let first = [&rest[..], &before_kit, &kit, &after_kit].concat();
        first.into_iter().map(PathBuf::from).chain(padded).collect()
    }
}

fn is_object(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "o")
}

/// All of a module that its wrapping depends on.
#[derive(PartialEq)]
struct ModuleLinkage(BTreeSet<Vec<u8>>);

impl ModuleLinkage {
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
