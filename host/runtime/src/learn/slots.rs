//! Finds a word in a sentence, in any of its regular forms.

use wug_core::SentenceHash;
use wug_core::network::forms;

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
    let is_form = |written: &str| spellings.iter().any(|word| forms::is_form(written, word));
    forms::mark_slots(&mut passage.tokens, &passage.text, &is_form);
    Ok(passage)
}

/// The hash of a composed sentence about `word`, whichever of its forms that is or the sentence has.
pub(crate) fn sentence_hash(word: &str, text: &str) -> SentenceHash {
    forms::sentence_hash(word, text, &mut vec![0; text.len()])
}
