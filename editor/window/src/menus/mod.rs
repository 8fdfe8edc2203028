//! Menus as data. The menu bar, context menus, shortcuts and the command palette all read it.

mod built_in;
mod plugins;

use egui::containers::menu::{MenuButton, SubMenuButton, menu_style};
use egui::{
    Atom, AtomExt, Button, Context, Event, Key, KeyboardShortcut, Modifiers, Role, Style, Ui,
    WidgetInfo, vec2,
};
use tenon_core::{Command, View};
use tenon_schema::MenuRoot;
use tenon_widgets::{Icon, glyph};

pub use built_in::{colliders, creation, entity_context, instances, play_controls};

use crate::action::UiAction;
use crate::prefs::Prefs;

/// One menu of the bar.
pub struct BarMenu {
    title: &'static str,
    /// The name by which plugins add to it.
    root: Option<MenuRoot>,
    entries: Vec<MenuNode>,
}

pub enum MenuNode {
    Item(MenuCommand),
    Submenu(String, Vec<MenuNode>),
    Separator,
}

pub struct MenuCommand {
    pub label: String,
    pub action: UiAction,
    pub enabled: bool,
    pub icon: Option<Icon>,
    /// The first is the one that is shown.
    pub shortcuts: Vec<KeyboardShortcut>,
    mark: Option<(Role, bool)>,
    tooltip: String,
    /// Whether its shortcut also works in a text field.
    while_typing: bool,
}

impl MenuCommand {
    pub fn new(label: impl Into<String>, action: impl Into<UiAction>) -> Self {
        Self {
            label: label.into(),
            action: action.into(),
            enabled: true,
            icon: None,
            shortcuts: Vec::new(),
            mark: None,
            tooltip: String::new(),
            while_typing: false,
        }
    }

    pub fn icon(mut self, icon: Icon) -> Self {
        self.icon = Some(icon);
        self
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    fn key(mut self, shortcut: KeyboardShortcut) -> Self {
        self.shortcuts.push(shortcut);
        self
    }

    fn global_key(mut self, shortcut: KeyboardShortcut) -> Self {
        self.while_typing = true;
        self.key(shortcut)
    }

    fn checked(mut self, on: bool) -> Self {
        self.mark = Some((Role::MenuItemCheckBox, on));
        self.icon(if on { Icon::SquareCheck } else { Icon::Square })
    }

    fn chosen(mut self, on: bool) -> Self {
        self.mark = Some((Role::MenuItemRadio, on));
        self.icon(if on { Icon::CircleDot } else { Icon::Circle })
    }
}

/// An item that has an icon.
pub fn menu_item(label: &str, icon: Icon, action: impl Into<UiAction>) -> MenuCommand {
    MenuCommand::new(label, action).icon(icon)
}

impl From<MenuCommand> for MenuNode {
    fn from(item: MenuCommand) -> Self {
        Self::Item(item)
    }
}

/// The whole menu bar, for one frame.
pub struct AllMenus {
    menus: Vec<BarMenu>,
    /// What is wrong with the plugins' items.
    pub problems: Vec<String>,
}

impl AllMenus {
    pub fn new(view: Option<&View>, prefs: &Prefs) -> Self {
        let mut menus = built_in::menus(view, prefs);
        let problems = view
            .map(|view| plugins::add(&mut menus, &view.menus))
            .unwrap_or_default();
        menus.retain(|menu| !menu.entries.is_empty());
        Self { menus, problems }
    }

    /// Every item, with the titles of the menus that lead to it.
    pub fn items(&self) -> Vec<(String, &MenuCommand)> {
        items(&self.menus)
    }

    /// Draws the titles and the open menu. `open` remembers which plugins have been told of.
    pub fn bar(&self, ui: &mut Ui, open: &mut Option<MenuRoot>, actions: &mut Vec<UiAction>) {
        let before = open.take();
        for menu in &self.menus {
            let (_, shown) =
                MenuButton::new(menu.title).ui(ui, |ui| show(ui, &menu.entries, actions));
            if let (Some(_), Some(root)) = (shown, menu.root) {
                *open = Some(root);
            }
        }
        if *open != before {
            actions.extend(open.map(|root| Command::MenuWillOpen(root).into()));
        }
    }

