//! Watching a world in the terminal.

mod screen;

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::{cursor, execute, style, terminal};
use glam::{IVec2, UVec2};
use teralife_core::error::Result;
use teralife_core::task::Stop;
use teralife_render::view::{Camera, Palette, Scale, Zoom};
use teralife_session::{Handle, Picture, Request, RequestId, Speed, View};

use self::screen::{Depth, Screen, as_text, glyphs};

const KEYS: &str = "q quit, space pause, n step, arrows pan, +/- zoom, f fit";
/// The longest that a frame, and that a signal, waits to be noticed. Only a key ends the wait for one.
const FRAME_PATIENCE: Duration = Duration::from_millis(10);
const SIGNAL_PATIENCE: Duration = Duration::from_millis(200);
/// The pixels of a frame that is printed as text: 80 columns by 32 lines.
pub const PRINTED_SIZE: UVec2 = UVec2::new(80, 64);

pub struct Watch {
    pub delay: Duration,
    pub paused: bool,
    pub palette: Palette,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Quit,
    Interrupted,
    /// The terminal has closed, so nothing more can be shown.
    HungUp,
}

/// Holds the terminal in raw mode on its other screen.
struct Takeover;

impl Takeover {
    fn begin() -> io::Result<Self> {
        // A panic's message must come after the terminal is restored, or it is lost with the other screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            drop(Self);
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        let takeover = Self;
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        Ok(takeover)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        if terminal::is_raw_mode_enabled().unwrap_or(true) {
            _ = execute!(
                io::stdout(),
                style::ResetColor,
                cursor::Show,
                terminal::EnableLineWrap,
                terminal::LeaveAlternateScreen
            );
            _ = terminal::disable_raw_mode();
        }
    }
}

struct Viewer<'a> {
    session: &'a mut Handle,
    palette: Palette,
    camera: Camera,
    /// Until the user pans or zooms, the session moves the camera to keep the whole world in view.
    follows: bool,
    /// The last request that changed what is in view, or the world by hand.
    last_change: RequestId,
    is_paused: bool,
    /// The run starts after one delay, so that the first generation is seen for as long as the others.
    starts_at: Option<Instant>,
    screen: Screen,
}

/// Shows a session, which must be open, until its world has reached its end or the user leaves.
pub fn watch(session: &mut Handle, watch: &Watch, interrupted: &Stop) -> Result<Ending> {
    session.send(Request::SetSpeed(Speed { interval: watch.delay, stride: 1 }));
    let mut viewer = Viewer {
        session,
        palette: watch.palette,
        camera: Camera::new(Zoom(0), UVec2::ONE),
        follows: true,
        last_change: 0,
        is_paused: watch.paused,
        starts_at: (!watch.paused).then(|| Instant::now() + watch.delay),
        screen: Screen::default(),
    };
    let _takeover = Takeover::begin()?;
    let ending = viewer.look().and_then(|()| viewer.run(&read_events(), interrupted));
    if is_hung_up() { Ok(Ending::HungUp) } else { ending }
}

fn is_hung_up() -> bool {
    !io::stdout().is_terminal()
}

/// Input has a thread of its own, because crossterm never returns from reading a terminal that has closed.
fn read_events() -> Receiver<io::Result<Event>> {
    let (sender, events) = mpsc::sync_channel(0);
    std::thread::spawn(move || while sender.send(event::read()).is_ok() {});
    events
}

pub fn print(picture: &Picture) -> Result<()> {
    Ok(write!(io::stdout(), "{}", as_text(&glyphs(picture, Depth::None)))?)
}

