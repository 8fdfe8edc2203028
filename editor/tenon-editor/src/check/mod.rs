//! `tenon check`: finds what is wrong with a project's code, scenes, prefabs and assets.
//! Export uses it too.

mod code;
mod documents;
mod files;
mod finding;
mod shaders;

use std::collections::BTreeMap;
use std::path::MAIN_SEPARATOR;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use tenon_core::{Console, Diagnostic, Project};
use tenon_engine::{AssetRoot, GameSettings};
use tenon_schema::TypeDescriptor;

use self::code::Code;
use self::documents::DocumentChecker;
use self::files::Files;
use self::finding::{Finding, FindingLocation, Kind, Level};
use crate::cli::ProjectDir;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    project: ProjectDir,
    /// Print one JSON object, with `ok` and `problems`
    #[arg(long)]
    json: bool,
    /// Fail on warnings too, such as unused values
    #[arg(long)]
    strict: bool,
}

/// Prints the problems. Only errors make it fail, unless it is strict.
pub fn report(check: &Check, console: Console) -> Result<ExitCode> {
    let project = Project::open(&check.project.dir);
    let examined = (project.map_err(Into::into)).and_then(|it| Examined::project(&it, console));
    let findings = match examined {
        Ok(examined) => examined.findings,
        Err(error) if check.json => {
            vec![FindingLocation::file("Cargo.toml").error(Kind::Build, format!("{error:#}"))]
        }
        Err(error) => return Err(error),
    };
    let errors = count_errors(&findings);
    let ok = errors == 0 && (findings.is_empty() || !check.strict);
    let text = if check.json {
        let report = serde_json::json!({ "ok": ok, "problems": findings });
        format!("{report:#}")
    } else {
        let lines: String = findings.iter().map(|it| format!("{it}\n")).collect();
        let (errors, warnings) = (counted(errors, "error"), findings.len() - errors);
        format!("{lines}{errors}, {}", counted(warnings, "warning"))
    };
    match crate::print(text) {
        // A reader that has seen enough must not turn a failure into a success.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(!ok))),
    }
}

/// A project that has been built and looked through.
pub struct Examined {
    pub settings: GameSettings,
    /// The project-relative paths of the files that the game can read, in order.
    pub files: Vec<String>,
    code: Code,
    /// Where each plugin type is first used, by its place in the catalog.
    uses: BTreeMap<usize, FindingLocation>,
    findings: Vec<Finding>,
}

impl Examined {
    pub fn project(project: &Project, console: Console) -> Result<Self> {
        let grants = tenon_core::approved_grants(&tenon_core::user_dir(), project);
        let mut code = Code::build(project, grants.clone(), console)?;
        // The build has listed the packages.
        let root = AssetRoot::new(project.dir()).approving(&grants);
        let mut findings = same_bits_findings(project, &code);
        let mut files = Files::list(root, &mut findings)?;

        let manifest = FindingLocation::file("Cargo.toml");
        let settings = GameSettings::load(project.dir()).unwrap_or_else(|error| {
            findings.push(manifest.error(Kind::Settings, error));
            GameSettings::default()
        });
        if let Some(Err(problem)) =
            (settings.icon.as_ref()).map(|icon| files.check("texture", icon))
        {
            findings.push(manifest.error(Kind::Asset, format!("the game's icon: {problem}")));
        }
        let uses = DocumentChecker::read_all(&mut code, &mut files, &mut findings);
        findings.extend(files.check_the_rest());
        findings.sort_by(|a, b| a.place.file.cmp(&b.place.file));
        Ok(Self {
            settings,
            files: files.paths().map(String::from).collect(),
            code,
            uses,
            findings,
        })
    }

    /// Prints the problems, and fails if one would break the exported game.
    pub fn ensure_sound(&mut self) -> Result<()> {
        let mut findings = std::mem::take(&mut self.findings);
        for finding in &mut findings {
            if finding.kind == Kind::PrebuiltType {
                finding.level = Level::Error;
            }
        }
        conclude(&findings)
    }

    /// Fails if a type that is used is not in the native game.
    pub fn ensure_linked(&self, is_linked: impl Fn(&TypeDescriptor) -> bool) -> Result<()> {
        let types = self.code.catalog.types();
        let missing = (self.uses.iter()).filter(|&(&position, _)| !is_linked(&types[position]));
        let problem = "only the editor has this type; is it under `#[cfg(tenon_editor)]`?";
        let findings = missing.map(|(_, place)| place.error(Kind::UnknownType, problem));
        conclude(&findings.collect::<Vec<_>>())
    }
}

/// The build's warnings that the editor and the game can differ. The compiler's are left to it.
fn same_bits_findings(project: &Project, code: &Code) -> Vec<Finding> {
    let warnings = code.warnings.iter().filter(|it| it.is_about_same_bits());
    let finding = |warning: &Diagnostic| {
        let file = (warning.file.strip_prefix(project.dir())).unwrap_or(&warning.file);
        let place = FindingLocation {
            line: Some(warning.line),
            ..FindingLocation::file(file.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
        };
        place.warning(Kind::SameBits, &warning.message)
    };
    warnings.map(finding).collect()
}

fn conclude(findings: &[Finding]) -> Result<()> {
    findings.iter().for_each(|finding| eprintln!("{finding}"));
    let errors = count_errors(findings);
    let cause = counted(errors, "error");
    ensure!(errors == 0, "nothing was exported, because of {cause}");
    Ok(())
}

fn count_errors(findings: &[Finding]) -> usize {
    let is_error = |finding: &&Finding| finding.level == Level::Error;
    findings.iter().filter(is_error).count()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