    /// Takes the key presses that are shortcuts out of this frame's input.
    pub fn shortcuts(&self, ctx: &Context, actions: &mut Vec<UiAction>) {
        let typing = ctx.text_edit_focused();
        let is_taken = typing || tenon_viewport::game_has_keys(ctx);
        let before = actions.len();
        ctx.input_mut(|input| {
            // A held button means a drag, or a flight through the viewport with its own keys.
            if input.pointer.any_down() {
                return;
            }
            input.events.retain(|event| {
                let count = actions.len();
                match event {
                    Event::Key {
                        key,
                        modifiers,
                        pressed: true,
                        ..
                    } => self.press(*modifiers, *key, is_taken, actions),
                    Event::Copy if !is_taken => actions.push(UiAction::Copy),
                    Event::Cut if !is_taken => actions.push(UiAction::Cut),
                    Event::Paste(text) if !is_taken => actions.push(UiAction::Paste(text.clone())),
                    _ => {}
                }
                actions.len() == count
            });
        });
        if typing && actions.len() > before {
            // The field then commits, so that Save and Play see what was typed.
            ctx.memory_mut(|memory| memory.stop_text_input());
        }
    }

    fn press(&self, modifiers: Modifiers, key: Key, typing: bool, actions: &mut Vec<UiAction>) {
        let pressed = |shortcut: &KeyboardShortcut| {
            shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers)
        };
        let mut items = self.items().into_iter().map(|(_, item)| item);
        if let Some(item) = items.find(|item| item.shortcuts.iter().any(pressed))
            && (item.while_typing || !typing)
        {
            item.choose_unopened(actions);
        }
    }
}

impl MenuCommand {
    /// Chooses the item without its menu having opened.
    pub fn choose_unopened(&self, actions: &mut Vec<UiAction>) {
        match self.action {
            // What is known of these may be out of date, so the core decides.
            UiAction::Core(Command::Menu { root, .. }) => {
                actions.extend([Command::MenuWillOpen(root).into(), self.action.clone()])
            }
            _ => actions.extend(self.enabled.then(|| self.action.clone())),
        }
    }
}

fn items(menus: &[BarMenu]) -> Vec<(String, &MenuCommand)> {
    fn collect<'a>(
        trail: &str,
        entries: &'a [MenuNode],
        found: &mut Vec<(String, &'a MenuCommand)>,
    ) {
        for entry in entries {
            match entry {
                MenuNode::Item(item) => found.push((trail.into(), item)),
                MenuNode::Submenu(label, entries) => {
                    collect(&format!("{trail}/{label}"), entries, found)
                }
                MenuNode::Separator => {}
            }
        }
    }
    let mut found = Vec::new();
    menus
        .iter()
        .for_each(|menu| collect(menu.title, &menu.entries, &mut found));
    found
}

/// The style of the bar's titles.
pub fn bar_style(style: &mut Style) {
    menu_style(style);
    style.spacing.button_padding = vec2(8.0, 2.0);
    style.spacing.item_spacing.x = 0.0;
}

/// Draws the inside of a menu.
pub fn show(ui: &mut Ui, entries: &[MenuNode], actions: &mut Vec<UiAction>) {
    ui.set_min_width(190.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().button_padding = vec2(6.0, 2.0);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let gutter = |icon: Option<Icon>| -> Atom<'_> {
        icon.map(glyph)
            .unwrap_or_default()
            .atom_size(vec2(18.0, 16.0))
    };
    for entry in entries {
        match entry {
            MenuNode::Separator => _ = ui.separator(),
            MenuNode::Submenu(label, entries) => {
                let (response, _) = SubMenuButton::new((gutter(None), label.as_str()))
                    .ui(ui, |ui| show(ui, entries, actions));
                response.accessible_name(label);
            }
            MenuNode::Item(item) => {
                let keys = item.shortcuts.first();
                let keys = keys.map(|keys| format!("    {}", ui.ctx().format_shortcut(keys)));
                let button = Button::new((gutter(item.icon), item.label.as_str()))
                    .shortcut_text(keys.unwrap_or_default());
                let mut response = ui.add_enabled(item.enabled, button);
                response.widget_info(|| match item.mark {
                    Some((role, on)) => WidgetInfo::selected(role, item.enabled, on, &item.label),
                    None => WidgetInfo::labeled(Role::MenuItem, item.enabled, &item.label),
                });
                if !item.tooltip.is_empty() {
                    response = response
                        .on_hover_text(&item.tooltip)
                        .on_disabled_hover_text(&item.tooltip);
                }
                if response.clicked() {
                    actions.push(item.action.clone());
                    ui.close();
                }
            }
        }
    }
}
