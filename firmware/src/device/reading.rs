//! From sentences to tokens, and from those to a word's evidence.

use wug_core::network::forms::mark_slots_of;
use wug_core::{
    BoundedOverlay, Fact, Learner, Lexicon, Method, NoLexicon, Options, Random, RunningSum,
    Sentence, SentenceHash, Space, Token, Tokens, Workspace,
};

use super::Device;
use super::context::Context;
use super::draft::Draft;
use super::editor::{Editor, sentence_hash};
use crate::protocol::{Kept, KeptSentence};
use crate::{Error, INFLECTIONS, Storage, limits};

/// What reading left of a sentence beside its tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measured {
    pub hash: [u8; 3],
    pub tokens: u16,
    pub ci: Option<f32>,
}

pub(super) type Measures = heapless::Vec<Measured, { limits::SENTENCES }>;

/// A word, and how its sentences are read.
struct Subject<'s> {
    word: &'s str,
    options: &'s Options,
    seed: u64,
}

/// Takes a sentence's number and hash, its evidence, and the word's.
type Take<'t> = &'t mut dyn FnMut(usize, SentenceHash, &[f32], &mut [f32]);

impl<F: Storage> Editor<'_, '_, F> {
    /// Adds those of `texts` that the word has not had.
    pub fn hear(&mut self, texts: &[&str]) -> Result<(), Error> {
        let Draft { word, options, seed, kept, is_changed, .. } = &mut self.draft;
        *is_changed |= !options.method.adds_up();
        let subject = &Subject { word, options, seed: *seed };
        self.device.read(
            subject,
            texts,
            Some(&mut self.learned.measures),
            &mut |index, hash, new, sum| {
                *is_changed |= kept.sum.add(hash, new, sum);
                if kept.sum.has(hash) {
                    kept.texts.add(KeptSentence { hash, text: texts.get(index).unwrap_or(&"") });
                    kept.tombstones.affirm(Fact::sentence(hash), 1);
                }
            },
        )
    }

    /// Makes the evidence from the kept texts. If it `keeps_the_rest`, the sentences without text
    /// keep their share of the evidence that is there. An error if no text says anything.
    #[inline(never)]
    pub fn read_again(&mut self, keeps_the_rest: bool) -> Result<(), Error> {
        let Draft { word, options, seed, kept, is_current, is_changed, .. } = &mut self.draft;
        let Kept { sum, texts: kept_texts, .. } = kept;
        let mut hashes = heapless::Vec::<_, { limits::SENTENCES }>::new();
        let mut texts = heapless::Vec::<_, { limits::SENTENCES }>::new();
        for &short in sum.hashes() {
            let KeptSentence { text, .. } = kept_texts.get(SentenceHash::from_short(short));
            // No more texts are kept than these hold.
            let _ = (!text.is_empty()).then(|| (hashes.push(short), texts.push(text)));
        }
        let hash = |index: usize| hashes.get(index).copied().map(SentenceHash::from_short);
        if !keeps_the_rest {
            *sum = RunningSum::default();
            self.device.evidence.fill(0.0);
        }
        (0..).map_while(hash).for_each(|hash| sum.remove(hash, None, self.device.evidence));
        *is_current = true;
        *is_changed = true;

        // Together they may be more words than a request holds.
        let batch = if options.method.adds_up() { 1 } else { limits::SENTENCES };
        let subject = &Subject { word, options, seed: *seed };
        let mut outcome = Err(Error::SentencesNotKept);
        for (first, texts) in texts.chunks(batch).enumerate() {
            let add: Take<'_> = &mut |index, own, new, total| {
                sum.add(hash(first + index).unwrap_or(own), new, total);
            };
            outcome = match self.device.read(subject, texts, None, add) {
                Err(Error::Flash) => return Err(Error::Flash),
                read => outcome.or(read),
            };
        }
        // A text that says nothing in this space may say something in the next.
        (0..).map_while(hash).for_each(|hash| sum.note(hash));
        outcome
    }

    /// [`Editor::read_again`] from the texts alone, even if they say nothing.
    pub fn read_what_can_be_read(&mut self) -> Result<(), Error> {
        match self.read_again(false) {
            Err(Error::Flash) => Err(Error::Flash),
            _ => Ok(()),
        }
    }

    /// Takes what `text` gives out of the evidence.
    pub fn subtract(&mut self, hash: SentenceHash, text: &str) -> Result<(), Error> {
        let Draft { word, options, seed, kept, .. } = &mut self.draft;
        let subject = &Subject { word, options, seed: *seed };
        let remove: Take<'_> = &mut |_, _, own, sum| kept.sum.remove(hash, Some(own), sum);
        if self.device.read(subject, &[text], None, remove) == Err(Error::Flash) {
            return Err(Error::Flash);
        }
        // If it could not be read, it is still there.
        kept.sum.remove(hash, None, self.device.evidence);
        Ok(())
    }
}

