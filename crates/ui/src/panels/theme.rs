//! How the controls look: quiet grays around the world, and one accent.

use egui::{
    Color32, CornerRadius, FontData, FontFamily, FontId, Margin, Shadow, Stroke, Style, TextStyle, Theme,
    ThemePreference, Ui, vec2,
};
use teralife_core::platform::IS_BROWSER;
use teralife_render::view::Palette;

use crate::editor::MOST_SHOWN;

/// See `build.rs`.
const ICONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/icons.ttf"));
pub const TEXT: &[u8] = if IS_BROWSER {
    include_bytes!(concat!(env!("OUT_DIR"), "/latin.ttf"))
} else {
    epaint_default_fonts::UBUNTU_LIGHT
};

pub const RADIUS: u8 = 6;
const ERROR_ON_DARK: Color32 = Color32::from_rgb(0xff, 0x9d, 0x94);
const ERROR_ON_LIGHT: Color32 = Color32::from_rgb(0xb3, 0x26, 0x1e);
/// The gap between the edge of the world's view and what floats over it.
pub const INSET: f32 = 10.0;

pub struct Tones {
    pub panel: Color32,
    /// The colour of what floats over the world or the panels.
    pub card: Color32,
    /// The colour of fields and buttons.
    pub well: Color32,
    pub hovered: Color32,
    pub line: Color32,
    /// The colour of sliders and scroll bars.
    pub rail: Color32,
    pub text: Color32,
    pub strong_text: Color32,
    pub weak_text: Color32,
    pub accent: Color32,
    /// Behind what is chosen.
    pub tint: Color32,
    /// Beyond the edge of the grid.
    pub outside: Color32,
}

const fn hex(rgb: u32) -> Color32 {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

const DARK: Tones = Tones {
    panel: hex(0x191a20),
    card: hex(0x21232b),
    well: hex(0x2b2d37),
    hovered: hex(0x383b48),
    line: hex(0x32343f),
    rail: hex(0x5a5e70),
    text: hex(0xd5d7e0),
    strong_text: hex(0xffffff),
    weak_text: hex(0x9296a6),
    accent: hex(0x4fd8b8),
    tint: hex(0x1f4542),
    outside: hex(0x0a0a0d),
};

const LIGHT: Tones = Tones {
    panel: hex(0xf7f6f3),
    card: hex(0xfefefd),
    well: hex(0xeae8e3),
    hovered: hex(0xdedbd4),
    line: hex(0xd9d6cf),
    rail: hex(0xb4b0a6),
    text: hex(0x24252b),
    strong_text: hex(0x000000),
    weak_text: hex(0x62646e),
    accent: hex(0x087a66),
    tint: hex(0xd2ece5),
    outside: hex(0xe4e2dd),
};

pub fn tones(ui: &Ui) -> &'static Tones {
    tones_on(ui.visuals().dark_mode)
}

/// The tones for a dark or a light ground. The world's need not be that of the controls.
pub fn tones_on(is_dark: bool) -> &'static Tones {
    if is_dark { &DARK } else { &LIGHT }
}

/// The colours of the cells that only one world of a stack has, in the order of their tabs.
pub const STACK_TINTS: [Color32; MOST_SHOWN] = [
    hex(Palette::TINTS[0]),
    hex(Palette::TINTS[1]),
    hex(0x2fcf5a),
    hex(0xe640d8),
    hex(0xf0d020),
    hex(0x20d8d8),
    hex(0xff7a1a),
    hex(0x9060ff),
    hex(0xa8d860),
    hex(0xffa0b8),
];

