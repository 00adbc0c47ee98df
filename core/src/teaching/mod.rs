//! What a person has taught about a word, as it is stored, and the changes that they make to it.

mod listening;
mod meaning;
mod meant;
#[cfg(test)]
mod tests;

use core::cmp::Reverse;

pub use self::listening::{is_new_word, mask_digits};
pub use self::meaning::RuledOut;
pub use self::meant::MeantTokens;
use crate::{Error, Fact, limits};

/// The most meanings that are held after merges, of which only the first is in force.
const RIVALS: usize = 4;

/// What a word means, and what it does not, as a person said.
///
/// It is text, so that it holds in any space: a line for the meaning, which may be empty, and a
/// line for each that was ruled out, in order of their bytes. Nothing taught is no text at all.
/// Meanings that lost in a merge follow the first after tabs, in case its own copy takes it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Teaching<'t>(&'t str);

/// What a person says of a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Correction {
    /// The word means it, even if that was ruled out.
    Means,
    /// The word does not mean it, even if that was its meaning.
    Not,
    /// What was said of it is taken back.
    Undo,
}

impl<'t> Teaching<'t> {
    /// Nothing taught.
    pub const NONE: Self = Self("");

    /// A teaching that was stored. Any text is safe.
    pub const fn from_stored(text: &'t str) -> Self {
        Self(text)
    }

    /// The text to store.
    pub const fn stored(self) -> &'t str {
        self.0
    }

    /// Whether nothing has been taught.
    pub const fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// What the word means, if that was said.
    pub fn meaning(self) -> Option<&'t str> {
        self.meanings().next()
    }

    /// What it does not mean. These have no effect while it has a meaning.
    pub fn ruled_out(self) -> impl Iterator<Item = &'t str> + Clone {
        pieces(self.0, b'\n').skip(1).take(limits::RULED_OUT)
    }

    fn first_line(self) -> &'t str {
        pieces(self.0, b'\n').next().unwrap_or_default()
    }

    fn meanings(self) -> impl Iterator<Item = &'t str> + Clone {
        pieces(self.first_line(), b'\t').filter(|meaning| !meaning.is_empty())
    }

    /// All that was said, from the meaning on.
    pub fn facts(self) -> impl Iterator<Item = Fact> {
        (0..).map_while(move |index| self.fact(index))
    }

    #[inline(never)]
    pub(crate) fn fact(self, index: usize) -> Option<Fact> {
        let meanings = self.meanings().map(|meaning| (meaning, true));
        let (meaning, is_right) =
            meanings.chain(self.ruled_out().map(|wrong| (wrong, false))).nth(index)?;
        Some(Fact::meaning(meaning, is_right))
    }

    /// The teaching once this is `said` of `meaning`, written into `room`. To undo no meaning is to
    /// undo all.
    ///
    /// [`Error::TeachingFull`] if that is too short, or too many meanings are ruled out.
    pub(crate) fn corrected<'r>(
        self,
        said: Correction,
        meaning: &str,
        room: &'r mut [u8],
    ) -> Result<Teaching<'r>, Error> {
        if meaning.is_empty() {
            return Ok(Teaching::NONE);
        }
        let mut lines = Lines { room, bytes: 0, count: 0 };
        lines.write(match said {
            Correction::Means => meaning,
            _ if self.meaning() == Some(meaning) => "",
            _ => self.first_line(),
        })?;

        let mut pending = (said == Correction::Not).then_some(meaning);
        for other in self.ruled_out().filter(|&other| other != meaning) {
            if let Some(new) = pending.take_if(|new| *new < other) {
                lines.rule_out(new)?;
            }
            lines.rule_out(other)?;
        }
        if let Some(new) = pending {
            lines.rule_out(new)?;
        }
        Ok(lines.finish())
    }

    /// Both teachings as one, less each fact whose `count` says that it was taken back.
    ///
    /// The meaning with the highest count leads, and of equals the first in the alphabet.
    pub fn merged<'r>(
        self,
        other: Teaching<'_>,
        count: &dyn Fn(Fact) -> u16,
        room: &'r mut [u8],
    ) -> Result<Teaching<'r>, Error> {
        let mut lines = Lines { room, bytes: 0, count: 0 };
        let meanings = self.meanings().chain(other.meanings());
        let ranked = meanings.map(|one| (Reverse(count(Fact::meaning(one, true))), one));
        let held = in_order(ranked.filter(|(Reverse(count), _)| count % 2 == 1));
        for (index, (_, meaning)) in held.take(RIVALS).enumerate() {
            lines.write(if index == 0 { "" } else { "\t" })?;
            lines.write(meaning)?;
        }

        let ruled_out = self.ruled_out().chain(other.ruled_out());
        let held = in_order(ruled_out.filter(|one| count(Fact::meaning(one, false)) % 2 == 1));
        held.take(limits::RULED_OUT).try_for_each(|wrong| lines.rule_out(wrong))?;
        Ok(lines.finish())
    }
}

/// The distinct items, least first, with no memory to sort them in.
fn in_order<T: Ord + Copy>(items: impl Iterator<Item = T> + Clone) -> impl Iterator<Item = T> {
    let first = items.clone().min();
    core::iter::successors(first, move |last| items.clone().filter(|item| item > last).min())
}

struct Lines<'r> {
    room: &'r mut [u8],
    bytes: usize,
    /// Of the meanings that are ruled out.
    count: usize,
}

impl<'r> Lines<'r> {
    #[inline(never)]
    fn write(&mut self, text: &str) -> Result<(), Error> {
        for byte in text.bytes() {
            *self.room.get_mut(self.bytes).ok_or(Error::TeachingFull)? = byte;
            self.bytes += 1;
        }
        Ok(())
    }

    fn rule_out(&mut self, wrong: &str) -> Result<(), Error> {
        self.count += 1;
        if self.count > limits::RULED_OUT {
            return Err(Error::TeachingFull);
        }
        self.write("\n").and_then(|()| self.write(wrong))
    }

    fn finish(self) -> Teaching<'r> {
        let written = self.room.get(..self.bytes).unwrap_or_default();
        Teaching(str::from_utf8(written).unwrap_or_default())
    }
}

/// [`str::split`] at an ASCII character, without the searcher that takes a chip's flash.
fn pieces(text: &str, separator: u8) -> impl Iterator<Item = &str> + Clone {
    let mut rest = Some(text);
    core::iter::from_fn(move || next_piece(&mut rest, separator))
}

#[inline(never)]
fn next_piece<'t>(rest: &mut Option<&'t str>, separator: u8) -> Option<&'t str> {
    let text = (*rest)?;
    let end = text.bytes().position(|byte| byte == separator).unwrap_or(text.len());
    *rest = text.get(end + 1..);
    text.get(..end)
}
