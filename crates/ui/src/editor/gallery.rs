//! Worlds that show a newcomer the best of it, in one click each.

use glam::UVec2;
use image::RgbaImage;
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_core::geometry::{GridSize, Point, Rect, Topology};
use teralife_core::symmetry::Symmetry;
use teralife_core::task::Task;
use teralife_cpu::{CpuBackend, HashLifeBackend};
use teralife_engine::Backend;
use teralife_format::Hints;
use teralife_format::library::Location;
use teralife_render::view::{Camera, Palette, Renderer, Water, Zoom};
use teralife_session::Request;
use teralife_world::{Edges, Scheduler, WorldFactory, WorldOptions};

use super::{Command, Editor, SpeedSetting, palette_called};

/// A thumbnail of a larger soup is made from one of this side, which looks alike.
const LARGEST_THUMBNAIL_SOUP: u32 = 1024;

#[derive(Debug, PartialEq)]
pub struct Scene {
    pub title: &'static str,
    pub description: &'static str,
    start: Start,
    rule: &'static str,
    scheme: Scheme,
    /// The name of its soup's palette, if it has one.
    palette: &'static str,
    show: Show,
    /// The generation of its thumbnail.
    pictured: u64,
}

#[derive(Debug, PartialEq)]
enum Start {
    Soup {
        side: u32,
        topology: Topology,
        density: f64,
        symmetry: Symmetry,
    },
    /// A file of the library.
    Pattern(&'static str),
}

#[derive(Debug, PartialEq)]
enum Show {
    Running,
    /// The view keeps it fitted.
    Growing,
    OnWater,
    /// Fitted, and paused at this generation.
    At(u64),
}

const fn torus(side: u32, density: f64) -> Start {
    Start::Soup { side, topology: Topology::Wrap, density, symmetry: Symmetry::C1 }
}

const fn seedling(side: u32, symmetry: Symmetry) -> Start {
    Start::Soup { side, topology: Topology::Open, density: 0.5, symmetry }
}

pub static SCENES: [Scene; 9] = [
    Scene {
        title: "Colours that mix",
        description: "Each new cell takes the mean colour of its three parents.",
        start: torus(256, 0.35),
        rule: "Life",
        scheme: Scheme::Hybrid,
        palette: "spectrum",
        show: Show::Running,
        pictured: 12,
    },
    Scene {
        title: "Day & Night",
        description: "Live and dead obey the same rule, so islands form and drift.",
        start: torus(512, 0.5),
        rule: "Day & Night",
        scheme: Scheme::Hybrid,
        palette: "sunset",
        show: Show::Running,
        pictured: 200,
    },
    Scene {
        title: "Maze",
        description: "A speck of soup lays corridors for ever.",
        start: seedling(32, Symmetry::C1),
        rule: "Maze",
        scheme: Scheme::Hybrid,
        palette: "spectrum",
        show: Show::Growing,
        pictured: 160,
    },
    Scene {
        title: "Kaleidoscope",
        description: "A symmetric seed grows like coral, with a ring for each age.",
        start: seedling(31, Symmetry::D8_1),
        rule: "Coral",
        scheme: Scheme::Rainbow,
        palette: "",
        show: Show::Growing,
        pictured: 500,
    },
    Scene {
        title: "Stained glass",
        description: "Under Anneal, cells side with the majority and edges melt smooth.",
        start: torus(512, 0.5),
        rule: "Anneal",
        scheme: Scheme::Hybrid,
        palette: "aurora",
        show: Show::Running,
        pictured: 150,
    },
    Scene {
        title: "Spacefiller",
        description: "It fills the plane with stripes, each cell in the hue of its birth.",
        start: Start::Pattern("puffers/spacefiller.rle"),
        rule: "Life",
        scheme: Scheme::Rainbow,
        palette: "",
        show: Show::Growing,
        pictured: 200,
    },
    Scene {
        title: "A billion generations",
        description: "The breeder builds guns that fire gliders. Zoom in anywhere.",
        start: Start::Pattern("puffers/breeder.rle"),
        rule: "Life",
        scheme: Scheme::Rgb,
        palette: "",
        show: Show::At(1_000_000_000),
        pictured: 2500,
    },
    Scene {
        title: "Water",
        description: "The first glider gun, on a pond that its cells stir.",
        start: Start::Pattern("guns/gosper-glider-gun.rle"),
        rule: "Life",
        scheme: Scheme::Black,
        palette: "",
        show: Show::OnWater,
        pictured: 100,
    },
    Scene {
        title: "268 million cells",
        description: "A soup of 16,384², all in colour. It takes about 1 GiB.",
        start: torus(16_384, 0.35),
        rule: "Life",
        scheme: Scheme::Hybrid,
        palette: "neon",
        show: Show::Running,
        pictured: 4,
    },
];

impl Scene {
    fn options(&self, largest_side: u32) -> Result<WorldOptions> {
        let amber = Rgb::new([255, 184, 48]);
        let options = WorldOptions {
            rule: Some(self.rule.parse()?),
            scheme: Some(self.scheme),
            rgb: Some(amber),
            ..Default::default()
        };
        let Start::Soup { side, topology, density, symmetry } = self.start else { return Ok(options) };
        Ok(WorldOptions {
            size: Some(GridSize::square(side.min(largest_side))),
            edges: Some(Edges::Named(topology)),
            density: Some(density),
            symmetry: Some(symmetry),
            seed: Some(1),
            gradient: palette_called(self.palette),
            ..options
        })
    }

