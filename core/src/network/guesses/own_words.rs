use crate::Token;

/// The known words of a word's sentences. Evidence is made of them, so they fit it well without
/// being what the word means, and are held back among the guesses.
#[derive(Debug, Default)]
pub struct OwnWords<'a> {
    rows: &'a mut [u32],
    len: usize,
    sentences: u32,
}

impl<'a> OwnWords<'a> {
    /// No words yet. `room` needs a place for each known word of each sentence: those beyond it
    /// are not held back.
    pub fn new(room: &'a mut [u32]) -> Self {
        Self { rows: room, len: 0, sentences: 0 }
    }

    /// Adds the words of one sentence. They are kept sorted, since a vector is pushed away from
    /// each in turn, and a host stores them in no other order.
    pub fn add_sentence(&mut self, tokens: impl IntoIterator<Item = Token>) {
        let start = self.len;
        self.sentences = self.sentences.saturating_add(1);
        for row in tokens.into_iter().filter_map(|token| token.row()) {
            let seen = self.rows().get(start..).unwrap_or_default().contains(&row);
            if let Some([earlier @ .., last]) =
                self.rows.get_mut(start..self.len + 1).filter(|_| !seen)
            {
                *last = row;
                for held in earlier {
                    if held > last {
                        core::mem::swap(held, last);
                    }
                }
                self.len += 1;
            }
        }
    }

    /// Each row, once for each sentence that holds it.
    pub(super) fn rows(&self) -> &[u32] {
        self.rows.get(..self.len).unwrap_or_default()
    }

    pub(super) fn sentences(&self) -> u32 {
        self.sentences
    }
}
