//! Puts the plugins' items into the editor's menus.

use egui::{Key, KeyboardShortcut, Modifiers};
use tenon_core::{Command, MenuEntry, MenuState};
use tenon_schema::Value;

use super::{BarMenu, MenuCommand, MenuNode, items};

/// Adds `entries` after the built-in items, and says what could not be done as asked.
pub fn add(menus: &mut [BarMenu], entries: &[MenuEntry]) -> Vec<String> {
    let mut problems = Vec::new();
    let mut added: Vec<Vec<MenuNode>> = menus.iter().map(|_| Vec::new()).collect();
    let mut last_plugin = vec![None; menus.len()];
    for entry in entries {
        let root = Some(entry.item.root);
        let Some(index) = menus.iter().position(|menu| menu.root == root) else {
            continue;
        };
        let (menu, path) = (&menus[index], &entry.item.path);
        let owner = format!("{}'s menu item {}/{path}", entry.plugin, menu.title);
        let first = path.split('/').next().unwrap_or(path);
        let mut labels = menu.entries.iter().filter_map(label);
        if labels.any(|label| label.trim_end_matches('…') == first.trim_end_matches('…')) {
            problems.push(format!(
                "{owner} is left out: the editor's own {}/{first} has that path",
                menu.title
            ));
            continue;
        }
        let shortcut = entry.item.normal_shortcut().and_then(|text| {
            let report = |reason| format!("{owner} cannot have the shortcut {text}: {reason}");
            let shortcut = free_shortcut(menus, &text);
            shortcut.map_err(|why| problems.push(report(why))).ok()
        });
        let list = &mut added[index];
        let new_group = last_plugin[index].replace(&entry.plugin) != Some(&entry.plugin);
        let joins_submenu = list.iter().filter_map(label).any(|label| label == first);
        if new_group && !joins_submenu && !(list.is_empty() && menu.entries.is_empty()) {
            list.push(MenuNode::Separator);
        }
        insert(list, path, entry, shortcut);
    }
    for (menu, added) in menus.iter_mut().zip(added) {
        menu.entries.extend(added);
    }
    problems
}

fn label(entry: &MenuNode) -> Option<&str> {
    match entry {
        MenuNode::Item(MenuCommand { label, .. }) | MenuNode::Submenu(label, _) => Some(label),
        MenuNode::Separator => None,
    }
}

fn free_shortcut(built_in: &[BarMenu], text: &str) -> Result<KeyboardShortcut, String> {
    let (mut modifiers, mut keys) = (Modifiers::NONE, Vec::new());
    for part in text.split('+') {
        match part {
            "Ctrl" => modifiers |= Modifiers::COMMAND,
            "Alt" => modifiers |= Modifiers::ALT,
            "Shift" => modifiers |= Modifiers::SHIFT,
            name => {
                let is_spelt = |key: &Key| key.name().eq_ignore_ascii_case(&name.replace(' ', ""));
                let key = Key::from_name(name).or_else(|| Key::ALL.iter().copied().find(is_spelt));
                keys.push(key.ok_or(format!("there is no key called `{name}`"))?);
            }
        }
    }
    let [key] = keys[..] else {
        return Err("it needs exactly one key besides Ctrl, Alt and Shift".into());
    };
    let shortcut = KeyboardShortcut::new(modifiers, key);
    let mut items = items(built_in).into_iter();
    match items.find(|(_, item)| item.shortcuts.contains(&shortcut)) {
        Some((trail, item)) => Err(format!("the editor's own {trail}/{} has it", item.label)),
        None => Ok(shortcut),
    }
}

fn insert(
    list: &mut Vec<MenuNode>,
    path: &str,
    entry: &MenuEntry,
    shortcut: Option<KeyboardShortcut>,
) {
    let Some((first, rest)) = path.split_once('/') else {
        return list.push(leaf(path, entry, shortcut));
    };
    let existing = list.iter_mut().find_map(|existing| match existing {
        MenuNode::Submenu(label, inner) if label == first => Some(inner),
        _ => None,
    });
    if let Some(inner) = existing {
        return insert(inner, rest, entry, shortcut);
    }
    let mut inner = Vec::new();
    insert(&mut inner, rest, entry, shortcut);
    list.push(MenuNode::Submenu(first.into(), inner));
}

