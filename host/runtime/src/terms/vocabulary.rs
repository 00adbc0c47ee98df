//! Says what a word or phrase is: the space's, a term that is being read for, or new.

use foldhash::HashMap;
use wug_core::Casing;
use wug_core::text::inflection::bases;
use wug_core::text::{Spelling, fold};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Reason;
use crate::{Space, text};

/// A shorter word with an ending is too often a name or an acronym, such as "cors".
const SHORTEST_BASE: usize = 4;

/// The endings of adverbs, each with what its adjective has in their place.
const ADVERB_ENDINGS: [(&str, &str); 4] = [("ly", ""), ("ally", ""), ("ily", "y"), ("ly", "le")];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The space's word at this row.
    Known(u32),
    /// A regular form of that word, which the space lacks.
    Form(u32),
    /// The term that was added with this number.
    Term(u32),
    #[default]
    New,
    Number,
    Junk(Reason),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Listing {
    pub kind: Kind,
    /// Whether a longer phrase starts with this.
    pub runs_on: bool,
}

/// A space's words and phrases, and some terms.
pub(crate) struct Vocabulary<'a> {
    pub space: &'a Space,
    /// Whether a regular form of a known word is taken for that word.
    inflects: bool,
    /// By hashes alone: at 64 bits two spellings do not meet, and no look-up compares strings.
    listings: HashMap<u64, Listing>,
}

/// The hash of a phrase, from those of its start and of its last word.
pub(super) fn phrase_hash(start: u64, last: u64) -> u64 {
    xxh3_64_with_seed(&last.to_le_bytes(), start)
}

impl<'a> Vocabulary<'a> {
    pub fn new(space: &'a Space, inflects: bool) -> Self {
        let mut vocabulary = Self { space, inflects, listings: HashMap::default() };
        // Backwards, so that of two rows that differ only in how they are joined the commoner stays.
        for row in (0..space.view().words() as u32).rev() {
            vocabulary.add(space.view().word(row), Kind::Known(row), true);
        }
        vocabulary
    }

    /// Adds a spelling. One with spaces is found however it is joined. If `may_be_spaced`, so is
    /// one with hyphens or underscores.
    pub fn add(&mut self, spelling: &str, kind: Kind, may_be_spaced: bool) {
        self.listings.entry(xxh3_64(spelling.as_bytes())).or_default().kind = kind;
        if spelling.contains(' ') || may_be_spaced && text::may_be_spaced(spelling) {
            let words = spelling.split([' ', '-', '_']).map(|word| xxh3_64(word.as_bytes()));
            let whole = words.reduce(|start, last| {
                self.listings.entry(start).or_default().runs_on = true;
                phrase_hash(start, last)
            });
            self.listings.entry(whole.unwrap_or_default()).or_default().kind = kind;
        }
    }

    #[inline]
    pub(super) fn listing(&self, hash: u64) -> Listing {
        self.listings.get(&hash).copied().unwrap_or_default()
    }

    /// The hash of `written` as the space spells it, or in lower case if only that is listed.
    pub(super) fn hash(&self, written: &str) -> u64 {
        let hash = |casing| {
            xxh3_64(fold(written, casing, &mut Spelling::new()).unwrap_or(written).as_bytes())
        };
        let casing = self.space.view().casing();
        let own = hash(casing);
        if casing == Casing::Lower || self.listings.contains_key(&own) {
            return own;
        }
        Some(hash(Casing::Lower)).filter(|lower| self.listings.contains_key(lower)).unwrap_or(own)
    }

    /// Whether `written` is a word or a term just as it is, punctuation and all.
    pub(super) fn lists(&self, written: &str) -> bool {
        self.listing(self.hash(written)).kind != Kind::New
    }

    /// The kind of a word that is not listed as it is written.
    pub(super) fn unlisted(&self, written: &str) -> Kind {
        let phrase = written.contains(text::JOINERS).then(|| written.split(text::JOINERS));
        let phrase = phrase.and_then(|parts| parts.map(|part| self.hash(part)).reduce(phrase_hash));
        let listed = phrase.map(|hash| self.listing(hash).kind).filter(|&kind| kind != Kind::New);
        listed.or_else(|| self.base_row(written).map(Kind::Form)).unwrap_or(Kind::New)
    }

    /// Whether `word` is the space's own, or a form of such a word.
    pub(super) fn knows(&self, word: &str) -> bool {
        self.space.find(word).or_else(|| self.base_row(word)).is_some()
    }

    /// The known word that `written` is a regular form of.
    fn base_row(&self, written: &str) -> Option<u32> {
        let rest = written.get(1..).filter(|_| self.inflects)?;
        let in_capitals = |text: &str| text.bytes().all(|byte| byte.is_ascii_uppercase());
        let singular = written.strip_suffix('s');
        if let Some(acronym) = singular.filter(|start| start.len() > 1 && in_capitals(start)) {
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