impl Viewer<'_> {
    fn run(&mut self, events: &Receiver<io::Result<Event>>, interrupted: &Stop) -> Result<Ending> {
        while !interrupted.is_requested() && !is_hung_up() {
            if let Some(replies) = self.session.receive() {
                self.take_in(replies)?;
            }
            if self.session.frame.is_finished || self.session.has_ended() {
                return Ok(Ending::Finished);
            }
            if self.starts_at.take_if(|time| *time <= Instant::now()).is_some() {
                self.session.send(Request::Start { limit: None });
            }
            let expects_frame =
                !self.is_paused || !self.session.has_answered() || !self.session.is_pictured(self.last_change);
            if let Ok(event) = events.recv_timeout(if expects_frame { FRAME_PATIENCE } else { SIGNAL_PATIENCE }) {
                if let Some(ending) = self.handle(event?)? {
                    return Ok(ending);
                }
                self.draw()?;
            }
        }
        Ok(Ending::Interrupted)
    }

    fn take_in(&mut self, replies: Vec<teralife_session::Reply>) -> Result<()> {
        for reply in replies {
            if let teralife_session::Event::Failed(error) = reply.event {
                return Err(error);
            }
        }
        if let View::Following(camera) = self.session.frame.view
            && self.follows
            && self.session.has_answered()
        {
            self.camera = camera;
        }
        self.draw()
    }

    fn handle(&mut self, event: Event) -> Result<Option<Ending>> {
        if event.is_resize() {
            self.screen = Screen::default();
            self.look()?;
        }
        let Some(KeyEvent { code, modifiers, .. }) = event.as_key_press_event() else { return Ok(None) };
        let before = self.camera;
        let stride = (self.camera.size / 8).max(UVec2::ONE).as_ivec2();
        match code {
            KeyCode::Char('c') if modifiers.contains(KeyModifiers::CONTROL) => return Ok(Some(Ending::Interrupted)),
            KeyCode::Char('q' | 'Q') | KeyCode::Esc => return Ok(Some(Ending::Quit)),
            KeyCode::Char(' ' | 'p') if self.is_paused => self.play(Request::Start { limit: None }),
            KeyCode::Char(' ' | 'p') => self.play(Request::Pause),
            KeyCode::Char('n' | 's' | '.') | KeyCode::Enter => self.play(Request::Step),
            KeyCode::Left | KeyCode::Char('h') => self.camera.pan(stride * IVec2::NEG_X),
            KeyCode::Right | KeyCode::Char('l') => self.camera.pan(stride * IVec2::X),
            KeyCode::Up | KeyCode::Char('k') => self.camera.pan(stride * IVec2::NEG_Y),
            KeyCode::Down | KeyCode::Char('j') => self.camera.pan(stride * IVec2::Y),
            KeyCode::Char('+' | '=') => self.camera.zoom_by(1),
            KeyCode::Char('-' | '_') => self.camera.zoom_by(-1),
            KeyCode::Char('f') => {
                self.follows = true;
                self.look()?;
            }
            _ => {}
        }
        if self.camera != before && code != KeyCode::Char('f') {
            self.follows = false;
            self.look()?;
        }
        Ok(None)
    }

    /// Starts, pauses or steps.
    fn play(&mut self, request: Request) {
        self.starts_at = None;
        self.is_paused = !matches!(request, Request::Start { .. });
        let is_step = matches!(request, Request::Step);
        let id = self.session.send(request);
        if is_step {
            self.last_change = id;
        }
    }

    /// Tells the session what to show, in the terminal as large as it is now.
    fn look(&mut self) -> Result<()> {
        let (columns, lines) = terminal::size()?;
        self.camera.size = UVec2::new(columns.max(1).into(), 2 * u32::from(lines.max(2) - 1));
        let view = if self.follows { View::Following(self.camera) } else { View::Fixed(self.camera.viewport()) };
        self.last_change = self.session.send(Request::Look(view, Box::new(self.palette)));
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        let frame = &self.session.frame;
        let Some(picture) = &frame.picture else { return Ok(()) };
        let paused = if self.is_paused { "  paused" } else { "" };
        let status = format!(
            "Generation {}  Population {}  Zoom {}{paused}  {}  |  {KEYS}",
            frame.generation,
            frame.population,
            Scale(picture.viewport.scale()),
            frame.engine_kind
        );
        let status: String = status.chars().take(self.camera.size.x as usize).collect();
        Ok(self.screen.show(&mut io::stdout(), glyphs(picture, Depth::of_this_terminal()), &status)?)
    }
}
