//! A place in the text of a rule, for errors that point at the wrong character.

use crate::error::{Error, shortened};

/// It passes over blanks, and gives letters in lower case.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    /// Starts at this byte of the text.
    pub fn new(text: &'a str, start: usize) -> Self {
        Self { text, rest: text[start..].trim_start() }
    }

    pub fn rest(self) -> &'a str {
        self.rest
    }

    pub fn peek(self) -> Option<char> {
        self.rest.chars().next().map(|symbol| symbol.to_ascii_lowercase())
    }

    /// Takes the next character if it is one of these.
    pub fn take(&mut self, symbols: &str) -> Option<char> {
        let symbol = self.peek().filter(|&symbol| symbols.contains(symbol))?;
        self.rest = self.rest[symbol.len_utf8()..].trim_start();
        Some(symbol)
    }

    pub fn digit(&mut self) -> Option<u32> {
        self.take("0123456789")?.to_digit(10)
    }

    /// One that is too large for 64 bits comes as the largest.
    pub fn number(&mut self) -> Option<u64> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest.trim_start();
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u64::MAX))
    }

    /// The next character is wrong, or missing, for this reason.
    pub fn error(self, reason: impl std::fmt::Display) -> Error {
        let position = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        match self.rest.chars().next() {
            Some(symbol) => self.refusal(format!("has {symbol:?} at character {position}, but {reason}")),
            None => self.refusal(format!("ends too soon: {reason}")),
        }
    }

    /// Something is wrong with the whole.
    pub fn refusal(self, fault: impl std::fmt::Display) -> Error {
        Error::Invalid(format!("rule {:?} {fault}", shortened(self.text)))
    }
}
