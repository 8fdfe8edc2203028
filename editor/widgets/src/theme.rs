//! The dark and the light theme, both made from one short list of colours.

use egui::style::{ScrollStyle, WidgetVisuals};
use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Shadow,
    Stroke, Style, TextStyle, Theme, Ui, vec2,
};

/// The colours of a theme.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Palette {
    /// Behind the panels: the menu bar, the tab bars and the gaps.
    pub backdrop: Color32,
    /// A panel.
    pub panel: Color32,
    /// A heading or a card on a panel, and a popup.
    pub raised: Color32,
    /// A text field.
    pub field: Color32,
    /// A button.
    pub control: Color32,
    /// A button or a row under the pointer.
    pub hover: Color32,
    /// Separators and outlines.
    pub line: Color32,
    /// Ordinary text.
    pub text: Color32,
    /// Text that matters less.
    pub weak: Color32,
    /// Focus, links, set fields and the main button of a dialog.
    pub accent: Color32,
    /// Behind what is selected.
    pub selected: Color32,
    /// X, Y and Z.
    pub axes: [Color32; 3],
    /// What comes from a prefab.
    pub prefab: Color32,
    /// Success, and play.
    pub good: Color32,
    /// A warning.
    pub warning: Color32,
    /// An error.
    pub error: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

impl Palette {
    /// The dark theme.
    pub const DARK: Self = Self {
        backdrop: rgb(0x16181c),
        panel: rgb(0x22252b),
        raised: rgb(0x2b2f36),
        field: rgb(0x181a1f),
        control: rgb(0x363b44),
        hover: rgb(0x434955),
        line: rgb(0x383d46),
        text: rgb(0xdde1e8),
        weak: rgb(0x939ba9),
        accent: rgb(0x5aa2ff),
        selected: rgb(0x2c4f80),
        axes: [rgb(0xf0605d), rgb(0x82c94a), rgb(0x4f9cf9)],
        prefab: rgb(0x7fc8f8),
        good: rgb(0x62c883),
        warning: rgb(0xf0b849),
        error: rgb(0xff7570),
    };

    /// The light theme.
    pub const LIGHT: Self = Self {
        backdrop: rgb(0xdcdfe5),
        panel: rgb(0xf3f4f7),
        raised: rgb(0xe8eaef),
        field: rgb(0xffffff),
        control: rgb(0xdadde4),
        hover: rgb(0xcbd0da),
        line: rgb(0xc8ccd5),
        text: rgb(0x1c2027),
        weak: rgb(0x5d6574),
        accent: rgb(0x1766d1),
        selected: rgb(0xbcd6fa),
        axes: [rgb(0xd03532), rgb(0x3f8f16), rgb(0x1f6fe0)],
        prefab: rgb(0x0b6aa8),
        good: rgb(0x1b7f40),
        warning: rgb(0x996300),
        error: rgb(0xc42b26),
    };

    /// The colour of ordinary text if it `matters`, and otherwise the weak one.
    pub fn text_or_weak(&self, matters: bool) -> Color32 {
        if matters { self.text } else { self.weak }
    }

    /// The palette that `ui` is drawn in.
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode {
            &Self::DARK
        } else {
            &Self::LIGHT
        }
    }
}

/// Gives `ctx` the fonts and both themes. [`Context::set_theme`] chooses between them.
pub fn install(ctx: &Context) {
    let mut fonts = FontDefinitions::default();
    let mut icons = FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES);
    icons.tweak.y_offset_factor = 0.07;
    fonts.font_data.insert("icons".into(), icons.into());
    // Ahead of the emoji fonts, which use some of the same private code points.
    let family = fonts.families.entry(FontFamily::Proportional).or_default();
    family.insert(1, "icons".into());
    ctx.set_fonts(fonts);
    ctx.style_mut_of(Theme::Dark, |style| apply(style, &Palette::DARK));
    ctx.style_mut_of(Theme::Light, |style| apply(style, &Palette::LIGHT));
}

fn apply(style: &mut Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Heading, FontId::proportional(17.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]);
    style.interaction.selectable_labels = false;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 4.0);
    spacing.button_padding = vec2(8.0, 3.0);
    spacing.interact_size = vec2(40.0, 22.0);
    spacing.window_margin = Margin::same(16);
    spacing.menu_margin = Margin::same(5);
    spacing.indent = 14.0;
    spacing.scroll = ScrollStyle::thin();

    let visuals = &mut style.visuals;
    let (shadow, window_fill, strong) = match visuals.dark_mode {
        true => (110, palette.raised, Color32::WHITE),
        false => (40, palette.panel, Color32::BLACK),
    };
    visuals.panel_fill = palette.panel;
    visuals.window_fill = window_fill;
    visuals.window_stroke = Stroke::new(1.0, palette.hover);
    visuals.window_corner_radius = CornerRadius::same(8);
    visuals.menu_corner_radius = CornerRadius::same(6);
    visuals.popup_shadow = Shadow {
        offset: [0, 4],
        blur: 14,
        spread: 0,
        color: Color32::from_black_alpha(shadow),
    };
    visuals.window_shadow = visuals.popup_shadow;
    visuals.faint_bg_color = palette.raised;
    visuals.extreme_bg_color = palette.field;
    visuals.code_bg_color = palette.field;
    visuals.weak_text_color = Some(palette.weak);
    visuals.hyperlink_color = palette.accent;
    visuals.warn_fg_color = palette.warning;
    visuals.error_fg_color = palette.error;
    visuals.selection.bg_fill = palette.selected;
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    visuals.slider_trailing_fill = true;
    // A blinking cursor would redraw an idle editor.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke.color = palette.accent;

    let widget = |fill, bg_stroke, text| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke,
        corner_radius: CornerRadius::same(4),
        fg_stroke: Stroke::new(1.2, text),
        expansion: 0.0,
    };
    visuals.widgets.noninteractive =
        widget(palette.panel, Stroke::new(1.0, palette.line), palette.text);
    visuals.widgets.inactive = widget(palette.control, Stroke::NONE, palette.text);
    visuals.widgets.hovered = widget(palette.hover, Stroke::NONE, strong);
    visuals.widgets.active = widget(palette.selected, Stroke::NONE, strong);
    visuals.widgets.open = widget(palette.hover, Stroke::NONE, strong);
}
