//! The regular endings of English nouns and verbs: -s, -ed and -ing.
//!
//! The rules would rather miss a form than join two words. So -er, -est and -ly are left out
//! ("corner", "forest", "early"), as is any word that is not plain ASCII letters.

use super::spelling::Spelling;

/// Shorter words end too many others: "bus" is not from "bu".
const SHORTEST_BASE: usize = 3;

/// The endings that an inflection may have, each with what its base has in their place.
const BASE_ENDINGS: [(&str, &str); 8] = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
];

/// A spelling in its parts, such as "hop", "p" and "ing".
type Parts<'a> = [&'a str; 3];

/// Whether `word` is `base` with a regular ending.
pub fn is_inflection(word: &str, base: &str) -> bool {
    forms(base).any(|parts| {
        parts.iter().try_fold(word, |rest, part| rest.strip_prefix(part)).is_some_and(str::is_empty)
    })
}

/// Whether two spellings may be forms of one word, such as "zorp", "zorps" and "zorped".
pub fn share_base(first: &str, second: &str) -> bool {
    // No ending reaches back to the first two letters.
    first.as_bytes().get(..2) == second.as_bytes().get(..2)
        && (first == second
            || is_inflection(first, second)
            || is_inflection(second, first)
            || bases(first).any(|base| is_inflection(second, &base)))
}

/// The regular inflections of `base`.
pub fn inflections(base: &str) -> impl Iterator<Item = Spelling> {
    forms(base).filter_map(joined)
}

/// The spellings that `word` would be an inflection of, if they were words.
pub fn bases(word: &str) -> impl Iterator<Item = Spelling> {
    let restored = BASE_ENDINGS
        .into_iter()
        .filter_map(|(ending, restored)| Some([word.strip_suffix(ending)?, restored, ""]));
    let undoubled = ["ed", "ing"].into_iter().filter_map(|ending| {
        let stem = word.strip_suffix(ending)?;
        Some([stem.get(..stem.len().checked_sub(1)?)?, "", ""])
    });
    let single = undoubled.filter(|[stem, ..]| !stem.ends_with('e'));
    restored.chain(single).filter_map(joined).filter(move |base| is_inflection(word, base))
}

fn joined(parts: Parts<'_>) -> Option<Spelling> {
    let mut spelling = Spelling::new();
    parts.iter().try_for_each(|part| spelling.push_str(part)).ok()?;
    Some(spelling)
}

fn forms(base: &str) -> impl Iterator<Item = Parts<'_>> {
    let inflects = base.len() >= SHORTEST_BASE
        && base.bytes().all(|letter| letter.is_ascii_alphabetic())
        && syllables(base) > 0;
    let forms = inflects.then(|| [plurals(base), verb_forms(base, "ed"), verb_forms(base, "ing")]);
    forms.into_iter().flatten().flatten().flatten()
}

fn plurals(base: &str) -> [Option<Parts<'_>>; 2] {
    let with = |ending| Some([base, "", ending]);
    match base.as_bytes() {
        [.., b's' | b'x' | b'z'] | [.., b'c' | b's', b'h'] => [with("es"), None],
        [.., before, b'y'] if !is_vowel(*before) => [Some([shortened(base), "i", "es"]), None],
        [.., b'o'] => [with("s"), with("es")],
        // "Virus", "basis" and "arthritis" are no plurals.
        [.., b'u'] | [.., b's' | b't', b'i'] => [None, None],
        _ => [with("s"), None],
    }
}

fn verb_forms<'a>(base: &'a str, ending: &'static str) -> [Option<Parts<'a>>; 2] {
    let stem = shortened(base);
    let plain = Some([base, "", ending]);
    match (base.as_bytes(), ending) {
        ([.., b'e' | b'o' | b'y', b'e'], "ing") => [plain, None],
        // Without a vowel in the stem, "thing" would be from "the".
        ([.., b'e'], _) => [Some([stem, "", ending]).filter(|_| syllables(stem) > 0), None],
        ([.., before, b'y'], "ed") if !is_vowel(*before) => [Some([stem, "i", ending]), None],
        ([.., first, vowel, last], _) if ends_short(*first, *vowel, *last) => {
            // "Hoped" is not from "hop", but "visited" is from "visit".
            let doubled = [base, base.get(stem.len()..).unwrap_or_default(), ending];
            [Some(doubled), plain.filter(|_| syllables(base) > 1)]
        }
        _ => [plain, None],
    }
}

/// Whether a word that ends in these letters may double the last.
fn ends_short(first: u8, vowel: u8, last: u8) -> bool {
    !is_vowel(first) && is_vowel(vowel) && !is_vowel(last) && !matches!(last, b'w' | b'x' | b'y')
}

fn shortened(base: &str) -> &str {
    base.get(..base.len().saturating_sub(1)).unwrap_or_default()
}

fn is_vowel(letter: u8) -> bool {
    matches!(letter.to_ascii_lowercase(), b'a' | b'e' | b'i' | b'o' | b'u')
}

/// The runs of vowels, with y as one.
fn syllables(word: &str) -> usize {
    let runs = word.as_bytes().split(|&letter| !is_vowel(letter) && letter != b'y');
    runs.filter(|run| !run.is_empty()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regular_forms_are_found_from_either_end() {
        for (base, forms) in [
            ("zorp", "zorps zorped zorping"),
            ("hop", "hops hopped hopping"),
            ("hope", "hopes hoped hoping"),
            ("box", "boxes boxed boxing"),
            ("fry", "fries fried frying"),
            ("play", "plays played playing"),
            ("agree", "agrees agreed agreeing"),
            ("visit", "visits visited"),
            ("potato", "potatoes"),
            ("Emoji", "Emojis"),
        ] {
            for form in forms.split(' ') {
                assert!(inflections(base).any(|found| found == form), "{base} to {form}");
                assert!(bases(form).any(|found| found == base), "{form} to {base}");
                assert!(forms.split(' ').all(|other| share_base(form, other)), "{form}");
            }
        }
    }

    #[test]
    fn other_words_stay_apart() {
        for (word, base) in [
            ("bus", "bu"),
            ("corner", "corn"),
            ("forest", "for"),
            ("early", "ear"),
            ("thing", "the"),
            ("shed", "she"),
            ("hoped", "hop"),
            ("hopes", "hop"),
            ("virus", "viru"),
            ("basis", "basi"),
            ("princess", "princes"),
            ("cafés", "café"),
            ("mp3s", "mp3"),
            ("s", ""),
        ] {
            assert!(!is_inflection(word, base), "{word}");
            assert!(bases(word).all(|found| found != base), "{word}");
        }
        assert!(!share_base("zorp", "zorpe") && !share_base("hopping", "hoping"));
    }
}
