//! Films that go by a `[[ … ]]` script, and the flags that place, turn and colour a picture.

use std::collections::BTreeSet;

use glam::{IVec2, UVec2};
use image::RgbaImage;
use pollster::FutureExt;
use teralife_core::colour::Scheme;
use teralife_core::error::Result;
use teralife_core::geometry::Grid;
use teralife_core::gradient::Gradient;
use teralife_core::rule::Rule;
use teralife_format::library::Location;
use teralife_render::view::{Camera, CellShape, Look, Palette, Renderer, Zoom};
use teralife_session::{Event, Export, FrontEnd, Request, Session, Subject, Turn, View};
use teralife_world::WorldOptions;
use teralife_world::testing::{cpu, world_of};

use crate::exports::picture;
use crate::films::ink;
use crate::sandbox::{Sandbox, succeeded, usable};

const BLOCK: &str = "x = 2, y = 2\n2o$2o!";

fn frames(sandbox: &Sandbox, name: &str) -> Vec<RgbaImage> {
    crate::exports::frames(sandbox, name).into_iter().map(image::Frame::into_buffer).collect()
}

#[test]
fn a_script_holds_slows_turns_and_labels_a_film() {
    let sandbox = Sandbox::new();
    sandbox.write("camera.txt", "\u{feff}ZOOM 10 X -3 Y 0\r\nPAUSE 1\r\nT 2 GPS 2\r\nPAUSE 1 ANGLE 90 \"Turn\"\r\n");
    let summary = sandbox.run("blinker --camera camera.txt --size 200x200 --fps 10 -o %02d.png");
    assert_eq!((summary["generation"].as_u64(), sandbox.files().len()), (Some(2), 32));
    let frame = |number: u32| picture(&sandbox, &format!("{number:02}.png"));
    assert_eq!((ink(&frame(0)), frame(10), frame(20)), ([120, 100, 30, 10], frame(0), frame(0)));
    assert_eq!(ink(&frame(15)), [130, 90, 10, 30]);
    // Two fifths of the way through a generation, a dying cell has faded that far.
    assert_eq!(frame(12)[(125, 105)][0], 102);
    assert!(ink(&frame(25))[1] < 25, "the message is at the top");
    assert_eq!(ink(&frame(30)), [90, 120, 10, 30]);
}

#[test]
fn a_patterns_own_script_is_for_films_that_no_flag_frames() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.rle", "x = 3, y = 3\nbo$2bo$3o!");
    sandbox.write("ship.rle", "#C [[ STARS ZOOM 4 GPS 20 TRACKLOOP 8 1/4 1/4 SNOW ]]\nx = 3, y = 3\nbo$2bo$3o!");
    let notices = sandbox.notices("run ship.rle --size 64x64 -o a.apng");
    assert_eq!(notices.trim(), "note: a part of the script is skipped: Teralife lacks STARS, SNOW");
    let film = frames(&sandbox, "a.apng");
    assert!(film.len() == 8 && film[0] == film[4] && film[0] != film[1]);
    for flags in ["-o b.png", "--zoom 2 -o b.apng", "--camera none -o b.apng", "-o b.apng --stats b.csv"] {
        let [plain, ship] = ["plain", "ship"].map(|name| {
            sandbox.run(&format!("{name}.rle -n 9 --force {flags}"));
            if flags == "-o b.png" { vec![picture(&sandbox, "b.png")] } else { frames(&sandbox, "b.apng") }
        });
        assert!(plain == ship, "{flags}");
    }
    for (flags, count) in [("-n 20", 21), ("--duration 2s", 40), ("--every 4", 3), ("--start 3", 5)] {
        sandbox.run(&format!("ship.rle --size 64x64 --force -o a.apng {flags}"));
        assert_eq!(frames(&sandbox, "a.apng").len(), count, "{flags}");
    }
}

#[test]
fn a_script_for_a_view_of_a_stated_size_shows_the_same_in_a_larger_film() {
    let sandbox = Sandbox::new();
    sandbox.write("block.rle", BLOCK);
    sandbox.write("camera.txt", "WIDTH 40 HEIGHT 20 ZOOM 4 X 2");
    for (flags, expected) in [("", [8, 6, 8, 8]), ("--size 120x60", [24, 18, 24, 24])] {
        sandbox.run(&format!("block.rle --camera camera.txt --force -o a.png {flags}"));
        assert_eq!(ink(&picture(&sandbox, "a.png")), expected);
    }
}

#[test]
fn labels_stay_text_and_a_wrong_script_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("camera.txt", "ZOOM 8 LABEL 0 -3 8 \"<script>&#G ##G\"");
    sandbox.run("block -n 7 --camera camera.txt -o a.svg");
    assert!(sandbox.read("a.svg").contains(">&lt;script&gt;&amp;7 #G</text>"));
    for (script, cause) in
        [("ZOOM 0", "ZOOM needs pixels a cell"), ("T 9 T 8", "a later generation"), ("[[X]]", "spaces")]
    {
        sandbox.write("camera.txt", if script == "[[X]]" { script.into() } else { format!("[[ {script} ]]") });
        assert!(sandbox.refusal("run block --camera camera.txt -o b.gif").contains(cause), "{script}");
    }
    assert!(sandbox.refusal("run block --camera lost.txt -o b.gif").contains("lost.txt"));
}

