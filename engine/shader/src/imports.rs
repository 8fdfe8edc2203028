//! Keeps a shader's imports right when it moves, or when a file that it imports does.

use wesl::syntax::{ImportContent, ImportStatement, PathOrigin, TranslationUnit};

use crate::limits;

/// A project's files, around a move.
pub struct FileMove<'a> {
    /// Whether a path names a file before it.
    pub exists: &'a dyn Fn(&str) -> bool,
    /// Where a file is after it.
    pub new_path: &'a dyn Fn(&str) -> String,
}

/// The text of the shader at `path` once the move is made, if any of its `import` statements has to
/// change. It fails if no import can spell a new path.
pub fn follow_imports(text: &str, path: &str, moved: &FileMove) -> Result<Option<String>, String> {
    if limits::check_text(text, text.len()).is_err() {
        return Ok(None);
    }
    let (mut result, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices("import") {
        let before = text[..start].rsplit(['\n', ';']).next().unwrap_or_default();
        if start < copied || !before.trim_start_matches('\u{feff}').trim().is_empty() {
            continue;
        }
        let Some(end) = text[start..].find(';').map(|it| start + it + 1) else {
            break;
        };
        // One that cannot be read is no more broken afterwards.
        let parsed = text[start..end].parse::<TranslationUnit>().ok();
        if let Some(statement) = parsed.as_ref().and_then(|it| it.imports.first())
            && let Some(new) = rewrite(statement, path, moved)?
        {
            result.extend([&text[copied..start], &new]);
            copied = end;
        }
    }
    Ok((copied > 0).then(|| result + &text[copied..]))
}

/// One statement for each name that it imports, if any of them is elsewhere afterwards.
fn rewrite(
    statement: &ImportStatement,
    path: &str,
    moved: &FileMove,
) -> Result<Option<String>, String> {
    let Some(prefix) = &statement.path else {
        return Ok(None);
    };
    let base = |shader: &str| {
        let mut module = module_of(shader);
        let kept = match prefix.origin {
            PathOrigin::Absolute => 0,
            PathOrigin::Relative(levels) => module.len().checked_sub(levels)?,
            PathOrigin::Package(_) => return None,
        };
        module.truncate(kept);
        Some(module)
    };
    let Some(mut start) = base(path) else {
        return Ok(None);
    };
    let (new_base, base_length) = (base(&(moved.new_path)(path)), start.len());
    start.extend(prefix.components.iter().cloned());
    let mut leaves = Vec::new();
    flatten(&statement.content, start, &mut leaves);

    let (mut statements, mut has_changed) = (Vec::new(), false);
    for (old, local_name) in leaves {
        let new = follow(&old, moved);
        let as_written = new_base.as_ref().and_then(|it| new.strip_prefix(&it[..]));
        has_changed |= as_written != Some(&old[base_length..]);
        let (origin, rest) = match (&prefix.origin, as_written) {
            (PathOrigin::Relative(levels @ 1..), Some(rest @ [_, ..])) => {
                ("super::".repeat(*levels), rest)
            }
            _ => ("package::".into(), &new[..]),
        };
        let alias = match new.last() == Some(&local_name) {
            true => String::new(),
            false => format!(" as {local_name}"),
        };
        statements.push(format!("import {origin}{}{alias};", rest.join("::")));
    }
    if !has_changed {
        return Ok(None);
    }
    match statements
        .iter()
        .find(|it| it.parse::<TranslationUnit>().is_err())
    {
        Some(wrong) => Err(format!(
            "it would need `{wrong}`, but only letters, digits and `_` can be imported"
        )),
        None => Ok(Some(statements.join(" "))),
    }
}

/// Adds the whole path of each imported thing, and the name that the shader knows it by.
fn flatten(
    content: &ImportContent,
    mut path: Vec<String>,
    leaves: &mut Vec<(Vec<String>, String)>,
) {
    match content {
        ImportContent::Item(item) => {
            path.push(item.ident.to_string());
            leaves.push((
                path,
                item.rename.as_ref().unwrap_or(&item.ident).to_string(),
            ));
        }
        ImportContent::Collection(imports) => {
            for import in imports {
                flatten(&import.content, [&path[..], &import.path].concat(), leaves);
            }
        }
    }
}

/// The path after the move, of a declaration in a file or of a whole file.
fn follow(path: &[String], moved: &FileMove) -> Vec<String> {
    let file_of = |module: &[String]| format!("assets/{}.wgsl", module.join("/"));
    let (module, name) = path.split_at(path.len() - 1);
    let (file, new) = (file_of(module), (moved.new_path)(&file_of(module)));
    match new != file || (moved.exists)(&file) {
        true => [&module_of(&new)[..], name].concat(),
        false => module_of(&(moved.new_path)(&file_of(path))),
    }
}

fn module_of(file: &str) -> Vec<String> {
    let inner = file.strip_prefix("assets/").unwrap_or(file);
    let stem = inner.strip_suffix(".wgsl").unwrap_or(inner);
    stem.split('/').map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(text: &str, from: &str, to: &str) -> Result<Option<String>, String> {
        let new_path = |path: &str| match path.strip_prefix(&format!("assets/{from}")) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("assets/{to}{rest}"),
            _ => path.into(),
        };
        let exists = |path: &str| ["assets/fx/util.wgsl", "assets/fx/b.wgsl"].contains(&path);
        let moved = FileMove {
            exists: &exists,
            new_path: &new_path,
        };
        follow_imports(text, "assets/fx/main.wgsl", &moved)
    }

    #[test]
    fn imports_follow_either_file_and_keep_their_names() {
        let (util, main) = ("fx/util.wgsl", "fx/main.wgsl");
        for (text, from, to, expected) in [
            (
                "super::util::noise",
                util,
                "fx/more.wgsl",
                Some("super::more::noise"),
            ),
            (
                "super::util::noise as n",
                util,
                "lib/util.wgsl",
                Some("package::lib::util::noise as n"),
            ),
            (
                "super::util::noise",
                main,
                "a/main.wgsl",
                Some("package::fx::util::noise"),
            ),
            (
                "super::util",
                util,
                "fx/more.wgsl",
                Some("super::more as util"),
            ),
            (
                "package::fx::util::noise",
                "fx",
                "effects",
                Some("package::effects::util::noise"),
            ),
            (
                "super::{util::noise, b::c}",
                util,
                "u.wgsl",
                Some("package::u::noise; import super::b::c"),
            ),
            ("super::util::noise", "fx", "effects", None),
            ("package::fx::util::noise", main, "main.wgsl", None),
            ("package::fx::util::noise", "fx/util", "other", None),
            ("pulse::util::noise", util, "u.wgsl", None),
        ] {
            let file =
                |import| format!("// import super::util::x;\r\nimport {import};\r\nfn f() {{}}");
            assert_eq!(
                after(&file(text), from, to),
                Ok(expected.map(file)),
                "{text}, {from} to {to}"
            );
        }
    }

    #[test]
    fn a_path_that_no_import_can_spell_is_refused() {
        let error = after(
            "import super::util::noise;",
            "fx/util.wgsl",
            "my fx/util.wgsl",
        )
        .unwrap_err();
        assert!(error.contains("package::my fx::util::noise"), "{error}");
    }
}
