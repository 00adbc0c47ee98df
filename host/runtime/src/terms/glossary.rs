//! Says what each word and phrase of a text is: the space's, a term that is being read for, or new.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use wug_core::Casing;
use wug_core::text::inflection::bases;
use wug_core::text::{Spelling, fold};

use super::pieces::{Cutter, Piece, cut};
use super::{Junk, span_in};
use crate::{Space, text};

/// So many of a space's commonest rows are searched for phrases, which bounds the time to start.
const PHRASE_ROWS: usize = 500_000;

/// So many of them are listed by [`Glossary::key`] too: most of any text, and few enough for a cache.
const KEYED_ROWS: usize = 7000;

/// A shorter word with an ending is too often a name or an acronym, such as "cors".
const SHORTEST_BASE: usize = 4;

/// The endings of adverbs, each with what its adjective has in their place.
const ADVERB_ENDINGS: [(&str, &str); 4] = [("ly", ""), ("ally", ""), ("ily", "y"), ("ly", "le")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    /// The space's word at this row.
    Known(u32),
    /// A regular form of that word, which the space lacks.
    Form(u32),
    /// The term that was added with this number.
    Term(u32),
    New,
    Number,
    Junk(Junk),
}

#[derive(Clone)]
pub(crate) struct Word {
    pub span: Range<usize>,
    pub sense: Sense,
}

/// Several words that are one. It is [`Sense::New`] if it is only hyphens that join them.
pub(crate) struct Phrase {
    /// Indexes of words.
    pub words: Range<usize>,
    pub sense: Sense,
}

/// The words of a text, and the phrases among them, which are in order and do not overlap.
#[derive(Default)]
pub(crate) struct Scan {
    pub words: Vec<Word>,
    pub phrases: Vec<Phrase>,
    compounds: Vec<Phrase>,
    /// Indexes of the words that a phrase may start with.
    starts: Vec<usize>,
}

impl Scan {
    /// Where a run of words lies in the text.
    pub fn span(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Listing {
    sense: Option<Sense>,
    /// Whether a longer phrase starts with this.
    runs_on: bool,
}

/// A space's words and phrases, and some terms.
pub(crate) struct Glossary<'a> {
    space: &'a Space,
    /// Whether a regular form of a known word is taken for that word.
    inflects: bool,
    /// The terms, and the phrases and their starts with a space between words.
    listed: HashMap<Box<str>, Listing>,
    /// For each row, whether its word is listed.
    is_listed: Vec<bool>,
    /// What [`Glossary::search`] gives for common words, in one cache line in place of four.
    keyed: OnceLock<HashMap<u128, Listing>>,
}

impl<'a> Glossary<'a> {
    pub fn new(space: &'a Space, inflects: bool) -> Self {
        let view = space.view();
        let is_listed = vec![false; view.words()];
        let keyed = OnceLock::new();
        let mut glossary = Self { space, inflects, listed: HashMap::default(), is_listed, keyed };
        for row in 0..view.words().min(PHRASE_ROWS) as u32 {
            let word = view.word(row);
            if word.contains(' ') || text::may_be_spaced(word) {
                glossary.add_phrase(word, Sense::Known(row));
            }
        }
        glossary
    }

    /// Adds a term, as the space would spell it. One with spaces is found however it is joined.
    pub fn add(&mut self, spelling: &str, number: u32) {
        if spelling.contains(' ') {
            self.add_phrase(spelling, Sense::Term(number));
        }
        self.listing(spelling).sense = Some(Sense::Term(number));
    }

    /// Adds a term that is found with spaces between its words too, whatever joins them in it.
    pub fn add_loosely(&mut self, spelling: &str, number: u32) {
        if text::may_be_spaced(spelling) {
            self.add_phrase(spelling, Sense::Term(number));
        }
        self.add(spelling, number);
    }

