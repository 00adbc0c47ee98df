//! Gathers all that is known of a word into its record, and changes no lexicon.

use wug_core::{MeantTokens, Sense, Teaching, Wording};

use super::records::{term_record, word_record};
use crate::lexicon::relatives;
use crate::{Entry, Guess, Learner, Lexicon, Result, limits, text};

pub(super) struct Heard {
    pub record: Vec<u8>,
    pub guesses: Vec<Guess>,
}

pub(super) fn hear(
    learner: &Learner,
    lexicon: &Lexicon,
    word: &str,
    sentences: &[&str],
) -> Result<Heard> {
    let space = learner.space();
    let relative = || relatives(space, word).find_map(|relative| lexicon.get(&relative));
    let stored = lexicon.get(word).or_else(relative);
    if let Some(entry) = stored.filter(|entry| sentences.is_empty() || entry.meaning().is_some())
        && entry.has_vector()
    {
        let guesses = stored_guesses(learner, lexicon, entry)?;
        return heard_from(learner, lexicon, entry, guesses, entry.kept_sentences());
    }
    if sentences.is_empty() {
        let record = term_record(learner, lexicon, word)?;
        let record = record.ok_or_else(|| space.unknown_word(lexicon, word))?;
        return Ok(Heard { record, guesses: Vec::new() });
    }

    let mut draft = Lexicon::new(space);
    stored.into_iter().for_each(|entry| draft.insert(entry.clone()));
    let learned = learner.learn_in(&mut draft, word, sentences)?;
    let entry = draft.get(&learned.word).ok_or_else(|| space.unknown_word(lexicon, word))?;
    // A word that keeps no text is still heard in the sentences at hand.
    let keeps_none = entry.kept_sentences().next().is_none();
    let texts = entry.kept_sentences().chain(sentences.iter().copied().filter(|_| keeps_none));
    heard_from(learner, lexicon, entry, learned.guesses, texts)
}

fn stored_guesses(learner: &Learner, lexicon: &Lexicon, entry: &Entry) -> Result<Vec<Guess>> {
    if entry.is_taught() {
        return Ok(lexicon.taught_conclusion(learner.space(), entry)?.guesses);
    }
    if !learner.made(entry) || !entry.method.adds_up() {
        return Ok(Vec::new());
    }
    let conclusion = learner.conclude_entry(entry, Teaching::NONE, lexicon)?;
    conclusion.map_or_else(|| learner.induced_guesses(entry), |conclusion| Ok(conclusion.guesses))
}

fn heard_from<'t>(
    learner: &Learner,
    lexicon: &Lexicon,
    entry: &Entry,
    guesses: Vec<Guess>,
    sentences: impl Iterator<Item = &'t str>,
) -> Result<Heard> {
    let view = learner.space().view();
    let mut wording = Wording::default();
    for sentence in sentences.take(limits::EVIDENCE_SENTENCES).filter(|_| !entry.is_taught()) {
        let sentence = text::composed(sentence);
        let tokens = &mut MeantTokens::new(view, lexicon, &entry.word, &sentence);
        wording.add_sentence(view, &sentence, tokens);
    }

    let in_core =
        |guess: &Guess| Some(wug_core::Guess::new(view.find(&guess.word)?, guess.probability));
    let rows: Vec<_> = guesses.iter().filter_map(in_core).collect();
    let sense = match entry.origin.sum().filter(|_| !entry.is_taught() && !rows.is_empty()) {
        Some(sum) => {
            Sense::Guessed { evidence: &sum.evidence, guesses: &rows, row: view.find(&entry.word) }
        }
        None => Sense::Vector(&entry.vector),
    };
    Ok(Heard { record: word_record(learner, sense, &wording)?, guesses })
}
