//! The program in a real window, on an X server of the test's own, worked with xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use image::RgbImage;

use crate::sandbox::{Running, Sandbox, eventually, succeeded, without_gpu};

pub struct Desktop {
    pub sandbox: Sandbox,
    display: String,
    _server: Running,
}

impl Desktop {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        let mut server = Command::new("Xvfb");
        server.arg("-fbdir").arg(sandbox.path(""));
        server.args(["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]);
        let mut server =
            Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { sandbox, display: format!(":{number}"), _server: server }
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        succeeded(
            Command::new("xdotool").args(arguments.split_whitespace()).env("DISPLAY", &self.display).output().unwrap(),
        )
    }

    /// Makes any window draw. A key or the mouse would do, but libXi 1.8 can crash on those while a program starts.
    pub fn nudge(&self) {
        let arguments = "search --name Teralife windowunmap windowmap".split(' ');
        _ = Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).output();
    }

    pub fn launch(&self, arguments: &str) -> Running {
        let program = self.spawn(self.sandbox.command(arguments));
        self.focus();
        program
    }

    pub fn spawn(&self, mut command: Command) -> Running {
        self.sandbox.write("frames", "");
        Running(command.env("DISPLAY", &self.display).env("TERALIFE_FRAMES", "frames").spawn().unwrap())
    }

    pub fn focus(&self) {
        eventually(|| self.sandbox.read("frames").lines().any(|frame| !frame.ends_with("opening")));
        self.xdotool("search --sync --onlyvisible --name Teralife windowfocus --sync");
    }

    /// Does each thing after the window has drawn what came of the one before.
    pub fn work(&self, things: &[&str]) {
        for thing in things {
            let frames = || self.sandbox.read("frames").lines().count();
            let before = frames();
            self.xdotool(thing);
            eventually(|| frames() > before);
            // The input may have come during that frame. Two more see it, and any change of focus.
            for nudge in ["key F24", "key F24"] {
                let before = frames();
                self.xdotool(nudge);
                eventually(|| frames() > before);
            }
        }
    }

    /// Its generation, population and state.
    #[track_caller]
    pub fn wait_for(&self, frame: &str) {
        eventually(|| self.sandbox.read("frames").ends_with(&format!(" {frame}\n")));
    }

    /// Waits until a row of tabs has taken the place of the top of a white world.
    pub fn wait_for_tabs(&self) {
        eventually(|| self.pixels(&[(700, 60)]) == self.pixels(&[(700, 5)]));
    }

