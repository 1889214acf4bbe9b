//! Ending a run early and in good order, on a signal or by the clock.

use std::ffi::c_int;
use std::io;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use teralife_core::task::Stop;

use super::Exit;

/// How long a frame, an output or a census may go on after a signal.
pub const GRACE: Duration = Duration::from_secs(2);

/// While the program has one of these, the signals that would end it only ask it to stop.
pub struct Signals {
    received: Stop,
}

impl Signals {
    /// A second Ctrl-C ends the program at once.
    pub fn take_over() -> io::Result<Self> {
        let received = Stop::default();
        signal_hook::flag::register_conditional_shutdown(SIGINT, Exit::Interrupted as i32, received.flag.clone())?;
        raise_on_signals(&received)?;
        Ok(Self { received })
    }

    pub fn has_one_come(&self) -> bool {
        self.received.is_requested()
    }

    /// A flag that is raised by any signal from now on.
    pub fn next(&self) -> io::Result<Stop> {
        let stop = Stop::default();
        raise_on_signals(&stop).map(|()| stop)
    }

    /// A flag that is raised by a signal, also an earlier one, or at the deadline.
    pub fn stop(&self, deadline: Option<Instant>) -> io::Result<Stop> {
        let stop = self.next()?;
        if self.has_one_come() {
            stop.request();
        }
        Ok(deadline.map_or(stop.clone(), |deadline| stop.until(deadline)))
    }
}

/// A stop that comes `grace` after another is first noticed, so that work which is nearly done is not lost.
pub fn after(stop: &Stop, grace: Duration) -> Stop {
    let (stop, noticed) = (stop.clone(), OnceLock::new());
    Stop::when(move || stop.is_requested() && noticed.get_or_init(Instant::now).elapsed() >= grace)
}

fn raise_on_signals(stop: &Stop) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM].into_iter().chain(unix_signals()) {
        signal_hook::flag::register(signal, stop.flag.clone())?;
    }
    Ok(())
}

/// A closed terminal, a batch queue's warnings, and the limits of `ulimit -t` and `ulimit -f`.
#[cfg(unix)]
fn unix_signals() -> Vec<c_int> {
    use libc::{SIG_IGN, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

    let mut signals = vec![SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only reads the present one.
    let hangup_handler = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction
    };
    // `nohup` has set it to be ignored, so that the run outlives its terminal.
    if hangup_handler != SIG_IGN {
        signals.push(SIGHUP);
    }
    signals
}

#[cfg(not(unix))]
fn unix_signals() -> Vec<c_int> {
    Vec::new()
}
