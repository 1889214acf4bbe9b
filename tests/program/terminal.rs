//! The program in a pseudo-terminal, read through a terminal emulator.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use vt100::{Color, Parser, Screen};

use crate::sandbox::{PROGRAM, Sandbox, eventually};

struct Terminal {
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    parser: Arc<Mutex<Parser>>,
}

fn size(rows: u16, cols: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn nonzero(count: u16) -> std::num::NonZeroU16 {
    count.try_into().unwrap()
}

impl Terminal {
    /// The terminal is 100 columns by 40 lines, and there is no display and no GPU.
    fn open(sandbox: &Sandbox, arguments: &str, variables: &[(&str, &str)]) -> Self {
        let pair = native_pty_system().openpty(size(40, 100)).unwrap();
        let mut command = CommandBuilder::new(PROGRAM);
        command.env_clear();
        command.args(arguments.split_whitespace());
        command.cwd(sandbox.path(""));
        for (name, value) in sandbox.environment() {
            command.env(name, value);
        }
        for (name, value) in [("VK_ICD_FILENAMES", "/none")].iter().chain(variables) {
            command.env(name, value);
        }
        let child = pair.slave.spawn_command(command).unwrap();

        let parser = Arc::new(Mutex::new(Parser::new(nonzero(40), nonzero(100), 0)));
        let shared = parser.clone();
        let mut output = pair.master.try_clone_reader().unwrap();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                shared.lock().unwrap().process(&bytes[..length]);
            }
        });
        Self { keys: pair.master.take_writer().unwrap(), master: pair.master, child, parser }
    }

    fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    #[track_caller]
    fn wait_until(&self, holds: impl Fn(&Screen) -> bool) -> Screen {
        let mut screen = None;
        eventually(|| holds(screen.insert(self.parser.lock().unwrap().screen().clone())));
        screen.unwrap()
    }

    #[track_caller]
    fn wait_for(&self, text: &str) -> Screen {
        self.wait_until(|screen| screen.contents().contains(text))
    }

    fn assert_restored_with(mut self, status: u32) {
        assert_eq!(self.child.wait().unwrap().exit_code(), status);
        let screen = self.wait_for("Digest");
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        let modes = format!("{:?}", self.master.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON") && modes.contains("ECHO "), "{modes}");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

/// The live half-blocks, as (column, half-line).
fn cells(screen: &Screen) -> Vec<(u16, u16)> {
    let places = (0..screen.size().0.get() * 2).flat_map(|y| (0..screen.size().1.get()).map(move |x| (x, y)));
    places
        .filter(|&(x, y)| ["█", ["▀", "▄"][usize::from(y % 2)]].contains(&screen.cell(y / 2, x).unwrap().contents()))
        .collect()
}

fn colours(screen: &Screen, (x, y): (u16, u16)) -> (Color, Color) {
    screen.cell(y / 2, x).map(|cell| (cell.fgcolor(), cell.bgcolor())).unwrap()
}

const ACROSS: [(u16, u16); 3] = [(3, 4), (4, 4), (5, 4)];
const DOWN: [(u16, u16); 3] = [(4, 3), (4, 4), (4, 5)];

#[test]
fn a_blinker_blinks_in_the_configured_colours_and_q_restores_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("config/teralife/config.toml", "alive-colour = 'bright-red'\ndead-colour = '#000080'");
    let mut terminal = Terminal::open(&sandbox, "blinker -g 8", &[("COLORTERM", "truecolor")]);
    for phase in [ACROSS, DOWN, ACROSS] {
        let screen = terminal.wait_until(|screen| cells(screen) == phase);
        assert_eq!(colours(&screen, phase[0]), (Color::Idx(9), Color::Rgb(0, 0, 128)));
    }
    terminal.press("q");
    terminal.assert_restored_with(0);
}

#[test]
fn the_default_is_a_green_soup_on_gray_and_ctrl_c_restores_the_terminal() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox, "-r terminal --paused --seed 1", &[]);
    let screen = terminal.wait_for("Generation 0");
    assert_eq!(cells(&screen).len(), sandbox.run("-g 64 --seed 1 -n 0")["population"]);
    assert!(
        cells(&screen).into_iter().all(|cell| matches!(colours(&screen, cell), (Color::Idx(2), Color::Idx(2 | 8))))
    );
    terminal.press("\x03");
    terminal.assert_restored_with(130);
}

#[test]
fn keys_step_pan_zoom_and_pause() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox, "blinker -g 8 --paused --delay 10", &[("NO_COLOR", "1")]);
    terminal.wait_until(|screen| cells(screen) == ACROSS);
    terminal.press("n");
    let screen = terminal.wait_for("Generation 1  Population 3  Zoom 1  paused");
    assert_eq!((cells(&screen), colours(&screen, DOWN[0])), (DOWN.into(), (Color::Default, Color::Default)));
    terminal.press("+");
    let zoomed = cells(&terminal.wait_for("Zoom 2"));
    assert_eq!(zoomed.len(), 12);
    terminal.press("\x1b[C");
    terminal.wait_until(|screen| cells(screen).into_iter().eq(zoomed.iter().map(|&(x, y)| (x - 12, y))));
    terminal.press("f");
    terminal.wait_until(|screen| cells(screen) == DOWN);
    terminal.press(" ");
    terminal.wait_until(|screen| screen.contents().contains("Generation") && !screen.contents().contains("paused"));
}

#[test]
fn a_resize_is_followed() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::open(&sandbox, "-g 4096 --paused", &[("NO_COLOR", "1")]);
    terminal.wait_for("Zoom 1/64");
    terminal.parser.lock().unwrap().screen_mut().set_size(nonzero(12), nonzero(70));
    terminal.master.resize(size(12, 70)).unwrap();
    assert_eq!(cells(&terminal.wait_for("Zoom 1/256")).len(), 16 * 16);
}

#[test]
fn it_ends_when_all_cells_have_died_or_the_count_is_reached() {
    let sandbox = Sandbox::new();
    for (arguments, generation) in
        [("diehard --delay 1", 130), ("diehard --delay 0", 130), ("--water -n 9 --delay 1", 9)]
    {
        let terminal = Terminal::open(&sandbox, arguments, &[]);
        terminal.wait_for(&format!("Generation  {generation}\n"));
        terminal.assert_restored_with(0);
    }
}

#[test]
fn the_view_ends_when_its_terminal_closes() {
    let sandbox = Sandbox::new();
    // With the signal ignored, only the terminal itself tells.
    for prefix in ["", "trap '' HUP;"] {
        let pair = native_pty_system().openpty(size(40, 100)).unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", &format!("{prefix} exec $0 blinker -r terminal --paused"), PROGRAM]);
        for (name, value) in sandbox.environment() {
            command.env(name, value);
        }
        let mut child = pair.slave.spawn_command(command).unwrap();
        let mut shown = Vec::new();
        let mut output = std::io::BufReader::new(pair.master.try_clone_reader().unwrap()).bytes();
        while !shown.ends_with(b"Generation") {
            shown.push(output.next().unwrap().unwrap());
        }
        drop((output, pair));
        eventually(|| child.try_wait().unwrap().is_some());
        assert_eq!(child.wait().unwrap().exit_code(), 130);
    }
}