    /// The server keeps it at the end of a file.
    pub fn screen(&self) -> RgbImage {
        let file = std::fs::read(self.sandbox.path("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - 1280 * 800 * 4..].as_chunks().0;
        RgbImage::from_vec(1280, 800, pixels.iter().flat_map(|&[blue, green, red, _]| [red, green, blue]).collect())
            .unwrap()
    }

    /// As 0xRRGGBB.
    pub fn pixels(&self, places: &[(usize, usize)]) -> Vec<u32> {
        let screen = self.screen();
        let channels = places.iter().map(|&(x, y)| screen.get_pixel(x as u32, y as u32).0);
        channels.map(|[red, green, blue]| u32::from_be_bytes([0, red, green, blue])).collect()
    }

    #[track_caller]
    fn wait_for_clipboard(&self, ending: &str) -> String {
        let mut text = String::new();
        eventually(|| {
            let output = Command::new("xclip")
                .args(["-o", "-selection", "clipboard"])
                .env("DISPLAY", &self.display)
                .output()
                .unwrap();
            text = String::from_utf8(output.stdout).unwrap();
            text.ends_with(ending)
        });
        text
    }
}

/// A move to a cell of a new world, which has 8 pixels a cell.
pub fn at(x: i32, y: i32) -> String {
    format!("mousemove {} {}", 500 + 8 * x, 402 + 8 * y)
}

#[test]
fn a_click_of_a_wheel_that_is_a_button_is_one_notch() {
    let desktop = Desktop::new();
    let _program = desktop.launch("block --paused");
    desktop.work(&["key ctrl+n", &format!("{} click 4", at(0, 0)), "click 4"]);
    desktop.work(&["sleep 0.5 key F24", &format!("mousedown 1 {} mouseup 1", at(20, 0))]);
    // Two notches double the scale.
    desktop.wait_for("0 11 paused");
}

#[test]
fn a_glider_is_drawn_evolved_copied_pasted_and_saved() {
    let desktop = Desktop::new();
    let mut program = desktop.launch("-g 64");
    eventually(|| desktop.sandbox.read("frames").ends_with(" running\n"));
    desktop.work(&["key ctrl+n", &format!("{} click 1", at(1, 0)), &format!("{} click 1", at(2, 1))]);
    desktop.work(&[&format!("{} mousedown 1 {} mouseup 1", at(0, 2), at(2, 2))]);
    desktop.wait_for("0 5 paused");

    desktop.work(&["mousemove 180 21 click 1", "type 4", "key Return"]);
    desktop.wait_for("4 5 paused");
    desktop
        .work(&[&format!("keydown ctrl {} mousedown 1 {} mouseup 1 keyup ctrl", at(-2, -2), at(6, 6)), "key ctrl+c"]);
    assert_eq!(desktop.wait_for_clipboard("!\n"), "x = 9, y = 9, rule = B3/S23\n3$4bo$5bo$3b3o3$!\n");

    desktop.work(&["key ctrl+v", "key r", &format!("{} click 1", at(11, 2))]);
    desktop.wait_for("4 10 paused");
    desktop.work(&["key ctrl+a", "key ctrl+c"]);
    desktop.wait_for_clipboard("\nbo7bo$2bo6bobo$3o6b2o!\n");
    // The first takes back the selection.
    desktop.work(&["key ctrl+z", "key ctrl+z"]);
    desktop.wait_for("4 5 paused");

    desktop.work(&["key ctrl+l", "type toad", "key Return", "key r", "key ctrl+shift+s", "type Upright", "key Return"]);
    desktop.xdotool("key ctrl+q");
    assert!(program.0.wait().unwrap().success());

    let mut program = desktop.launch("block --paused");
    desktop.work(&["key ctrl+l", "type upright", "key Return", "sleep 0.4 mousemove 1220 660 click 1"]);
    assert!(desktop.wait_for_clipboard("\nO\nOO\nOO\n.O\n").starts_with("# name: Upright\n"));
    desktop.xdotool("key ctrl+q");
    assert!(program.0.wait().unwrap().success());
}

#[test]
fn the_canvas_shows_cells_in_their_exact_colours_and_a_stroke_before_the_world_has_it() {
    let desktop = Desktop::new();
    rustix::fs::mkfifoat(rustix::fs::CWD, desktop.sandbox.path("slow.rle"), rustix::fs::Mode::RWXU).unwrap();
    let _program = desktop.launch("block --paused --rgb 1,2,3 --dead-colour #405060");
    let cell = |x: usize| (500 + 8 * x, 402);
    // The server draws the cursor among the pixels, so it moves away.
    let click = |x: i32| format!("{} click 1 {}", at(x, 0), at(x, -9));
    desktop.work(&["key ctrl+n", &click(3)]);
    eventually(|| desktop.pixels(&[cell(2), cell(3), cell(4)]) == [0x405060, 0x010203, 0x405060]);

    // The load lasts until something is written to the pipe.
    desktop.work(&["key ctrl+shift+o", "type slow.rle", "key Return", &click(5)]);
    eventually(|| desktop.pixels(&[cell(3), cell(4), cell(5)]) == [0x010203, 0x405060, 0x010203]);
    desktop.wait_for("0 1 busy");
    desktop.sandbox.write("slow.rle", "3o!");
    desktop.wait_for("0 2 paused");
}

#[test]
fn between_whole_zooms_a_cell_blends_into_its_neighbours_and_keeps_its_weight() {
    let desktop = Desktop::new();
    desktop.sandbox.write("dot.rle", "x = 1, y = 1\no!");
    // Fitted, 200 cells take 606 pixels.
    let _program = desktop.launch("dot.rle -g 200 --paused --alive-colour #ffffff --dead-colour #000000");
    let around: Vec<(usize, usize)> = (490..506).flat_map(|x| (392..408).map(move |y| (x, y))).collect();
    desktop.work(&["mousemove 100 600"]);
    eventually(|| {
        let blues: Vec<u32> = desktop.pixels(&around).iter().map(|pixel| pixel & 0xff).collect();
        let area = f64::from(blues.iter().sum::<u32>()) / 255.0;
        (9.0..9.4).contains(&area) && blues.iter().filter(|&&blue| blue == 255).count() == 9
    });
}

#[test]
fn the_size_the_theme_and_the_recent_files_are_there_next_time() {
    let desktop = Desktop::new();
    desktop.sandbox.write("row.rle", "x = 7, y = 1\n7o!");
    let mut program = desktop.launch("row.rle --paused");
    desktop.work(&["key d", "search --name Teralife windowsize 900 600"]);
    desktop.xdotool("key ctrl+q");
    assert!(program.0.wait().unwrap().success());

    let _program = desktop.launch("block --paused");
    assert!(desktop.xdotool("search --name Teralife getwindowgeometry").contains("900x600"));
    eventually(|| desktop.pixels(&[(101, 501)]) == [0x101014]);
    desktop.work(&["mousemove 25 21 click 1", "mousemove 60 334", "mousemove 62 334", "mousemove 195 334 click 1"]);
    desktop.wait_for("0 7 paused");
}

#[test]
fn the_preferences_of_a_release_are_read() {
    let desktop = Desktop::new();
    desktop.sandbox.write("data/teralife/app.ron", include_str!("../released/6273a8f/data/teralife/app.ron"));
    desktop.sandbox.write("row.rle", "x = 7, y = 1\n7o!");
    let mut program = desktop.launch("row.rle --paused");
    desktop.xdotool("key ctrl+q");
    assert!(program.0.wait().unwrap().success());
    let written = desktop.sandbox.read("data/teralife/app.ron");
    assert!(written.contains("is_dark:Some(false)") && written.contains("row.rle"), "{written}");
}

#[test]
fn a_bad_file_is_reported_and_no_window_stays() {
    let desktop = Desktop::new();
    desktop.sandbox.write("bad.rle", "x = 1, y = 1\n?");
    let output = desktop.sandbox.command("bad.rle").env("DISPLAY", &desktop.display).output().unwrap();
    assert!(output.status.code() == Some(2) && output.stderr.starts_with(b"error: bad.rle: line 2"), "{output:?}");
}

#[test]
fn a_paused_window_draws_no_frames() {
    let desktop = Desktop::new();
    let _program = desktop.launch("acorn --engine gpu -n 20");
    desktop.wait_for("20 32 paused");
    eventually(|| {
        let before = desktop.sandbox.read("frames");
        std::thread::sleep(std::time::Duration::from_secs(1));
        desktop.sandbox.read("frames") == before
    });
}

#[test]
fn with_a_display_but_no_driver_it_names_the_driver_and_uses_the_terminal_view() {
    let desktop = Desktop::new();
    let output = without_gpu(desktop.sandbox.command("blinker")).env("DISPLAY", &desktop.display).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
    assert!(succeeded(output).starts_with("▀▀▀"));
}

#[test]
fn unsaved_edits_outlive_any_signal_and_are_offered_or_back_at_the_next_start() {
    use rustix::process::{Pid, Signal, kill_process};
    let desktop = Desktop::new();
    let drafts = || {
        let files = desktop.sandbox.path("data/teralife/unsaved").read_dir().into_iter().flatten();
        Vec::from_iter(files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("tlife".as_ref())))
    };
    for (drawn, signal) in [(1, Signal::KILL), (2, Signal::HUP), (3, Signal::TERM)] {
        let mut program = desktop.launch(if drawn < 3 { "block --paused --engine cpu" } else { "--engine cpu" });
        if drawn == 2 {
            desktop.work(&["mousemove 600 677 click 1"]);
        }
        desktop.wait_for(&format!("0 {} paused", drawn + 3));
        desktop.work(&[&format!("{} click 1", at(10 * drawn, 10))]);
        desktop.wait_for(&format!("0 {} paused", drawn + 4));
        eventually(|| !drafts().is_empty());
        kill_process(Pid::from_child(&program.0), signal).unwrap();
        program.0.wait().unwrap();
        let [draft] = &drafts()[..] else { panic!("{:?}", drafts()) };
        assert_eq!(desktop.sandbox.run(&format!("{} -n 0", draft.display()))["population"], drawn + 4);
    }
}

#[test]
fn two_worlds_on_one_gpu_step_together_and_come_back_with_the_users_keys() {
    let desktop = Desktop::new();
    desktop.sandbox.write("config/teralife/config.toml", "engine = 'gpu' # always\nkeys = 'golly'\n");
    let mut program = desktop.launch("acorn --paused");
    desktop.work(&["key F1", "mousemove 100 378"]);
    // `work` would press a key of its own in between.
    eventually(|| {
        desktop.xdotool("click 1 sleep 0.3 key j sleep 0.3");
        desktop.sandbox.read("config/teralife/config.toml").contains("[keys]")
    });
    desktop.work(&["key Escape", "key backslash"]);
    let settings = desktop.sandbox.read("config/teralife/config.toml");
    assert!(settings.starts_with("engine = 'gpu' # always\n") && settings.contains("step = \"J\""), "{settings}");
    desktop.wait_for_tabs();
    desktop.wait_for("0 7 paused");
    desktop.work(&["key ctrl+g", "type 19", "key Return"]);
    desktop.wait_for("19 29 paused");
    desktop.xdotool("key ctrl+q");
    assert!(program.0.wait().unwrap().success());

    let _program = desktop.launch("");
    desktop.wait_for("19 29 paused");
    desktop.work(&["key ctrl+Next"]);
    desktop.wait_for("19 29 paused");
    desktop.work(&["key j", "key ctrl+Next"]);
    desktop.wait_for("20 32 paused");
}

#[test]
fn a_bad_key_in_the_settings_is_reported() {
    let desktop = Desktop::new();
    desktop.sandbox.write("config/teralife/config.toml", "[keys]\nstep = 'Hyper+N'\n");
    let output = desktop.sandbox.command("block").env("DISPLAY", &desktop.display).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && errors.contains("config.toml: under [keys], \"Hyper+N\" is no key"),
        "{errors}"
    );
}