#[test]
fn a_picture_has_its_centre_angle_shapes_and_glow_however_it_is_cut_into_strips() {
    let sandbox = Sandbox::new();
    sandbox.write("block.rle", format!("#CXRLE Pos=0,0\n{BLOCK}"));
    sandbox.run("block.rle --centre -1.5,1 --angle 90 --zoom 8 --size 64x64 -o a.png");
    assert_eq!(ink(&picture(&sandbox, "a.png")), [24, 44, 16, 16]);
    let poster = "-g 300 --seed 1 -n 9 --zoom 4.5 --cells round --glow --engine cpu";
    sandbox.run(&format!("{poster} -o b.png"));
    sandbox.run(&format!("{poster} --max-memory 4M -o c.png"));
    let [whole, cut] = ["b.png", "c.png"].map(|name| picture(&sandbox, name));
    assert!(whole.iter().zip(cut.iter()).all(|(whole, cut)| whole.abs_diff(*cut) <= 1));
    assert!(sandbox.refusal("run block --glow --dead-colour transparent -o d.png").contains("ground"));
}

#[test]
fn the_command_that_a_session_copies_draws_what_it_has_in_view() {
    let sandbox = Sandbox::new();
    let soup = |rule: &str, scheme| {
        let (rule, grid) = Rule::parse_with_grid(rule).unwrap();
        let (gradient, size) = (Gradient::named("ember"), "90x70".parse().ok());
        let options =
            WorldOptions { rule: Some(rule), scheme: Some(scheme), gradient, size, ..WorldOptions::of_grid(grid) };
        Request::NewSoup(options.into())
    };
    sandbox.write("a user's.rle", format!("#C [[ LABEL 0 -5 6 \"Here\" ]]\n{BLOCK}"));
    let open = |location| Request::Open(location, Box::default());
    let glowing = Look { cells: CellShape::Round, glow: 1.5 };
    for (request, look, scale, angle) in [
        (soup("B36/S23", Scheme::Hybrid), glowing, 5.5, 0.0),
        (soup("B3/S23:K90*,70", Scheme::Rgb), Look::default(), 0.5, 0.0),
        (open(Location::BuiltIn("methuselahs/acorn.rle".into())), Look::default(), 4.0, 30.0),
        (open(Location::Disk(sandbox.path("a user's.rle"))), Look::default(), 7.0, 0.0),
    ] {
        let renderer = Renderer { fonts: &[epaint_default_fonts::UBUNTU_LIGHT], ..Renderer::new(Palette::DARK, None) };
        let world = world_of(&cpu(), Grid::Open, Default::default());
        let mut session = Session::for_editing(world, renderer, WorldOptions::default()).block_on().unwrap();
        let mut camera = Camera::new(Zoom(0), UVec2::new(161, 120));
        camera.zoom_at(scale, IVec2::new(70, 55));
        camera.set_angle(angle);
        let look = [
            Request::Look(View::Samples(camera, None), Box::new(Palette::DARK)),
            Request::SetLook(look, None),
            Request::SetTrails(5),
        ];
        let export = Export {
            path: sandbox.path("seen.png"),
            subject: Subject::View,
            size: Some(camera.size),
            has_water: false,
        };
        let requests =
            [vec![request], look.into(), vec![Request::Step; 9], vec![Request::Export(export), Request::CopyCommand]];
        let mut user = User(requests.concat().into_iter());
        session.run(&mut user).block_on().unwrap();
        let command =
            session.events.iter().find_map(|event| if let Event::Clipboard(text) = event { Some(text) } else { None });
        let command = command.unwrap().replacen("teralife", "\"$0\"", 1) + " --force";
        succeeded(sandbox.shell(&command).output().unwrap());
        let [seen, drawn] = ["seen.png", "view.png"].map(|name| picture(&sandbox, name));
        assert!(seen.iter().zip(drawn.iter()).all(|(seen, drawn)| seen.abs_diff(*drawn) <= 1), "{command}");
        assert!(seen.dimensions() == drawn.dimensions() && seen.pixels().any(|pixel| pixel[0] > 128), "{command}");
    }
}

struct User(std::vec::IntoIter<Request>);

impl FrontEnd for User {
    async fn next_turn(&mut self, _: &Session) -> Turn {
        self.0.next().map_or(Turn::End, Turn::Request)
    }

    async fn after_turn(&mut self, _: &mut Session, outcome: Result<()>) -> Result<()> {
        outcome
    }
}

#[test]
fn a_palette_colours_a_pattern_and_the_states_of_a_generations_rule() {
    let sandbox = Sandbox::new();
    let [plain, painted] = ["", "--palette sunset"]
        .map(|flags| sandbox.run(&format!("gosper-glider-gun -n 90 --zoom 1 --force -o a.png {flags}")));
    let colours = BTreeSet::from_iter(picture(&sandbox, "a.png").pixels().map(|pixel| pixel.0));
    assert!(plain["population"] == painted["population"] && painted["scheme"] == "hybrid" && colours.len() > 8);

    sandbox.write("row.rle", "x = 3, y = 1, rule = 345/2/4\nABC!");
    for engine in usable(["cpu", "gpu", "hashlife"]) {
        sandbox.run(&format!(
            "row.rle -n 0 --zoom 1 --palette red,green,blue --dead-colour black --engine {engine} --force -o b.png"
        ));
        let row: Vec<[u8; 4]> = picture(&sandbox, "b.png").pixels().map(|pixel| pixel.0).collect();
        assert_eq!(row, [[0, 0, 255, 255], [0, 134, 0, 255], [102, 0, 0, 255]]);
    }
}
