//! Tells what is no word: addresses, ids, measures and fragments.

use serde::Serialize;
use wug_core::text::words;

/// Why something was not learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// No sentence had a known word beside it.
    NoContext,
    /// It was among the terms that were asked for, but is not in the text.
    NotFound,
    /// It is in fewer sentences than the minimum count.
    Rare,
    /// It is a regular form of a word that the space knows.
    Inflection,
    /// It is hardly found outside a phrase that was learned.
    PartOfPhrase,
    /// A web or mail address, a path or a file's name.
    Address,
    /// An id, a hash, a setting or an escape.
    Code,
    /// A measure, a time, an ordinal or a version.
    Measure,
    /// A lone letter, or letters with stops.
    Fragment,
    /// A code that colours or steers a terminal.
    TerminalCode,
}

impl Reason {
    /// Says, of several things, why they were passed over.
    pub fn describe(self) -> &'static str {
        match self {
            Self::NoContext => "with no known word beside them",
            Self::NotFound => "listed, but not in the text",
            Self::Rare => "under the minimum count",
            Self::Inflection => "forms of known words",
            Self::PartOfPhrase => "learned only as part of a phrase",
            Self::Address => "addresses and file names",
            Self::Code => "ids, hashes and code",
            Self::Measure => "measures, times and versions",
            Self::Fragment => "letters and abbreviations",
            Self::TerminalCode => "terminal codes",
        }
    }
}

/// No word or term has more characters.
const LONGEST: usize = 60;

/// The last parts of host names and file names. "js" is not among them, for "node.js".
const ENDINGS: &str = "bak bat bin bz2 c cc cfg cn com conf cpp css csv de dev dll doc docx edu eu \
    exe fr gif gov gz h htm html ini io jar java jp jpeg jpg json ko log md mp3 mp4 net o org pdf \
    php png py pyc rs rst ru sh so sql svg tar tmp toml txt uk xls xlsx xml xz yaml yml zip";

/// Capitals that make a measure of a number, where others make a name such as "2FA" or "5G".
const UNITS: &str = "A AM B C F GB GHZ K KB KG KM L M MB MHZ ML MM MS ND PM RD S ST TB TH V W X Z";

/// What a whole stretch between spaces is, if that is junk.
pub(super) fn of_chunk(chunk: &str) -> Option<Reason> {
    let bare = chunk.trim_start_matches(['(', '[', '<', '"', '\'', '`', '“', '‘']);
    let before_word =
        |mark: char| bare.split(mark).skip(1).any(|after| after.starts_with(char::is_alphanumeric));
    if bare.contains("://") || bare.starts_with("www.") || before_word('@') || is_path(bare) {
        return Some(Reason::Address);
    }
    let is_setting = bare.split_once('=').is_some_and(|(key, value)| {
        key.ends_with(char::is_alphanumeric) && value.contains(char::is_alphanumeric)
    });
    let is_entity = bare.starts_with('&') && bare.ends_with(';');
    (is_setting || is_entity || before_word('\\')).then_some(Reason::Code)
}

/// "And/or" and "read/write/execute" are words with slashes between them.
fn is_path(text: &str) -> bool {
    let Some((first, rest)) = text.split_once('/') else { return false };
    let rest = rest.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/');
    matches!(first, "" | "." | ".." | "~")
        || first.contains('.')
        || rest.contains('.')
        || rest.ends_with('/')
        || rest.contains('/') && rest.contains(['_', '-', '<', '*'])
}

/// What letters and digits that are joined into one run are, if that is junk.
pub(super) fn of_run(run: &str) -> Option<Reason> {
    let has_ending = |(_, last)| ENDINGS.split(' ').any(|ending| ending == last);
    if run.chars().nth(LONGEST).is_some() || words(run).any(is_id) {
        Some(Reason::Code)
    } else if run.rsplit_once('.').is_some_and(has_ending) {
        Some(Reason::Address)
    } else if is_measure(run) {
        Some(Reason::Measure)
    } else {
        is_fragment(run).then_some(Reason::Fragment)
    }
}

fn is_id(atom: &str) -> bool {
    let bytes = atom.as_bytes();
    let switches = |class: fn(&u8) -> bool| {
        bytes.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count()
    };
    let has_digit = bytes.iter().any(u8::is_ascii_digit);
    let is_hex =
        bytes.len() >= if has_digit { 6 } else { 8 } && bytes.iter().all(u8::is_ascii_hexdigit);
    is_hex
        || bytes.starts_with(b"0x")
        || switches(u8::is_ascii_digit) >= 4
        || bytes.split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() >= 5)
        || bytes.len() >= 16
            && (2 + usize::from(has_digit)) * switches(u8::is_ascii_uppercase) >= bytes.len()
}

/// "35ms", "2nd", "1990s", "10:30am" and "v1.2", but not "2FA" or "5-fluorouracil".
fn is_measure(run: &str) -> bool {
    let is_number = |number: &str| !number.is_empty() && !number.contains(char::is_alphabetic);
    let rest = run.trim_start_matches(char::is_numeric);
    let digits = run.len() - rest.len();
    let is_name = digits <= 2
        && rest.bytes().all(|byte| byte.is_ascii_uppercase())
        && !UNITS.split(' ').any(|unit| unit == rest);
    let leads_word =
        rest.strip_prefix('-').is_some_and(|word| word.starts_with(char::is_alphabetic));
    run.strip_prefix(['v', 'V']).is_some_and(is_number) || digits > 0 && !is_name && !leads_word
}

/// A lone letter, one letter repeated, or letters with stops such as "e.g".
fn is_fragment(run: &str) -> bool {
    let bytes = run.as_bytes();
    let is_one_letter =
        bytes.len() != 2 && bytes.iter().all(|byte| byte.eq_ignore_ascii_case(&bytes[0]));
    run.is_ascii()
        && (is_one_letter || run.contains('.') && run.split('.').all(|part| part.len() <= 2))
}
