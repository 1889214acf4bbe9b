//! Pixels as half-block characters, two to a character cell.

use std::io::{self, Write};

use crossterm::style::{Color, Print, ResetColor, SetBackgroundColor, SetForegroundColor};
use crossterm::{cursor, queue, terminal};
use teralife_render::view::Paint;
use teralife_session::Picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    None,
    Indexed,
    True,
}

impl Depth {
    pub fn of_this_terminal() -> Self {
        let variable = |name: &str| std::env::var(name).unwrap_or_default();
        match variable("COLORTERM").as_str() {
            _ if !variable("NO_COLOR").is_empty() => Self::None,
            "truecolor" | "24bit" => Self::True,
            _ => Self::Indexed,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Glyph {
    symbol: char,
    front: Color,
    back: Color,
}

pub fn glyphs(picture: &Picture, depth: Depth) -> Vec<Vec<Glyph>> {
    let Picture { pixels, palette, background, .. } = picture;
    let Some(image) = pixels.on_host() else { return Vec::new() };
    let colour = |pixel @ [r, g, b, alpha]: [u8; 4]| match [palette.dead, palette.alive]
        .into_iter()
        .find(|paint| paint.rgba() == pixel)
    {
        Some(Paint::Named(number)) => Color::AnsiValue(number),
        _ if alpha == 0 => Color::Reset,
        _ if depth == Depth::True => Color::Rgb { r, g, b },
        _ => Color::AnsiValue(anstyle_lossy::rgb_to_xterm(anstyle::RgbColor(r, g, b)).0),
    };
    let glyph = |x: u32, y: u32| {
        let [upper, lower] = [y, y + 1].map(|y| image.get_pixel_checked(x, y).map_or([0; 4], |pixel| pixel.0));
        let is_set = |pixel: [u8; 4]| pixel != *background && pixel[3] != 0;
        // The shape shows the live cells even where the colours are lost.
        let (symbol, front, back) = match (is_set(upper), is_set(lower)) {
            (false, false) if upper == lower || depth == Depth::None => (' ', upper, lower),
            (true, true) if upper == lower || depth == Depth::None => ('█', upper, lower),
            (false, true) => ('▄', lower, upper),
            _ => ('▀', upper, lower),
        };
        let [front, back] = [front, back].map(|pixel| if depth == Depth::None { Color::Reset } else { colour(pixel) });
        Glyph { symbol, front, back }
    };
    (0..image.height()).step_by(2).map(|y| (0..image.width()).map(|x| glyph(x, y)).collect()).collect()
}

pub fn as_text(rows: &[Vec<Glyph>]) -> String {
    rows.iter()
        .map(|row| row.iter().map(|glyph| glyph.symbol).collect::<String>().trim_end().to_string() + "\n")
        .collect()
}

/// What the terminal shows. Only what changes is sent, so that there is no flicker, even over a slow link.
#[derive(Default)]
pub struct Screen {
    rows: Vec<Vec<Glyph>>,
}

impl Screen {
    pub fn show(&mut self, output: &mut impl Write, rows: Vec<Vec<Glyph>>, status: &str) -> io::Result<()> {
        let mut bytes = Vec::new();
        queue!(bytes, terminal::BeginSynchronizedUpdate)?;
        let shape = |rows: &[Vec<Glyph>]| (rows.len(), rows.first().map(Vec::len));
        if shape(&rows) != shape(&self.rows) {
            queue!(bytes, terminal::Clear(terminal::ClearType::All))?;
            self.rows.clear();
        }
        let mut position = None;
        let mut pen = [Color::Reset; 2];
        for (y, row) in rows.iter().enumerate() {
            for (x, glyph) in
                row.iter().enumerate().filter(|&(x, glyph)| self.rows.get(y).is_none_or(|old| old[x] != *glyph))
            {
                if position.replace((x + 1, y)) != Some((x, y)) {
                    queue!(bytes, cursor::MoveTo(x as u16, y as u16))?;
                }
                if pen[0] != glyph.front {
                    queue!(bytes, SetForegroundColor(glyph.front))?;
                }
                if pen[1] != glyph.back {
                    queue!(bytes, SetBackgroundColor(glyph.back))?;
                }
                pen = [glyph.front, glyph.back];
                queue!(bytes, Print(glyph.symbol))?;
            }
        }
        queue!(
            bytes,
            ResetColor,
            cursor::MoveTo(0, rows.len() as u16),
            terminal::Clear(terminal::ClearType::UntilNewLine)
        )?;
        queue!(bytes, Print(status), terminal::EndSynchronizedUpdate)?;
        self.rows = rows;
        output.write_all(&bytes)?;
        output.flush()
    }
}