/// The window has no transparency, so a transparent colour shows as what it would be if it had none.
pub fn opaque([red, green, blue, _]: [u8; 4]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Call once, before the first frame.
pub fn install(context: &egui::Context) {
    // On a desktop, these have emoji.
    let mut fonts = egui::FontDefinitions::default();
    // The icons stand on the baseline, and should be centred on the line.
    let lowered = egui::FontTweak { y_offset_factor: 0.11, ..Default::default() };
    fonts.font_data.insert("text".into(), FontData::from_static(TEXT).into());
    fonts.font_data.insert("icons".into(), FontData::from_static(ICONS).tweak(lowered).into());
    // The icons come before the emoji, which use some of the same codes.
    for family in [FontFamily::Proportional, FontFamily::Monospace] {
        fonts.families.entry(family).or_default().splice(..0, ["text".into(), "icons".into()]);
    }
    // A page does without, as it would add a twentieth to the download.
    if !IS_BROWSER {
        fonts.font_data.insert("fixed".into(), FontData::from_static(epaint_default_fonts::HACK_REGULAR).into());
        fonts.families.entry(FontFamily::Monospace).or_default().insert(0, "fixed".into());
    }
    context.set_fonts(fonts);
    context.style_mut_of(Theme::Dark, |style| restyle(style, &DARK));
    context.style_mut_of(Theme::Light, |style| restyle(style, &LIGHT));
    // Otherwise a field would keep the keys through a stroke.
    context.options_mut(|options| options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses);
}

/// Makes the controls light or dark as the user has chosen, or else as the system is.
pub fn apply(ui: &mut Ui, is_dark: Option<bool>) {
    ui.ctx().set_theme(is_dark.map_or(ThemePreference::System, |is_dark| Theme::from_dark_mode(is_dark).into()));
    ui.set_style(ui.ctx().global_style());
}

/// The window is cleared to the panels' colour, which is far quicker than painting it.
pub fn panel_frame(margin: Margin) -> egui::Frame {
    egui::Frame::NONE.inner_margin(margin)
}

fn restyle(style: &mut Style, tones: &Tones) {
    for (text, size) in
        [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 19.0)]
    {
        style.text_styles.insert(text, FontId::proportional(size));
    }
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 6.0);
    spacing.button_padding = vec2(8.0, 4.0);
    spacing.interact_size = vec2(40.0, 26.0);
    spacing.slider_rail_height = 4.0;
    spacing.combo_height = 340.0;
    // One that floats shows only under the pointer, and so does not tell that there is more.
    spacing.scroll = egui::style::ScrollStyle { bar_width: 5.0, ..egui::style::ScrollStyle::solid() };

    let visuals = &mut style.visuals;
    let shadow = Shadow { offset: [0, 2], blur: 8, spread: 0, color: Color32::from_black_alpha(36) };
    visuals.panel_fill = tones.panel;
    visuals.window_fill = tones.card;
    visuals.window_stroke = Stroke::new(1.0, tones.line);
    visuals.popup_shadow = shadow;
    visuals.menu_corner_radius = CornerRadius::same(RADIUS + 3);
    visuals.extreme_bg_color = tones.well;
    visuals.weak_text_color = Some(tones.weak_text);
    visuals.error_fg_color = if visuals.dark_mode { ERROR_ON_DARK } else { ERROR_ON_LIGHT };
    visuals.selection.bg_fill = tones.tint;
    visuals.selection.stroke = Stroke::new(1.0, tones.accent);
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };

    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, tones.panel, tones.text),
        (&mut widgets.inactive, tones.well, tones.text),
        (&mut widgets.hovered, tones.hovered, tones.strong_text),
        (&mut widgets.active, tones.hovered, tones.strong_text),
        (&mut widgets.open, tones.hovered, tones.strong_text),
    ] {
        widget.weak_bg_fill = fill;
        widget.bg_fill = tones.rail;
        widget.bg_stroke = Stroke::NONE;
        widget.fg_stroke = Stroke::new(1.0, text);
        widget.corner_radius = CornerRadius::same(RADIUS);
        widget.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, tones.line);
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_font_has_the_icon_of_every_action() {
        let font = font_subset::Font::opentype(super::ICONS).unwrap();
        for action in crate::panels::actions::all() {
            assert!(font.contains_char(action.icon.unicode()), "{}", action.label);
        }
    }
}
