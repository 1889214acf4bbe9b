//! The list of what the mouse and the keys do.

use egui::{Context, Ui, vec2};

use super::actions::GROUPS;
use super::widgets::{heading, room_on_sheet, sheet, title};

const COLUMN_WIDTH: f32 = 370.0;
const KEYS_WIDTH: f32 = 104.0;
const MOST_COLUMNS: usize = 3;

/// What no action's line tells.
const MOUSE: [(&str, &str); 9] = [
    ("Click, drag", "Use the tool"),
    ("Shift + drag", "Erase"),
    ("Ctrl + drag", "Select, with any tool"),
    ("Right drag", "Pan; so does the middle button"),
    ("Wheel, pinch", "Zoom at the cursor"),
    ("Two fingers", "Pan and zoom, on a touch screen"),
    ("Arrows", "Nudge a paste or the selection, or pan"),
    ("Drop a file", "Load it into the buffer"),
    ("Ctrl+V", "Paste the clipboard, in any text format"),
];

/// Says whether it stays open.
pub fn show(context: &Context) -> bool {
    let mut parts = vec![("Mouse", MOUSE.iter().map(|&(how, what)| (how.to_string(), what)).collect::<Vec<_>>())];
    for &(name, actions) in GROUPS {
        parts
            .push((name, actions.iter().filter_map(|action| Some((action.key_names(context)?, action.tip))).collect()));
    }
    let room = room_on_sheet(context);
    let count = ((room.x / COLUMN_WIDTH) as usize).clamp(1, MOST_COLUMNS);
    let shown = sheet(context, "help").show(context, |ui| {
        ui.set_width(room.x.min(count as f32 * COLUMN_WIDTH));
        let is_closed = title(ui, "Keys and mouse");
        egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            ui.columns(count, |columns| {
                for (column, parts) in columns.iter_mut().zip(parts.chunks(parts.len().div_ceil(count))) {
                    for (name, lines) in parts {
                        show_part(column, name, lines);
                    }
                }
            });
        });
        is_closed
    });
    !shown.inner && !shown.should_close()
}

fn show_part(ui: &mut Ui, name: &str, lines: &[(String, &str)]) {
    heading(ui, name);
    let grid = egui::Grid::new(name).num_columns(2).min_col_width(KEYS_WIDTH).min_row_height(16.0);
    grid.spacing(vec2(0.0, 4.0)).show(ui, |ui| {
        for (how, what) in lines {
            ui.strong(how);
            ui.add(egui::Label::new(*what).wrap());
            ui.end_row();
        }
    });
}