    fn add_phrase(&mut self, spelling: &str, sense: Sense) {
        let spaced = spelling.replace(text::JOINERS, " ");
        for (end, _) in spaced.match_indices(' ') {
            self.listing(&spaced[..end]).runs_on = true;
        }
        let listing = self.listing(&spaced);
        // Of two rows that differ only in how they are joined, the commoner stays.
        if listing.sense.is_none() || matches!(sense, Sense::Term(_)) {
            listing.sense = Some(sense);
        }
    }

    fn listing(&mut self, spelling: &str) -> &mut Listing {
        self.keyed.take();
        if let Some(row) = self.space.view().find(spelling) {
            self.is_listed[row as usize] = true;
        }
        self.listed.entry(spelling.into()).or_default()
    }

    /// Fills `scan` with what `text` holds.
    pub fn scan(&self, text: &str, scan: &mut Scan) {
        scan.words.clear();
        scan.phrases.clear();
        scan.starts.clear();
        cut(text, &mut Scanner { glossary: self, text, scan });

        let mut compounds = std::mem::take(&mut scan.compounds);
        let mut taken = 0;
        for &start in &scan.starts {
            if start >= taken
                && let Some(phrase) = self.longest_phrase(text, &scan.words, start)
            {
                taken = phrase.words.end;
                scan.phrases.push(phrase);
            }
        }
        if !compounds.is_empty() {
            scan.phrases.append(&mut compounds);
            scan.phrases.sort_by_key(|phrase| (phrase.words.start, usize::MAX - phrase.words.end));
            scan.phrases.dedup_by(|later, earlier| later.words.start < earlier.words.end);
        }
        scan.compounds = compounds;
    }

    fn longest_phrase(&self, text: &str, words: &[Word], start: usize) -> Option<Phrase> {
        let buffer = &mut Spelling::new();
        let mut spaced = Spelling::new();
        let mut longest = None;
        for (index, word) in words.iter().enumerate().skip(start) {
            if index > start {
                let gap = text.get(words[index - 1].span.end..word.span.start);
                if !matches!(gap, Some(" " | "-")) || spaced.push(' ').is_err() {
                    break;
                }
            }
            let spelling = match word.sense {
                Sense::Known(row) => Some(self.space.view().word(row)),
                _ => self.spelled(&text[word.span.clone()], buffer),
            };
            let extended = spelling.and_then(|spelling| spaced.push_str(spelling).ok());
            let Some(listing) = extended.and_then(|()| self.listed.get(spaced.as_str())) else {
                break;
            };
            if let Some(sense) = listing.sense.filter(|_| index > start) {
                longest = Some(Phrase { words: start..index + 1, sense });
            }
            if !listing.runs_on {
                break;
            }
        }
        longest
    }

    /// `written` as the space would spell it.
    pub fn spelled<'b>(&self, written: &'b str, buffer: &'b mut Spelling) -> Option<&'b str> {
        fold(written, self.space.view().casing(), buffer)
    }

    /// A short word's bytes and length as one number, without the capitals that the space ignores.
    fn key(&self, written: &str) -> Option<u128> {
        let mut bytes = [0; size_of::<u128>()];
        let [text @ .., length] = &mut bytes;
        text.get_mut(..written.len())?.copy_from_slice(written.as_bytes());
        *length = written.len() as u8;
        if self.space.view().casing() == Casing::Lower {
            bytes.make_ascii_lowercase();
        }
        Some(u128::from_le_bytes(bytes))
    }

    fn look_up(&self, written: &str) -> Listing {
        let keyed = self.keyed.get_or_init(|| {
            let view = self.space.view();
            let known = (0..view.words().min(KEYED_ROWS) as u32).map(|row| view.word(row));
            known.filter_map(|word| Some((self.key(word)?, self.search(word)))).collect()
        });
        let found = self.key(written).and_then(|key| keyed.get(&key).copied());
        found.unwrap_or_else(|| self.search(written))
    }

