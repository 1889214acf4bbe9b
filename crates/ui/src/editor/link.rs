//! The editor's part of a link: the view, and whether the world runs.

use teralife_core::count::grouped;
use teralife_session::{Request, Showing};

use super::{Command, Editor, SpeedSetting};

/// Some chat and mail programs cut longer links.
const LONGEST_SAFE_LINK: usize = 2000;

/// What follows the `#`, if this text is the address of a world.
pub(super) fn fragment_of(text: &str) -> Option<&str> {
    let (address, fragment) = text.trim().split_once('#')?;
    let is_address = address.starts_with("https://") || address.starts_with("http://");
    (is_address && fragment.contains('=') && !text.trim().contains(char::is_whitespace)).then_some(fragment)
}

impl Editor {
    pub(super) fn showing(&self) -> Showing {
        let stride = Some(self.speed.stride).filter(|&stride| stride > 1);
        Showing { view: Some(self.centre_and_zoom()), generation: None, stride }
    }

    /// Call once the link's world is there.
    pub(super) fn show_as(&mut self, Showing { view, generation, stride }: Showing) {
        self.choose_palette(self.frame().suits_dark_ground);
        if let Some((centre, zoom)) = view {
            self.set_centre_and_zoom(centre, zoom);
        } else if generation.is_some() && self.frame().grid.finite_rect().is_none() {
            // By that generation the cells may be far from where they start.
            self.view.tracking = Some(self.auto_fit());
        }
        self.set_speed(SpeedSetting { delay_ms: 0, stride: stride.unwrap_or(1) });
        self.do_next(Command::Send(Request::Play(generation)));
    }

    pub(super) fn keep_link(&mut self, fragment: String) {
        self.remark("The link is on the clipboard.");
        if fragment.len() > LONGEST_SAFE_LINK {
            self.tell(&format!("It has {} characters, which not every chat takes.", grouped(fragment.len() as u128)));
        }
        self.link = Some(fragment);
    }

    /// The fragment of a link that is to go to the clipboard.
    #[allow(dead_code, reason = "only a page has an address to put before it")]
    pub fn take_link(&mut self) -> Option<String> {
        self.link.take()
    }
}
