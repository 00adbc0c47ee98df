//! From sentences to a word's evidence, and from that to its vector and guesses: at first, and
//! again under a new space or network.

use wug_core::engine::{Record as _, WordStore};
use wug_core::network::{self, forms};
use wug_core::space::carry::CarryMap;
use wug_core::text::Spelling;
use wug_core::{
    BoundedOverlay, Fact, Heard, Learner, Lexicon, Method, NoLexicon, OwnWords, Random, RunningSum,
    Sentence, SentenceHash, Space, Table, Teaching, Token, Tokens, Workspace,
};

use super::editor::{Draft, Editor, Lookup, Subject};
use super::finding::{Context, copy_name, spell};
use crate::lexicon::Record;
use crate::protocol::{Entry, Floats, Kept, KeptSentence};
use crate::{Device, Error, INFLECTIONS, Learned, Result, Settings, Storage, TEACHING, limits};

/// What reading left of a sentence beside its tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measured {
    pub hash: [u8; 3],
    pub tokens: u16,
    pub ci: Option<f32>,
}

pub(super) type Measures = heapless::Vec<Measured, { limits::SENTENCES }>;

/// Takes a sentence's number and hash, its evidence, and the word's.
type Take<'t> = &'t mut dyn FnMut(usize, SentenceHash, &[f32], &mut [f32]);