fn leaf(label: &str, entry: &MenuEntry, shortcut: Option<KeyboardShortcut>) -> MenuNode {
    let command = |value| {
        let (root, path) = (entry.item.root, entry.item.path.clone());
        Command::Menu { root, path, value }
    };
    let item = |label: &str, value, shortcut: Option<KeyboardShortcut>| MenuCommand {
        enabled: entry.enabled,
        tooltip: entry.item.tooltip.clone(),
        shortcuts: shortcut.into_iter().collect(),
        ..MenuCommand::new(label, command(value))
    };
    match &entry.state {
        MenuState::Command => item(label, None, shortcut).into(),
        MenuState::Toggle(on) => item(label, None, shortcut).checked(*on).into(),
        MenuState::Radio { choices, chosen } => {
            // The shortcut steps through the choices.
            let now = choices.iter().position(|(name, _)| name == chosen);
            let after = now.map_or(0, |index| (index + 1) % choices.len());
            let choices = choices.iter().enumerate().map(|(index, (name, label))| {
                let value = Some(Value::String(name.clone()));
                let choice = item(label, value, shortcut.filter(|_| index == after));
                choice.chosen(name == chosen).into()
            });
            MenuNode::Submenu(label.into(), choices.collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use tenon_core::View;
    use tenon_schema::{MenuItem, MenuRoot, MenuTarget};

    use super::*;
    use crate::menus::AllMenus;
    use crate::prefs::Prefs;

    fn menus(items: &[(&str, MenuRoot, &str, &str)]) -> AllMenus {
        let entry = |&(plugin, root, path, shortcut): &(&str, MenuRoot, &str, &str)| MenuEntry {
            plugin: plugin.into(),
            item: MenuItem {
                root,
                path: path.into(),
                shortcut: shortcut.into(),
                tooltip: String::new(),
                persist: true,
                target: MenuTarget::Command(0),
            },
            state: MenuState::Command,
            enabled: true,
        };
        let view = View {
            menus: items.iter().map(entry).collect(),
            ..View::default()
        };
        AllMenus::new(Some(&view), &Prefs::default())
    }

    fn labels<'a>(menus: &'a AllMenus, title: &str) -> Option<Vec<&'a str>> {
        let menu = menus.menus.iter().find(|menu| menu.title == title)?;
        let labels = menu.entries.iter().map(|entry| label(entry).unwrap_or("-"));
        Some(labels.collect())
    }

    #[test]
    fn items_are_grouped_by_plugin_after_the_editors_own() {
        let menus = menus(&[
            ("A", MenuRoot::File, "Export", ""),
            ("A", MenuRoot::Debug, "Pulse/Fast", ""),
            ("A", MenuRoot::Debug, "Dump", ""),
            ("B", MenuRoot::Debug, "Cheat", ""),
            ("B", MenuRoot::Debug, "Pulse/Reset", ""),
        ]);
        let [file, debug] = ["File", "Debug"].map(|title| labels(&menus, title).unwrap());
        assert!(file.ends_with(&["Quit", "-", "Export"]));
        assert_eq!(debug, ["Pulse", "Dump", "-", "Cheat"]);
        assert_eq!(labels(&menus, "Tools"), None);
        let trails = menus.items().into_iter().map(|(trail, _)| trail);
        assert_eq!(trails.filter(|trail| trail == "Debug/Pulse").count(), 2);
    }

    #[test]
    fn a_clash_with_the_editor_names_both_owners() {
        let menus = menus(&[
            ("A", MenuRoot::File, "Save", ""),
            ("B", MenuRoot::Tools, "Snap", "cmd+s"),
            ("C", MenuRoot::Tools, "Warp", "Ctrl+Banana"),
        ]);
        let expected = [
            "A's menu item File/Save is left out: the editor's own File/Save has that path",
            "B's menu item Tools/Snap cannot have the shortcut Ctrl+S: the editor's own File/Save has it",
            "C's menu item Tools/Warp cannot have the shortcut Ctrl+Banana: there is no key called `Banana`",
        ];
        assert_eq!(menus.problems, expected);
    }
}
