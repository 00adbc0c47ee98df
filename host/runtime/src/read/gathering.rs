//! The second pass: offers each sentence to the wanted words that it holds.

use std::ops::Range;
use std::sync::Mutex;

use super::choosing::Wanted;
use super::lock;
use super::passes::{Sentence, Text};
use crate::learn::sentence_hash;
use crate::lexicon::{FromText, Sentences};
use crate::terms::{Kind, Vocabulary};
use crate::{Learner, Lexicon, Result};

/// More than this with no end of sentence is no sentence, but text without punctuation.
const SENTENCE_WORDS: usize = 250;
const SENTENCE_BYTES: usize = 4000;

/// That is taken in parts of this many words, since each new word in a part keeps a copy of it.
const PART_WORDS: usize = 50;

/// What the text says of one word.
pub(super) struct Heard {
    pub sentences: Sentences,
    pub from_text: FromText,
}

/// One of the spellings of a wanted word.
struct Sought<'a> {
    spelling: &'a str,
    heard: &'a Mutex<Heard>,
}

impl Learner {
    pub(super) fn gather(
        &self,
        lexicon: &Lexicon,
        text: &mut Text,
        wanted: &[Wanted],
    ) -> Result<Vec<Mutex<Heard>>> {
        let nothing_heard = |word: &Wanted| {
            let earlier = word.entries.iter().map(|&position| lexicon.entry(position));
            let sentences = self.new_origin(Vec::new(), earlier).sentences;
            Mutex::new(Heard { sentences, from_text: FromText::default() })
        };
        let heard: Vec<_> = wanted.iter().map(nothing_heard).collect();
        let mut vocabulary = Vocabulary::new(self.space(), self.inflects());
        let mut sought = Vec::new();
        for (word, heard) in wanted.iter().zip(&heard) {
            for spelling in &word.spellings {
                vocabulary.add(spelling, Kind::Term(sought.len() as u32), word.is_named);
                sought.push(Sought { spelling, heard });
            }
        }
        text.fold("reading", &vocabulary, |(), sentence| offer_in_parts(&sought, &sentence))?;
        Ok(heard)
    }
}

fn offer_in_parts(sought: &[Sought<'_>], sentence: &Sentence<'_>) {
    let Sentence { text, scan, .. } = *sentence;
    if scan.words.len() <= SENTENCE_WORDS && text.len() <= SENTENCE_BYTES {
        return offer(sought, sentence, text, 0..scan.words.len());
    }
    let mut start = 0;
    while let Some(first) = scan.words.get(start) {
        let rest = scan.words[start + 1..].iter().take(PART_WORDS - 1);
        let more = rest.take_while(|word| word.span.end - first.span.start <= SENTENCE_BYTES);
        let part = start..start + 1 + more.count();
        start = part.end;
        offer(sought, sentence, &text[scan.span(&part)], part);
    }
}

/// `text` is those `words` of the sentence. A term takes it if it has a known word besides the term's.
fn offer(sought: &[Sought<'_>], sentence: &Sentence<'_>, text: &str, words: Range<usize>) {
    let Sentence { scan, document, .. } = *sentence;
    let is_known = |kind: Kind| usize::from(matches!(kind, Kind::Known(_)));
    let known = |words: &Range<usize>| -> usize {
        scan.words[words.clone()].iter().map(|word| is_known(word.kind)).sum()
    };
    let first = scan.phrases.partition_point(|phrase| phrase.words.start < words.start);
    let phrases = scan.phrases[first..].iter().take_while(|phrase| phrase.words.end <= words.end);
    let context =
        known(&words) + phrases.clone().map(|phrase| is_known(phrase.kind)).sum::<usize>();

    let alone = scan.words[words.clone()].iter().map(|word| (word.kind, 0));
    for (kind, own_known) in alone.chain(phrases.map(|phrase| (phrase.kind, known(&phrase.words))))
    {
        if let Kind::Term(number) = kind
            && context > own_known
        {
            let Sought { spelling, heard } = sought[number as usize];
            let hash = sentence_hash(spelling, text);
            let Heard { sentences, from_text } = &mut *lock(heard);
            sentences.hear(hash, text, None);
            if sentences.held().last().is_some_and(|last| hash <= last.hash) {
                from_text.note_document(hash, document);
            }
        }
    }
}