impl<F: Storage> Editor<'_, '_, F> {
    /// Adds those of `texts` that the word has not had.
    pub fn hear(&mut self, texts: &[&str]) -> Result<()> {
        let Draft { subject, kept, is_changed, .. } = &mut self.draft;
        *is_changed |= !subject.options.method.adds_up();
        let add: Take<'_> = &mut |index, hash, new, sum| {
            *is_changed |= kept.sum.add(hash, new, sum);
            if kept.sum.has(hash) {
                kept.texts.add(KeptSentence { hash, text: texts.get(index).unwrap_or(&"") });
                kept.tombstones.affirm(Fact::sentence(hash), 1);
            }
        };
        self.device.read(subject, texts, Some(&mut self.learned.measures), add)
    }

    /// Makes the evidence from the kept texts. If it `keeps_the_rest`, the sentences without text
    /// keep their share of the evidence that is there. An error if no text says anything.
    #[inline(never)]
    pub fn read_again(&mut self, keeps_the_rest: bool) -> Result<()> {
        let Draft { subject, kept, is_current, is_changed, .. } = &mut self.draft;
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
        let batch = if subject.options.method.adds_up() { 1 } else { limits::SENTENCES };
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
    pub fn read_what_can_be_read(&mut self) -> Result<()> {
        match self.read_again(false) {
            Err(Error::Flash) => Err(Error::Flash),
            _ => Ok(()),
        }
    }

    /// Takes what `text` gives out of the evidence.
    pub fn subtract(&mut self, hash: SentenceHash, text: &str) -> Result<()> {
        let Draft { subject, kept, .. } = &mut self.draft;
        let remove: Take<'_> = &mut |_, _, own, sum| kept.sum.remove(hash, Some(own), sum);
        if self.device.read(subject, &[text], None, remove) == Err(Error::Flash) {
            return Err(Error::Flash);
        }
        // If it could not be read, it is still there.
        kept.sum.remove(hash, None, self.device.evidence);
        Ok(())
    }

    /// Makes the device's vector, and fills in `self.learned`.
    pub fn conclude(&mut self) -> Result<()> {
        self.learned.guess_count = 0;
        self.learned.confidence = None;
        if !TEACHING && !self.draft.teaching.is_empty() {
            return Err(Error::Unsupported);
        }
        let guessed = self.guess();
        self.learned.sentences = self.draft.kept.sum.sentences;
        self.learned.instructions = self.device.instructions_since(self.start);

        // Once a word of its meaning is no longer known, its vector is all that is left.
        if TEACHING
            && guessed == Err(wug_core::Error::UnknownMeaning.into())
            && let Some(slot) = self.draft.slot
            && let Device { lexicon, space, vector, .. } = self.device
            && let Some(Record { entry, .. }) = lexicon.get(slot)?
        {
            match carry_map(space, &entry) {
                _ if entry.space == space.fingerprint() => entry.vector.copy_to(vector),
                Some(map) => multiply(entry.vector, &map.vectors, vector),
                None => return guessed,
            }
            self.learned.confidence = entry.confidence;
            return Ok(());
        }
        guessed
    }

    #[inline(never)]
    fn guess(&mut self) -> Result<()> {
        let Draft { subject: Subject { word, options, .. }, kept, .. } = &self.draft;
        let Device { lexicon, space, evidence, vector, scratch, tokens, .. } = self.device;
        let teaching = if TEACHING { self.draft.teaching() } else { Teaching::NONE };
        let has_guesses =
            network::IS_BUILT && options.method == Method::Wug && kept.sum.sentences > 0;
        if teaching.is_empty() && !has_guesses {
            vector.copy_from_slice(evidence);
            return Ok(());
        }
        let context = Context::new(lexicon, space);
        let options = if has_guesses { *options } else { Settings::default().options(Method::Bag) };
        let learner = Learner::with_usual_numbers(space, &context, options)?;
        let needed = learner.scratch_len(0).max(2 * vector.len());
        let (scratch, spare) =
            scratch.split_at_mut_checked(needed).ok_or(wug_core::Error::Scratch)?;

        let mut own_words = OwnWords::new(bytemuck::cast_slice_mut(spare));
        for &short in kept.sum.hashes() {
            // The request's own sentences are tokens already.
            let mut rest = &**tokens;
            let fresh = self.learned.measures.iter().find_map(|measured| {
                rest.split_off(..measured.tokens.into()).filter(|_| measured.hash == short)
            });
            let text = kept.texts.get(SentenceHash::from_short(short)).text;
            let tokens: &mut dyn Iterator<Item = Token> = match fresh {
                Some(tokens) => &mut tokens.iter().copied(),
                None if text.is_empty() => continue,
                None => &mut Tokens::new(space, &NoLexicon, word, text),
            };
            own_words.add_sentence(tokens);
        }

        let heard = Heard::new(word, evidence, kept.sum.sentences.into(), &own_words);
        let heard = heard.taught(teaching).inflecting(options.spelling);
        let guesses = self.learned.guesses.get_mut(..self.guesses).unwrap_or_default();
        let conclusion = learner.guess(&heard, scratch, vector, guesses);
        context.finish()?;
        let conclusion = conclusion?;
        self.learned.confidence = conclusion.confidence;
        self.learned.guess_count = conclusion.guesses.len();
        Ok(())
    }

    /// Opens the word in `slot`, and makes its evidence again under this space's model.
    #[inline(never)]
    fn relearn(&mut self, slot: u16) -> Result<()> {
        // It takes this space's spelling, unless another word has that.
        let Device { lexicon, space, .. } = self.device;
        let word = &mut self.draft.subject.word;
        copy_name(&mut self.learned.word, lexicon.word(slot)?.entry.word)?;
        copy_name(word, spell(space, &self.learned.word, &mut Spelling::new())?)?;
        if lexicon.find(word)?.is_some() {
            copy_name(word, &self.learned.word)?;
        }

        self.load(slot)?;
        let Device { space, default_method, .. } = self.device;
        let options = &mut self.draft.subject.options;
        let has_method = Learner::with_usual_numbers(space, &NoLexicon, *options).is_ok();
        if !has_method {
            *options = Settings::default().options(*default_method);
        }
        let keeps_the_rest = has_method && options.method.adds_up() && self.carry(slot)?;
        if let Err(cause) = self.read_again(keeps_the_rest) {
            self.load(slot)?;
            // What was taught is text, and holds in any space.
            if cause == Error::Flash || !self.carry(slot)? && self.draft.teaching.is_empty() {
                return Err(cause);
            }
        }
        Ok(())
    }

    /// Makes the evidence from what is stored, if the space has a map from the word's own.
    #[inline(never)]
    fn carry(&mut self, slot: u16) -> Result<bool> {
        let Device { lexicon, space, evidence, .. } = self.device;
        let record = lexicon.word(slot)?;
        let Some(map) = carry_map(space, &record.entry) else { return Ok(false) };
        let matrix = if record.entry.method == Method::Wug { &map.evidence } else { &map.vectors };
        multiply(record.evidence().unwrap_or(record.entry.vector), matrix, evidence);
        self.draft.is_current = true;
        Ok(true)
    }
}

