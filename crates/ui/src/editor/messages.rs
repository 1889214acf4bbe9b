//! What the editor has to say to the user.

use std::time::Duration;

use teralife_core::error::{Error, shortened};
use teralife_format::plain;
use web_time::Instant;

use super::{Command, Editor};

/// A remark stays for a fixed time, and some more for each letter.
const LEAST_READING: Duration = Duration::from_millis(2500);
const READING_A_LETTER: Duration = Duration::from_millis(50);

pub struct Message {
    pub text: String,
    pub weight: Weight,
    /// A button's label, and what it does.
    pub offer: Option<(String, Command)>,
    since: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// It goes away by itself.
    Remark,
    Notice,
    Error,
}

impl Message {
    /// When it is to be gone, unless it waits for the user.
    pub fn end(&self) -> Option<Instant> {
        (self.weight == Weight::Remark).then(|| self.since + LEAST_READING + READING_A_LETTER * self.text.len() as u32)
    }
}

impl Editor {
    /// Adds to what is being said about the last command.
    pub(super) fn say(&mut self, weight: Weight, text: &str) {
        let (text, since) = (sentence(text), Instant::now());
        self.message = Some(match self.message.take() {
            Some(last) if last.text.contains(&text) => last,
            Some(last) => {
                Message { text: format!("{} {text}", last.text), weight: weight.max(last.weight), since, ..last }
            }
            None => Message { text, weight, offer: None, since },
        });
    }

    /// Shows a script's own words as they are, before any notices.
    pub(super) fn quote(&mut self, weight: Weight, text: &str) {
        let last = self.message.take().filter(|last| last.weight > Weight::Remark);
        let text = shortened(text) + &last.as_ref().map_or(String::new(), |last| format!("\n{}", last.text));
        let weight = last.map_or(weight, |last| last.weight.max(weight));
        self.message = Some(Message { text, weight, offer: None, since: Instant::now() });
    }

    pub fn tell(&mut self, text: &str) {
        self.say(Weight::Notice, text);
    }

    /// Says something in passing. It takes the place of another such, and follows any other message.
    pub fn remark(&mut self, text: &str) {
        self.message.take_if(|message| message.weight == Weight::Remark);
        self.say(Weight::Remark, text);
    }

    pub fn report(&mut self, error: &Error) {
        self.message = None;
        self.say(Weight::Error, &shortened(&error.to_string()));
    }

    /// Tells of something, with a button.
    pub(super) fn offer(&mut self, text: &str, label: &str, command: Command) {
        self.tell(text);
        if let Some(message) = &mut self.message {
            message.offer = Some((label.into(), command));
        }
    }

    pub fn message(&self) -> Option<&Message> {
        self.message.as_ref()
    }

    /// Gives the text of an error, for a dialog that shows it instead.
    pub fn take_error(&mut self) -> Option<String> {
        self.message.take_if(|message| message.weight == Weight::Error).map(|message| message.text)
    }
}

/// The lower crates word their messages to follow `error:` on a command line. A file's name at the start stays as it is.
pub fn sentence(text: &str) -> String {
    let mut text = plain(text);
    let is_word = text.split(' ').next().is_some_and(|word| word.bytes().all(|letter| letter.is_ascii_lowercase()));
    if let Some(first) = text.get_mut(..1).filter(|_| is_word) {
        first.make_ascii_uppercase();
    }
    if !text.ends_with(['.', '?', '!', '…']) {
        text.push('.');
    }
    text
}