#[test]
fn the_tabs_that_a_release_has_kept_come_back() {
    let desktop = Desktop::new();
    for name in ["tabs.json", "unsaved/1798885049-8877-.tlife", "unsaved/1798885054-99ad-.edits"] {
        let kept = std::fs::read(format!("{}/tests/tabs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        desktop.sandbox.write(&format!("data/teralife/{name}"), kept);
    }
    let _program = desktop.launch("--engine cpu");
    desktop.wait_for("1 3 paused");
    desktop.work(&["key ctrl+Next"]);
    desktop.wait_for(&format!("3 {} paused", desktop.sandbox.run("-g 64 --seed 5 -n 3 --engine cpu")["population"]));
}

#[test]
fn gollys_keys_paste_and_open_the_clipboard() {
    let desktop = Desktop::new();
    desktop.sandbox.write("config/teralife/config.toml", "keys = 'golly'");
    let _program = desktop.launch("glider --paused --engine cpu");
    desktop.work(&["key a", "key ctrl+c", "key k", "key ctrl+l", "type toad", "key Return"]);
    desktop.wait_for_clipboard("!\n");
    desktop.work(&["key v", &format!("{} click 1", at(20, 0))]);
    desktop.wait_for("0 10 paused");
    desktop.work(&["key ctrl+shift+o"]);
    desktop.wait_for("0 5 paused");
}

#[test]
fn a_python_script_gets_its_answer_the_clipboard_keys_and_clicks() {
    let desktop = Desktop::new();
    let script = "import golly as g
length = int(g.getstring('How long?', '1'))
cells = g.parse(g.getclipstr().splitlines()[1])
g.getevent(); g.setcell(30, 30, 1); g.update()
events = []
while 'key q none' not in events:
    event = g.getevent()
    if event.startswith('click'):
        g.putcells(cells + g.parse(f'2${length}o'), *map(int, event.split()[1:3])); g.update()
    if event.startswith(('click', 'key')) and 'f24' not in event:
        events.append(event)
g.setclipstr(', '.join(events))";
    desktop.sandbox.write("lines.py", script);
    desktop.sandbox.write("own.toml", format!("[keys]\n'{}' = 'F7'", desktop.sandbox.path("lines.py").display()));
    let _program = desktop.launch("-g 64 --scheme black --config own.toml");
    desktop.work(&["key ctrl+n", &format!("{} click 1", at(1, 0)), "key ctrl+a", "key ctrl+c", "key Escape"]);
    desktop.wait_for_clipboard("o!\n");
    eventually(|| desktop.pixels(&[(204, 204)]) == [0xffffff]);
    desktop.work(&["key F7"]);
    // A dialog dims the world.
    eventually(|| desktop.pixels(&[(204, 204)]) != [0xffffff]);
    desktop.work(&["type 5", "key Return"]);
    desktop.wait_for("0 2 paused");
    desktop.work(&["key shift+a", &format!("{} click 1", at(-9, 4))]);
    desktop.wait_for("0 8 paused");
    desktop.work(&["key question", "key q"]);
    assert_eq!(desktop.wait_for_clipboard("q none"), "key a shift, click -9 4 left none, key ? none, key q none");
    eventually(|| {
        desktop.work(&["key ctrl+z"]);
        !desktop.sandbox.read("frames").ends_with(" 0 8 paused\n")
    });
    desktop.wait_for("0 1 paused");
}