    /// What is listed or known under the spelling of `written`, or else under its lower case.
    fn search(&self, written: &str) -> Listing {
        let view = self.space.view();
        let buffer = &mut Spelling::new();
        let mut runs_on = false;
        for casing in [view.casing(), Casing::Lower] {
            let Some(spelling) = fold(written, casing, buffer) else { break };
            let row = view.find(spelling);
            let may_be_listed = row.is_none_or(|row| self.is_listed[row as usize]);
            let listing = may_be_listed.then(|| self.listed.get(spelling)).flatten();
            let listing = listing.copied().unwrap_or_default();
            runs_on |= listing.runs_on;
            let sense = listing.sense.or(row.map(Sense::Known));
            if sense.is_some() || casing == Casing::Lower {
                return Listing { sense, runs_on };
            }
        }
        Listing::default()
    }

    /// The sense of a word that nothing is listed under as it is written.
    fn unlisted(&self, written: &str) -> Sense {
        if written.contains(['-', '_'])
            && let Some(sense) = self.look_up(&written.replace(text::JOINERS, " ")).sense
        {
            return sense;
        }
        self.base_row(written).map_or(Sense::New, Sense::Form)
    }

    /// The known word that `written` is a regular form of.
    fn base_row(&self, written: &str) -> Option<u32> {
        let rest = written.get(1..).filter(|_| self.inflects)?;
        let in_capitals = |text: &str| text.bytes().all(|byte| byte.is_ascii_uppercase());
        if let Some(acronym) =
            written.strip_suffix('s').filter(|start| start.len() > 1 && in_capitals(start))
        {
            return self.space.find(acronym);
        }
        // Capitals here and there make a name, such as "macOS".
        let is_plain = rest.bytes().all(|byte| byte.is_ascii_lowercase()) || in_capitals(written);
        if !is_plain || !rest.ends_with(['s', 'd', 'g', 'y', 'S', 'D', 'G', 'Y']) {
            return None;
        }
        let word = written.to_ascii_lowercase();
        let find =
            |base: &str| self.space.view().find(base).filter(|_| base.len() >= SHORTEST_BASE);
        let adjectives = ADVERB_ENDINGS.iter().filter_map(|(ending, restored)| {
            find(&[word.strip_suffix(ending)?, restored].concat()).filter(|_| word.len() >= 8)
        });
        bases(&word).filter_map(|base| find(&base)).chain(adjectives).min()
    }
}

struct Scanner<'s, 't> {
    glossary: &'s Glossary<'s>,
    text: &'t str,
    scan: &'s mut Scan,
}

impl<'t> Cutter<'t> for Scanner<'_, 't> {
    fn holds(&self, word: &str) -> bool {
        self.glossary.look_up(word).sense.is_some()
    }

    fn knows(&self, word: &str) -> bool {
        self.glossary.space.find(word).or_else(|| self.glossary.base_row(word)).is_some()
    }

    fn take(&mut self, piece: Piece<'t>) {
        let (written, sense) = match piece {
            Piece::Word(written) => {
                let listing = self.glossary.look_up(written);
                self.scan.starts.extend(listing.runs_on.then_some(self.scan.words.len()));
                (written, listing.sense.unwrap_or_else(|| self.glossary.unlisted(written)))
            }
            Piece::Number(written) => (written, Sense::Number),
            Piece::Junk(written, junk) => (written, Sense::Junk(junk)),
            Piece::Compound(written) => {
                let from = span_in(self.text, written).start;
                let first = self.scan.words.partition_point(|word| word.span.start < from);
                let words = first..self.scan.words.len();
                return self.scan.compounds.push(Phrase { words, sense: Sense::New });
            }
        };
        self.scan.words.push(Word { span: span_in(self.text, written), sense });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_finds_what_a_search_does_even_after_more_is_added() {
        let space = Space::built_in().unwrap();
        let mut glossary = Glossary::new(&space, true);
        for term in ["zorp", "hot zorp", "café-bar", "cat", "fifteen_letters", "sixteen__letters"]
        {
            glossary.add_loosely(term, term.len() as u32);
            for word in [term, &term.to_uppercase(), "Cat", "hot", "cat\0", "zorps", ""] {
                assert_eq!(glossary.look_up(word), glossary.search(word), "{word}");
            }
            assert_eq!(glossary.look_up(term).sense, Some(Sense::Term(term.len() as u32)));
        }
    }
}
