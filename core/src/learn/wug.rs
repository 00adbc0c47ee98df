//! The `wug` method's two halves: sentences add evidence, and evidence becomes a vector.

use super::Workspace;
use crate::kernel::scale;
use crate::network::forms::KnownBase;
use crate::network::guesses::{GUESSES, Guesser, Restraints};
use crate::network::{self, Encoder, Readout};
use crate::{Error, Guess, Learner, Method, Neighbour, OwnWords, RuledOut, Sentence, Teaching};

/// Behind a constant that is false, the method's code is left out of the program.
const TEACHING: bool = cfg!(feature = "teaching");
const INFLECTIONS: bool = cfg!(feature = "inflections");

/// All that has been heard of a word.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Heard<'h> {
    /// The word, cased as the space's words are.
    pub word: &'h str,
    /// What [`Learner::learn`] gave: for [`Method::Wug`], the sum of any number of calls' results.
    pub evidence: &'h [f32],
    /// The sentences that it came from.
    pub sentences: u64,
    /// The words of those sentences, or of some of them.
    pub own_words: &'h OwnWords<'h>,
    /// What a person said that it means, or does not.
    pub teaching: Teaching<'h>,
    /// Whether an inflection of a known word is taken for that word, whatever its sentences say.
    pub inflects: bool,
}

impl<'h> Heard<'h> {
    /// Gathers the parts.
    pub fn new(
        word: &'h str,
        evidence: &'h [f32],
        sentences: u64,
        own_words: &'h OwnWords<'h>,
    ) -> Self {
        Self { word, evidence, sentences, own_words, teaching: Teaching::NONE, inflects: false }
    }

    /// Adds what a person taught. A meaning decides the conclusion, whatever the evidence.
    #[must_use]
    pub fn taught(self, teaching: Teaching<'h>) -> Self {
        Self { teaching, ..self }
    }

    /// Sets [`Heard::inflects`].
    #[must_use]
    pub fn inflecting(self, inflects: bool) -> Self {
        Self { inflects, ..self }
    }
}

/// What a word may mean. Only [`Method::Wug`] has guesses and a confidence.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Conclusion<'g> {
    /// The likeliest known words, best first: at most twenty.
    pub guesses: &'g [Guess],
    /// The chance that the first guess is the word meant, or a synonym. Under the pooling
    /// network, it is the chance that the true vector is among the hundred nearest.
    pub confidence: Option<f32>,
}

/// The rows that a conclusion may draw on.
pub struct Among<'r> {
    /// Those that are compared for their spelling, if not all.
    pub lookalikes: Option<&'r mut dyn Iterator<Item = u32>>,
    /// Those that may be guesses.
    pub guesses: &'r dyn Fn(u32) -> bool,
}