impl<F: Storage> Device<'_, F> {
    /// Passes `take` each of `texts` that has a known word. Their tokens are left end to end in
    /// `self.tokens`.
    #[inline(never)]
    fn read(
        &mut self,
        &Subject { word, options, seed }: &Subject<'_>,
        texts: &[&str],
        mut measures: Option<&mut Measures>,
        take: Take<'_>,
    ) -> Result<(), Error> {
        let method = options.method;
        // Their stop words are a list that only the host has.
        if matches!(method, Method::Additive | Method::Isf) {
            return Err(wug_core::Error::HostOnly(method).into());
        }
        let context = Context::new(&mut self.lexicon, &self.space);
        // So that order cannot matter, `wug` takes context from the space's words alone.
        let lexicon: &dyn Lexicon = if method == Method::Wug { &NoLexicon } else { &context };
        let learner = Learner::with_usual_numbers(&self.space, lexicon, *options)?;
        let mut sentences = heapless::Vec::new();
        tokenise(&self.space, lexicon, word, texts, self.tokens, &mut sentences)?;

        let dimensions = self.space.dimensions();
        let mut overlay = BoundedOverlay::new(self.overlay_rows, self.overlay_values, dimensions);
        let mut random = Random::new(seed);
        let workspace = &mut Workspace::new(&mut overlay, &mut random, self.scratch);
        // A method that does not add up learns from all the sentences at once.
        if !method.adds_up() {
            learner.learn(&mut sentences, workspace, self.evidence)?;
        }

        let mut outcome = Err(wug_core::Error::NoContext.into());
        for (index, (text, sentence)) in texts.iter().zip(&mut sentences).enumerate() {
            let hash = sentence_hash(word, text, workspace.scratch);
            let tokens = sentence.tokens.len() as u16;
            if let Some(measures) = &mut measures {
                // Both have the same capacity.
                let _ = measures.push(Measured { hash: hash.short(), tokens, ci: sentence.ci });
            }
            if !sentence.tokens.iter().any(Token::is_known) {
                continue;
            }
            outcome = Ok(());
            if method.adds_up() {
                learner.learn(core::slice::from_mut(sentence), workspace, self.vector)?;
                take(index, hash, self.vector, self.evidence);
            } else {
                take(index, hash, &[], &mut []);
            }
        }
        context.finish().and(outcome)
    }

    /// The words of `text`, as [`MeantTokens`](wug_core::MeantTokens) reads them with this lexicon.
    #[cfg(feature = "teaching")]
    #[inline(never)]
    pub fn tokens(&mut self, text: &str) -> Result<&[Token], Error> {
        self.lexicon.open()?;
        let context = Context::new(&mut self.lexicon, &self.space);
        let tokens = &mut wug_core::MeantTokens::new(&self.space, &context, "", text);
        let too_many = Error::TooManyWords(self.tokens.len() as u16);
        let tokens = fill(&mut &mut *self.tokens, tokens).ok_or(too_many)?;
        context.finish().map(|()| &*tokens)
    }
}

/// Puts `tokens` at the front of `free`, and takes that part off.
fn fill<'t>(
    free: &mut &'t mut [Token],
    tokens: &mut dyn Iterator<Item = Token>,
) -> Option<&'t mut [Token]> {
    let mut length = 0;
    for token in tokens {
        *free.get_mut(length)? = token;
        length += 1;
    }
    free.split_off_mut(..length)
}

fn tokenise<'t>(
    space: &Space<'_>,
    lexicon: &dyn Lexicon,
    word: &str,
    texts: &[&str],
    mut free: &'t mut [Token],
    sentences: &mut heapless::Vec<Sentence<'t>, { limits::SENTENCES }>,
) -> Result<(), Error> {
    let too_many = Error::TooManyWords(free.len() as u16);
    for text in texts {
        let tokens = fill(&mut free, &mut Tokens::new(space, lexicon, word, text));
        let sentence = Sentence::new(tokens.ok_or(too_many)?);
        if INFLECTIONS {
            mark_slots_of(word, text, sentence.tokens);
        }
        if !sentence.has_slot() {
            return Err(Error::NoSlot(sentences.len() as u8 + 1));
        }
        sentences.push(sentence).map_err(|_| too_many)?;
    }
    Ok(())
}