impl<F: Storage> Device<'_, F> {
    /// Learns again each word that another model made, and then each label. Each is one record, so
    /// after a power cut the next start goes on where this one stopped.
    pub(super) fn relearn_stale_records(&mut self) {
        // Requests report a flash that fails. Other errors leave only that record as it was.
        if self.lexicon.open().is_err() {
            return;
        }
        for slot in self.lexicon.slots() {
            if let Err(Error::Flash | Error::Full(_)) = self.relearn_if_stale(slot) {
                return;
            }
        }
        #[cfg(feature = "labels")]
        self.lexicon.slots().for_each(|slot| _ = self.describe_again_if_stale(slot));
    }

    #[inline(never)]
    pub(super) fn relearn_if_stale(&mut self, slot: u16) -> Result<()> {
        if self.lexicon.get(slot)?.is_none_or(|record| record.is_current(&self.space)) {
            return Ok(());
        }
        let learned = &mut Learned::default();
        let editor = &mut Editor::new(self, learned, Lookup::Stored);
        editor.relearn(slot).and_then(|()| editor.put())
    }

    /// Passes `take` each of `texts` that has a known word. Their tokens are left end to end in
    /// `self.tokens`.
    #[inline(never)]
    fn read(
        &mut self,
        Subject { word, options, seed }: &Subject,
        texts: &[&str],
        mut measures: Option<&mut Measures>,
        take: Take<'_>,
    ) -> Result<()> {
        let method = options.method;
        // Their stop words are a list that only the host has.
        if matches!(method, Method::Additive | Method::Isf) {
            return Err(wug_core::Error::HostOnly(method).into());
        }
        let context = Context::new(&mut self.lexicon, &self.space);
        // So that order cannot matter, `wug` takes context from the space's words alone.
        let lexicon: &dyn Lexicon = if method == Method::Wug { &NoLexicon } else { &context };
        let learner = Learner::with_usual_numbers(&self.space, lexicon, *options)?;
        let mut sentences = heapless::Vec::<_, { limits::SENTENCES }>::new();
        let too_many = Error::TooManyWords(self.tokens.len() as u16);
        let mut free = &mut *self.tokens;
        for text in texts {
            let tokens = fill(&mut free, &mut Tokens::new(&self.space, lexicon, word, text));
            let sentence = Sentence::new(tokens.ok_or(too_many)?);
            if INFLECTIONS {
                forms::mark_slots_of(word, text, sentence.tokens);
            }
            if !sentence.has_slot() {
                return Err(Error::NoSlot(sentences.len() as u8 + 1));
            }
            sentences.push(sentence).or(Err(too_many))?;
        }

        let dimensions = self.space.dimensions();
        let mut overlay = BoundedOverlay::new(self.overlay_rows, self.overlay_values, dimensions);
        let mut random = Random::new(*seed);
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
}

/// Puts `tokens` at the front of `free`, and takes that part off.
pub(super) fn fill<'t>(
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

/// The hash of a sentence about `word`. `scratch` is overwritten.
pub(super) fn sentence_hash(word: &str, text: &str, scratch: &mut [f32]) -> SentenceHash {
    match INFLECTIONS {
        true => forms::sentence_hash(word, text, bytemuck::cast_slice_mut(scratch)),
        false => SentenceHash::of(word, text),
    }
}

fn carry_map<'s>(space: &Space<'s>, entry: &Entry<'_>) -> Option<CarryMap<'s>> {
    CarryMap::of(space, entry.space, entry.vector.len())
}

#[inline(never)]
fn multiply(vector: Floats<'_>, matrix: &Table<'_>, product: &mut [f32]) {
    product.fill(0.0);
    for (row, value) in (0..).zip(vector.iter()) {
        matrix.add(row, value, product);
    }
}