impl<'a> Learner<'a> {
    fn encoder(&self) -> Result<Encoder<'a>, Error> {
        Encoder::of(self.space, self.options.arithmetic)
    }

    fn guesser(&self) -> Result<Guesser<'a>, Error> {
        Guesser::of(self.space, self.options.arithmetic)
    }

    #[inline(never)]
    pub(super) fn check_network(&self) -> Result<(), Error> {
        self.encoder()?;
        self.guesser().map(drop)
    }

    #[inline(never)]
    pub(super) fn network_scratch_len(&self) -> usize {
        let encoding = self.encoder().map_or(0, |encoder| encoder.scratch_len());
        let guessing = self.guesser().map_or(0, |guesser| guesser.scratch_len());
        encoding.max(guessing).max(Readout::scratch_len(self.space.dimensions()))
    }

    #[inline(never)]
    pub(super) fn encode(
        &self,
        sentences: &mut [Sentence<'_>],
        Workspace { scratch, .. }: &mut Workspace<'_>,
        evidence: &mut [f32],
    ) -> Result<(), Error> {
        // Borrowed where it lies, since a copy would take a third of a kilobyte of a chip's stack.
        let opened = self.encoder();
        let encoder = opened.as_ref().map_err(|&error| error)?;
        sentences.iter_mut().try_for_each(|one| encoder.add_sentence(one.tokens, scratch, evidence))
    }

    /// Turns what has been heard of a word into its `vector`, as many `guesses` as there is room
    /// for, and a confidence. Spelling is added if the options ask.
    ///
    /// The vectors of methods other than [`Method::Wug`] are only copied.
    pub fn guess<'g>(
        &self,
        heard: &Heard<'_>,
        scratch: &mut [f32],
        vector: &mut [f32],
        guesses: &'g mut [Guess],
    ) -> Result<Conclusion<'g>, Error> {
        let among = Among { lookalikes: None, guesses: &|_| true };
        self.guess_among(heard, among, scratch, vector, guesses)
    }

    /// [`Learner::guess`], drawing on some rows alone.
    pub fn guess_among<'g>(
        &self,
        heard: &Heard<'_>,
        among: Among<'_>,
        scratch: &mut [f32],
        vector: &mut [f32],
        guesses: &'g mut [Guess],
    ) -> Result<Conclusion<'g>, Error> {
        let Self { space, lexicon, .. } = *self;
        let teaching = heard.teaching;
        let is_taught = TEACHING && !teaching.is_empty();
        if !TEACHING && !teaching.is_empty() {
            return Err(Error::BadOption("wug-core was built without teaching"));
        } else if is_taught && (teaching.meaning().is_some() || heard.sentences == 0) {
            match space.find(heard.word) {
                Some(row) => space.meaning().read(row, vector),
                None => vector.fill(0.0),
            }
            teaching.apply(space, lexicon, scratch, vector)?;
            let guess = guesses.first_mut().zip(teaching.guess(space));
            let count = guess.map(|(place, guess)| *place = guess).into_iter().len();
            let confidence = teaching.meaning().map(|_| 1.0);
            return Ok(Conclusion { guesses: &guesses[..count], confidence });
        }

        // What is ruled out turns the vector towards the first guess, even if none was asked for.
        let wanted = guesses.len();
        let spare = &mut [Guess::default()];
        let room = if is_taught && wanted == 0 { spare } else { &mut *guesses };
        let ruled_out = is_taught.then(|| RuledOut::new(space, teaching));
        let is_wrong = |row| ruled_out.as_ref().is_some_and(|wrong| wrong.contains(row));
        let is_left = |row| (among.guesses)(row) && !is_wrong(row);
        let allow = if TEACHING && is_taught { &is_left } else { among.guesses };
        let among = Among { lookalikes: among.lookalikes.map(|rows| rows as _), guesses: allow };
        let Conclusion { guesses: found, confidence } =
            self.guess_from_evidence(heard, among, scratch, vector, room)?;
        let count = found.len().min(wanted);
        if is_taught {
            let first = found.first().map(|guess| guess.row);
            teaching.apply_towards(space, lexicon, first, scratch, vector)?;
        } else if INFLECTIONS
            && heard.inflects
            && let Some(base) = KnownBase::of(space, heard.word, allow)
        {
            space.meaning().read(base.row, vector);
            return Ok(Conclusion {
                guesses: base.lead(guesses, count),
                confidence: Some(base.chance),
            });
        }
        Ok(Conclusion { guesses: guesses.get(..count).unwrap_or_default(), confidence })
    }

    fn guess_from_evidence<'g>(
        &self,
        heard: &Heard<'_>,
        among: Among<'_>,
        scratch: &mut [f32],
        vector: &mut [f32],
        guesses: &'g mut [Guess],
    ) -> Result<Conclusion<'g>, Error> {
        let Heard { word, evidence, sentences, own_words, .. } = *heard;
        if evidence.len() != self.space.dimensions() || vector.len() != evidence.len() {
            return Err(Error::Dimensions);
        }
        vector.copy_from_slice(evidence);
        if !network::IS_BUILT || self.options.method != Method::Wug {
            return Ok(Conclusion::default());
        }

        let (readout, prior, mean_share) = Readout::of(self.space)?;
        let spelling = self.options.spelling;
        readout.combine(prior, sentences, vector);
        if spelling {
            readout.add_spelling(self.space, word, among.lookalikes, scratch, vector)?;
        }

        let guesser = self.guesser()?;
        // A build with one network has the code for one kind of vector.
        let from_guesses = !network::POOLING || (network::RECURRENT && guesser.is_fitted());
        let mut room = [Neighbour::default(); GUESSES];
        let restraints = Restraints {
            own_words,
            effective: readout.effective_sentences(sentences),
            own_row: self.space.find(word),
            allow: among.guesses,
        };
        let mut likeliest: &[Neighbour] = &[];
        let confidence = if from_guesses {
            let judged = guesser.judge(vector, &restraints, scratch, &mut room)?;
            likeliest = judged.guesses;
            guesser.make_vector(likeliest, &restraints, scratch, vector);
            scale(vector, readout.length);
            guesser.confidence(&judged.features, spelling)
        } else {
            if !guesses.is_empty() {
                likeliest = guesser.likeliest(vector, &restraints, scratch, &mut room)?;
            }
            let features = Readout::confidence_features(self.space, evidence, sentences, vector);
            readout.finish(self.space, mean_share, sentences, vector);
            readout.confidence(&features, spelling)
        };

        let count = guesses.len().min(likeliest.len());
        for (guess, found) in guesses.iter_mut().zip(likeliest) {
            *guess = Guess { row: found.row, probability: found.similarity };
        }
        Ok(Conclusion { guesses: &guesses[..count], confidence: Some(confidence) })
    }
}