    /// `colour` is the one that the user has chosen, if any.
    pub(super) fn request(&self, colour: Option<Rgb>) -> Result<Request> {
        let mut options = self.options(u32::MAX)?;
        options.rgb = colour.or(options.rgb);
        Ok(match self.start {
            Start::Soup { .. } => Request::NewSoup(options.into()),
            Start::Pattern(file) => Request::Open(Location::BuiltIn(file.into()), options.into()),
        })
    }

    /// It takes up to a few tenths of a second.
    pub async fn thumbnail(&self, size: UVec2) -> Result<RgbaImage> {
        let cpu = Cpu::open(Some(1))?;
        let scheduler = Scheduler::among(vec![CpuBackend(cpu.clone()).shared(), HashLifeBackend(cpu).shared()]);
        let factory = WorldFactory::new(scheduler, Task::on_this_machine(), self.options(LARGEST_THUMBNAIL_SOUP)?);
        let mut world = match self.start {
            Start::Soup { .. } => factory.soup().await?,
            Start::Pattern(file) => {
                factory.load(Location::BuiltIn(file.into()).document(&Hints::default(), &factory.task)?).await?
            }
        };
        let water = (self.show == Show::OnWater).then(|| Water::new(1));
        let frames = if water.is_some() { Water::SETTLING_FRAMES } else { 0 };
        world.run_for(self.pictured - frames).await?;

        let mut camera = Camera::new(Zoom(0), size);
        camera.fit(world.find_extent().await?.unwrap_or(Rect::at(Point::ZERO, Point::ONE)), Zoom(1));
        // A part of it fills the picture better than the whole.
        camera.zoom_by(if world.grid().rect().is_some() { 2 } else { 1 });
        let viewport = camera.viewport();
        let mut renderer = Renderer::new(Palette::on_ground(world.suits_dark_ground()), water);
        for _ in 0..frames {
            world.run_for(1).await?;
            renderer.observe_world(&mut world, viewport).await?;
        }
        renderer.image(renderer.sample(&mut world, viewport.sample_grid).await?, viewport, world.generation()).await
    }
}

impl Editor {
    /// Call once its world is there.
    pub(super) fn play(&mut self, scene: &Scene) {
        self.choose_palette(self.frame().suits_dark_ground);
        if self.frame().has_water != (scene.show == Show::OnWater) {
            self.session.send(Request::ToggleWater);
        }
        self.set_speed(SpeedSetting { delay_ms: 0, stride: 1 });
        if matches!(scene.show, Show::Growing | Show::At(_)) {
            self.view.tracking = Some(self.auto_fit());
        }
        let end = if let Show::At(generation) = scene.show { Some(generation) } else { None };
        self.do_next(Command::Send(Request::Play(end)));
    }
}
