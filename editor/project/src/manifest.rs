//! Reads a user's Cargo.toml, and adds to it without disturbing what is there.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, Item, TableLike, Value};

use crate::Error;
use crate::changes::FolderTransaction;

pub(crate) const NAME: &str = "Cargo.toml";

/// The absolute path of `dir`, which must hold a manifest.
pub(crate) fn root(dir: &Path) -> Result<PathBuf, Error> {
    if !dir.is_dir() {
        return Err(Error::NoFolder(dir.into()));
    }
    let dir = dir.canonicalize().map_err(Error::io("open", dir))?;
    if !dir.join(NAME).is_file() {
        let missing = NAME.into();
        return Err(Error::NotAProject { dir, missing });
    }
    Ok(dir)
}

pub(crate) struct Manifest {
    pub document: DocumentMut,
    text: String,
    /// How the document printed before any edit, which need not be `text`.
    unedited: String,
}

impl Manifest {
    pub fn read(dir: &Path) -> Result<Self, Error> {
        let path = dir.join(NAME);
        let text = fs::read_to_string(&path).map_err(Error::io("read", &path))?;
        let document: DocumentMut = text.parse().map_err(Error::settings(&path))?;
        Ok(Self {
            unedited: document.to_string(),
            document,
            text,
        })
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        (keys.iter()).try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    pub fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    /// Whether it is a project's root manifest.
    pub fn is_project(&self) -> bool {
        self.get(&["workspace", "dependencies", "tenon-native-shim"])
            .is_some()
    }

    /// Adds the keys and list items of `wanted` that are missing. Other values stay the user's.
    pub fn add(&mut self, wanted: &DocumentMut) {
        merge(self.document.as_table_mut(), wanted.as_table());
    }

    /// Writes it if it was edited, with the line ends that it had.
    pub fn save(&self, changes: &mut FolderTransaction) -> Result<(), Error> {
        let mut text = self.document.to_string();
        if text == self.unedited {
            return Ok(());
        }
        if self.text.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        changes.edit(NAME, &text)
    }
}

fn merge(present: &mut dyn TableLike, wanted: &dyn TableLike) {
    for (key, item) in wanted.iter() {
        let Some(present) = present.get_mut(key) else {
            let mut item = item.clone();
            move_to_end(&mut item);
            present.insert(key, item);
            continue;
        };
        if let (Some(present), Some(wanted)) = (present.as_table_like_mut(), item.as_table_like()) {
            merge(present, wanted);
        } else if let (Some(present), Some(wanted)) = (present.as_array_mut(), item.as_array()) {
            wanted.iter().for_each(|value| append(present, value));
        }
    }
}

/// Tables print in the order of their positions, which count from the top of their own file.
fn move_to_end(item: &mut Item) {
    if let Some(table) = item.as_table_mut() {
        table.set_position(Some(isize::MAX / 2 + table.position().unwrap_or(0)));
        if table.decor().prefix().and_then(|it| it.as_str()) == Some("") {
            table.decor_mut().set_prefix("\n");
        }
        table.iter_mut().for_each(|(_, item)| move_to_end(item));
    }
}

/// In a list of one item a line, the new one gets a line too, below any comment on the last.
fn append(list: &mut Array, value: &Value) {
    if list.iter().any(|item| item.as_str() == value.as_str()) {
        return;
    }
    let above = (list.iter().last()).and_then(|it| it.decor().prefix()?.as_str());
    let indent = above.and_then(|above| Some(above.rsplit_once('\n')?.1));
    let prefix = match indent.filter(|_| list.trailing_comma()) {
        Some(indent) => {
            let comment = list.trailing().as_str().unwrap_or_default().trim_end();
            let prefix = format!("{comment}\n{indent}");
            list.set_trailing("\n");
            prefix
        }
        None if list.is_empty() => String::new(),
        None => " ".into(),
    };
    list.push_formatted(value.clone().decorated(prefix, ""));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(present: &str, wanted: &str, expected: &str) {
        let mut document: DocumentMut = present.parse().unwrap();
        let wanted: DocumentMut = wanted.parse().unwrap();
        merge(document.as_table_mut(), wanted.as_table());
        assert_eq!(document.to_string(), expected);
    }

    #[test]
    fn new_tables_go_last_and_old_values_stay() {
        check(
            "[a]\nx  = 1 # mine\n\n# About b.\n[b]\n",
            "[a]\nx = 2\ny = 3\n\n# New.\n[a.c]\n",
            "[a]\nx  = 1 # mine\ny = 3\n\n# About b.\n[b]\n\n# New.\n[a.c]\n",
        );
    }

    #[test]
    fn lists_grow_in_their_own_style() {
        let wanted = "l = ['a', 'b']";
        check("l = []\n", wanted, "l = ['a', 'b']\n");
        check("l = ['b']\n", wanted, "l = ['b', 'a']\n");
        check(
            "l = [\n  'x', # mine\n]\n",
            wanted,
            "l = [\n  'x', # mine\n  'a',\n  'b',\n]\n",
        );
    }
}
