//! Finds a word in a sentence, in any of its regular forms.

use std::borrow::Cow;

use wug_core::internal::inflection::share_base;
use wug_core::internal::{Spelling, fold, words};
use wug_core::{Casing, SentenceHash};

use crate::passage::Passage;
use crate::{Result, Space};

/// Reads `text` as context for the word with these spellings, of which there is at least one.
///
/// Its other forms are slots too. One that the space knows, as "news" is to "new", is taken for
/// the word only if the sentence has no other slot.
pub(crate) fn context_for(
    space: &Space,
    lexicon: &dyn wug_core::Lexicon,
    spellings: &[String],
    text: &str,
) -> Result<Passage> {
    let mut passage = Passage::new(space, lexicon, &spellings[0], text)?;
    let spellings: Vec<String> = spellings.iter().map(|word| word.to_lowercase()).collect();
    for known in [false, true] {
        for token in passage.tokens.iter_mut().filter(|token| token.row().is_some() == known) {
            let written = &passage.text[token.span()];
            if spellings.iter().any(|word| is_form(written, word)) {
                *token = token.into_slot();
            }
        }
        if passage.has_slot() {
            break;
        }
    }
    Ok(passage)
}

/// The hash of a composed sentence about `word`, whichever of its forms that is or the sentence has.
pub(crate) fn sentence_hash(word: &str, text: &str) -> SentenceHash {
    const BLANK: &str = "___";
    let lowered = word.to_lowercase();
    let is_other_form =
        |written: &&str| !written.eq_ignore_ascii_case(word) && is_form(written, &lowered);
    let forms: Vec<&str> = words(text).filter(is_other_form).collect();

    let mut blanked = Cow::from(text);
    for form in forms.into_iter().rev() {
        let start = form.as_ptr().addr() - text.as_ptr().addr();
        blanked.to_mut().replace_range(start..start + form.len(), BLANK);
    }
    SentenceHash::of(word, &blanked)
}

/// `word` is in lower case.
fn is_form(written: &str, word: &str) -> bool {
    fold(written, Casing::Lower, &mut Spelling::new())
        .is_some_and(|folded| share_base(word, folded))
}
