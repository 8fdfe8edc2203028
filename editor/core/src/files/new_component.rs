//! Writes a starter source file for a component.

use std::fs;

use tenon_engine::AssetRoot;
use tenon_project::Project;
use tenon_schema::label_of;

use super::Transaction;
use crate::command::{Result, refuse, refused};

/// Returns the new file's path.
pub(crate) fn new_component(project: &Project, root: &AssetRoot, name: &str) -> Result<String> {
    let label = label_of(&name.trim().replace(' ', "_"));
    if !label.starts_with(|first: char| first.is_ascii_alphabetic())
        || !label.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ')
    {
        refuse!(
            "a component's name starts with a letter, and holds only letters, digits and spaces"
        );
    }
    let (type_name, module) = (
        label.replace(' ', ""),
        label.to_lowercase().replace(' ', "_"),
    );
    if ["self", "super", "crate", "lib"].contains(&module.as_str()) {
        refuse!("Rust keeps the name `{module}` for itself");
    }
    let source = format!(
        "use tenon_kit::prelude::*;

#[derive(ComponentPlugin)]
pub struct {type_name} {{
    /// Metres per second.
    #[attribute(default = 1.0)]
    speed: f32,
}}

impl ScenePlugin for {type_name} {{
    fn on_update(&mut self, cx: &mut Context, dt: f32) {{
        cx.transform_mut().translation.y += self.speed * dt;
    }}
}}
"
    );
    let sources = project.plugins_dir().join("src");
    let (file, lib) = (sources.join(format!("{module}.rs")), sources.join("lib.rs"));
    if file.exists() {
        refuse!("{} exists already", file.display());
    }
    let old = fs::read_to_string(&lib)
        .map_err(|error| refused(format!("{} cannot be read: {error}", lib.display())))?;
    // A one-word name may be a keyword, such as `move`.
    let prefix = if is_keyword(&module) { "r#" } else { "" };
    let new = with_module(&old, &format!("{prefix}{module}"));
    let [file_path, lib_path] = [&file, &lib].map(|it| {
        super::paths::relative(project.dir(), it).expect("the plugins are in the project")
    });
    let mut transaction = Transaction::new(root);
    transaction.write(&file_path, None, source.into());
    transaction.write(&lib_path, Some(old.as_bytes()), new.into());
    transaction.commit()?;
    Ok(file.display().to_string())
}

/// Declares `module` at the end of `source`, but above its tests, as clippy asks.
fn with_module(source: &str, module: &str) -> String {
    let source = source.trim_end();
    let tests = source.find("\n\n#[cfg(test)]\nmod ");
    let (code, tests) = source.split_at(tests.unwrap_or(source.len()));
    format!("{code}\n\nmod {module};{tests}\n")
        .trim_start()
        .into()
}

fn is_keyword(word: &str) -> bool {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

#[cfg(test)]
mod tests {
    use super::with_module;

    #[test]
    fn a_module_goes_last_but_above_the_tests() {
        assert_eq!(with_module("", "a"), "mod a;\n");
        assert_eq!(with_module("struct S;\n", "a"), "struct S;\n\nmod a;\n");
        assert_eq!(
            with_module("struct S;\n\n#[cfg(test)]\nmod tests {}\n", "a"),
            "struct S;\n\nmod a;\n\n#[cfg(test)]\nmod tests {}\n"
        );
    }
}
