//! Random histories, with merges of older copies, give the same words in every store as in a plain model.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use wug::device::{Device, Line, Settings};
use wug::{Arithmetic, Learner, Lexicon, Method, Options, Space};
use wug_core::{Correction, Random, RunningSum, SentenceHash, cosine};
use wug_firmware::{Memory, Service};
use wug_tests::{Flash, TOPICS};

const WORDS: [&str; 3] = ["zorp", "blick", "dax"];
const MEANINGS: [&str; 3] = ["cat", "harp", "soup"];
const SENTENCES: [&str; 5] =
    ["the ___ and dog", "a fox of ___", "___ and rice", "the drum ___", "a ___ of wolf"];

static LEARNER: LazyLock<Learner> = LazyLock::new(|| {
    let space = Space::open(concat!(env!("CARGO_MANIFEST_DIR"), "/files/space-v1.wug")).unwrap();
    let mut options = Options::new(Method::Wug);
    options.arithmetic = Arithmetic::Integer;
    Learner::new(&space, options).unwrap()
});

#[derive(Clone, Copy, Debug)]
enum Step {
    Hear(&'static str),
    Say(Correction, &'static str),
    UndoAll,
    ForgetSentence(&'static str),
    Forget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Heard(&'static str),
    Means(&'static str),
    Not(&'static str),
}

/// How often each fact of a word has changed. It holds while that is odd.
#[derive(Clone, Debug, Default)]
struct Plain(BTreeMap<Fact, u32>);

impl Plain {
    fn held(&self) -> impl Iterator<Item = Fact> {
        self.0.iter().filter(|(_, count)| *count % 2 == 1).map(|(&fact, _)| fact)
    }

    fn meaning(&self) -> Option<&'static str> {
        let meanings = MEANINGS.into_iter().rev().filter(|&one| self.holds(Fact::Means(one)));
        meanings.max_by_key(|&one| self.0[&Fact::Means(one)])
    }

    fn holds(&self, fact: Fact) -> bool {
        self.held().any(|held| held == fact)
    }

    fn add(&mut self, fact: Fact, least: u32) {
        let count = self.0.entry(fact).or_default();
        *count = least.max(*count) | 1;
    }

    fn take_back(&mut self, goes: impl Fn(Fact) -> bool) {
        self.0
            .iter_mut()
            .filter(|(fact, _)| goes(**fact))
            .for_each(|(_, count)| *count += *count % 2);
    }

    fn take(&mut self, step: Step) {
        let is_meaning = |fact| matches!(fact, Fact::Means(_));
        match step {
            Step::Hear(text) => self.add(Fact::Heard(text), 1),
            Step::Say(Correction::Means, meaning) => {
                let rank = self.meaning().map_or(1, |old| self.0[&Fact::Means(old)] + 2);
                let before: Vec<_> = self.held().collect();
                self.take_back(|fact| match fact {
                    Fact::Means(other) => other != meaning,
                    other => other == Fact::Not(meaning),
                });
                if !self.holds(Fact::Means(meaning)) || !self.held().eq(before) {
                    self.add(Fact::Means(meaning), rank);
                }
            }
            Step::Say(said, meaning) => {
                if self.meaning() == Some(meaning) {
                    self.take_back(is_meaning);
                }
                match said {
                    Correction::Not => self.add(Fact::Not(meaning), 1),
                    _ => self.take_back(|fact| fact == Fact::Not(meaning)),
                }
            }
            Step::UndoAll => self.take_back(|fact| !matches!(fact, Fact::Heard(_))),
            Step::ForgetSentence(text) => self.take_back(|fact| fact == Fact::Heard(text)),
            Step::Forget => self.take_back(|_| true),
        }
    }

    fn merge(&mut self, other: &Self) {
        for (&fact, &count) in &other.0 {
            let own = self.0.entry(fact).or_default();
            *own = count.max(*own);
        }
    }

    /// A lexicon that has been told only what holds.
    fn afresh(&self, word: &str) -> Lexicon {
        let mut lexicon = Lexicon::new(LEARNER.space());
        for fact in self.held() {
            match fact {
                Fact::Heard(text) => lexicon.take(word, Step::Hear(text)),
                Fact::Not(wrong) => lexicon.take(word, Step::Say(Correction::Not, wrong)),
                Fact::Means(_) => {}
            }
        }
        self.meaning().inspect(|meaning| lexicon.take(word, Step::Say(Correction::Means, meaning)));
        lexicon
    }
}

trait Store {
    /// Whether it is told of what was taken back from a word that neither it nor the copy has.
    const HEARS_OF_ABSENT_WORDS: bool;
    fn take(&mut self, word: &str, step: Step);
    fn merge_in(&mut self, copy: &Lexicon);
    fn merge_into(&mut self, copy: &mut Lexicon);
}

impl Store for Lexicon {
    const HEARS_OF_ABSENT_WORDS: bool = true;

    fn take(&mut self, word: &str, step: Step) {
        let space = LEARNER.space();
        match step {
            Step::Hear(text) => LEARNER.learn_into(self, word, &[text]).map(drop),
            Step::Say(Correction::Means, meaning) => self.teach(space, word, meaning).map(drop),
            Step::Say(Correction::Not, meaning) => self.rule_out(space, word, meaning).map(drop),
            Step::Say(_, meaning) => self.unteach(space, word, Some(meaning)).map(drop),
            Step::UndoAll => self.unteach(space, word, None).map(drop),
            Step::ForgetSentence(text) => self.forget_sentence(space, word, text).map(drop),
            Step::Forget => Ok(_ = self.forget(word)),
        }
        .unwrap();
        *self = Self::from_bytes(&self.to_bytes().unwrap()).unwrap();
    }

    fn merge_in(&mut self, copy: &Lexicon) {
        assert_eq!(self.merge(LEARNER.space(), copy).unwrap(), [""; 0]);
    }

    fn merge_into(&mut self, copy: &mut Lexicon) {
        copy.merge_in(self);
    }
}

/// The firmware's service, over flash in memory.
struct Wire {
    service: Service<'static, Flash, 16>,
    answer: Vec<u8>,
}

impl Line for Wire {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.service.receive(bytes, &mut |bytes| self.answer.extend(bytes));
        Ok(())
    }

    fn receive(&mut self, _: Duration) -> io::Result<Vec<u8>> {
        Ok(std::mem::take(&mut self.answer))
    }
}

fn chip() -> Device {
    const BYTES: usize = 20 * 1024;
    let memory = Box::leak(Box::new(Memory::<2048, 64, 2048, 0, 16>::new()));
    let space = LEARNER.space().view().bytes();
    let service = Service::new(space, Flash(vec![0; BYTES]), 0..BYTES as u32, memory).unwrap();
    Device::greet(Box::new(Wire { service, answer: Vec::new() }), "chip".as_ref(), 1).unwrap()
}

impl Store for Device {
    const HEARS_OF_ABSENT_WORDS: bool = false;

    fn take(&mut self, word: &str, step: Step) {
        // It refuses to take back what is not there, which the comparison that follows makes sure of.
        let _ = match step {
            Step::Hear(text) => self.learn(word, &[text], Settings::default()).map(drop),
            Step::Say(said, meaning) => self.teach(word, said, meaning).map(drop),
            Step::UndoAll => self.teach(word, Correction::Undo, "").map(drop),
            Step::ForgetSentence(text) => self.forget_sentence(word, text),
            Step::Forget => self.forget(word),
        };
    }

    fn merge_in(&mut self, copy: &Lexicon) {
        self.push(copy).unwrap();
    }

    fn merge_into(&mut self, copy: &mut Lexicon) {
        assert_eq!(copy.merge_from_device(&self.pull().unwrap()).unwrap(), [""; 0]);
    }
}

fn assert_as_planned(lexicon: &Lexicon, plain: &[Plain; 3], history: &[String]) {
    let lexicon = lexicon.in_space(LEARNER.space()).unwrap();
    for (word, plain) in WORDS.into_iter().zip(plain) {
        let expected = plain.afresh(word);
        let facts = |lexicon: &Lexicon| {
            let entry = lexicon.get(word)?;
            let texts: BTreeSet<_> = entry.kept_sentences().collect();
            // A meaning overrides its own ruling out.
            let wrong: Vec<_> =
                entry.ruled_out().filter(|&one| Some(one) != entry.meaning()).collect();
            Some(format!("{} {texts:?} {:?} {wrong:?}", entry.sentences, entry.meaning()))
        };
        assert_eq!(facts(&lexicon), facts(&expected), "{word} after {history:#?}");
        if let Some(expected) = expected.get(word).filter(|entry| entry.has_vector()) {
            let likeness = cosine(&lexicon.get(word).unwrap().vector, &expected.vector);
            assert!(likeness > 0.995, "{word}: {likeness} after {history:#?}");
        }
    }
}

fn follow_histories<S: Store>(new_store: fn() -> S) {
    for seed in 0..150 {
        let random = &mut Random::new(seed);
        let mut pick = |count: usize| random.below(count as u32) as usize;
        let mut store = new_store();
        let mut plain = <[Plain; 3]>::default();
        let mut copies = vec![(Lexicon::new(LEARNER.space()), plain.clone()); 2];
        let mut history = Vec::new();
        for _ in 0..40 {
            let index = pick(3).min(pick(3));
            let step = match pick(10) {
                0..3 => Step::Hear(SENTENCES[pick(5)]),
                3..7 => {
                    let said = [Correction::Means, Correction::Not, Correction::Undo][pick(4) % 3];
                    Step::Say(said, MEANINGS[pick(3)])
                }
                7 => Step::ForgetSentence(SENTENCES[pick(5)]),
                8 => Step::UndoAll,
                _ => Step::Forget,
            };
            let number = pick(2);
            let (copy, copied) = &mut copies[number];
            let action = pick(10);
            history.push(format!("{action} with copy {number}: {} {step:?}", WORDS[index]));
            match action {
                0..5 => {
                    store.take(WORDS[index], step);
                    plain[index].take(step);
                }
                5..7 => {
                    copy.take(WORDS[index], step);
                    copied[index].take(step);
                }
                7 => {
                    store.merge_into(copy);
                    copied.iter_mut().zip(&plain).for_each(|(own, other)| own.merge(other));
                }
                _ => {
                    store.merge_in(copy);
                    for (own, other) in plain.iter_mut().zip(&*copied) {
                        let mut merged = own.clone();
                        merged.merge(other);
                        if S::HEARS_OF_ABSENT_WORDS || own.held().chain(merged.held()).count() > 0 {
                            *own = merged;
                        }
                    }
                }
            }

            let mut seen = Lexicon::new(LEARNER.space());
            store.merge_into(&mut seen);
            assert_as_planned(&seen, &plain, &history);
            assert_as_planned(copy, copied, &history);
        }
    }
}

#[test]
fn a_file_follows_the_plain_model() {
    follow_histories(|| Lexicon::new(LEARNER.space()));
}

#[test]
fn a_chip_follows_the_plain_model() {
    follow_histories(chip);
}

/// Distinct sentences, first of animals and then of instruments.
fn many_sentences(animals: usize, instruments: usize) -> Vec<String> {
    let topic = |number| TOPICS[if number < animals { 0 } else { 2 }];
    let sentence = |number| format!("the {} ___ {number}", topic(number)[number % 8]);
    (0..animals + instruments).map(sentence).collect()
}

#[test]
fn every_store_rests_on_the_same_sentences_however_many_come_in_whatever_order() {
    let random = &mut Random::new(1);
    // Past the bound, a sum can give up only an equal share of a sentence.
    for (animals, instruments, least) in [(20, 44, 0.9999), (100, 200, 0.99)] {
        let mut sentences = many_sentences(animals, instruments);
        let mut lexicon = Lexicon::new(LEARNER.space());
        LEARNER.learn_into(&mut lexicon, "zorp", &sentences).unwrap();
        let expected = lexicon.entries()[0].summary();
        for _ in 0..2 {
            let mut chip = chip();
            let mut in_memory = RunningSum::default();
            let mut sum = vec![0.0; expected.vector.len()];
            for text in sentences.iter().chain(&sentences) {
                chip.learn("zorp", &[text], Settings::default()).unwrap();
                let mut alone = Lexicon::new(LEARNER.space());
                LEARNER.learn_into(&mut alone, "zorp", &[text]).unwrap();
                let evidence = alone.entries()[0].summary().evidence.unwrap();
                in_memory.add(SentenceHash::of("zorp", text), &evidence, &mut sum);
            }

            let on_chip = chip.show("zorp").unwrap().summary();
            let short =
                |heard: &[(SentenceHash, _)]| Vec::from_iter(heard.iter().map(|one| one.0.short()));
            assert_eq!(short(&on_chip.heard), short(&expected.heard));
            assert_eq!(in_memory.hashes(), short(&expected.heard));
            assert_eq!([on_chip.sentences, in_memory.sentences.into()], [expected.sentences; 2]);
            for found in [on_chip.evidence.unwrap(), sum] {
                let likeness = cosine(&found, expected.evidence.as_ref().unwrap());
                assert!(likeness > least, "{animals} and {instruments}: {likeness}");
            }
            random.shuffle(&mut sentences);
        }
    }
}

#[test]
fn sentences_without_text_count_once_through_any_pulls_and_pushes() {
    let sentences = many_sentences(25, 25);
    let mut chip = chip();
    let mut file = Lexicon::new(LEARNER.space());
    for (round, some) in sentences.chunks(10).enumerate() {
        for text in &some[..7] {
            chip.learn("zorp", &[text], Settings::default()).unwrap();
        }
        LEARNER.learn_into(&mut file, "zorp", &some[5..]).unwrap();
        if round % 2 == 0 { chip.merge_into(&mut file) } else { chip.merge_in(&file) }
    }
    chip.merge_in(&file);

    let whole = LEARNER.learn("zorp", &sentences).unwrap().vector;
    let file = file.in_space(LEARNER.space()).unwrap();
    for entry in [&chip.show("zorp").unwrap(), &file.entries()[0]] {
        assert_eq!(entry.sentences, 50);
        // Where two sums overlap, one gives equal shares of itself.
        assert!(cosine(&entry.vector, &whole) > 0.97, "{}", cosine(&entry.vector, &whole));
    }
}

#[test]
fn a_word_with_more_sentences_than_are_counted_stays_forgotten() {
    let sentences = many_sentences(wug::limits::COUNTED_SENTENCES + 500, 0);
    let mut older = Lexicon::new(LEARNER.space());
    LEARNER.learn_into(&mut older, "zorp", &sentences[..60]).unwrap();

    let mut file = older.clone();
    LEARNER.learn_into(&mut file, "zorp", &sentences).unwrap();
    file.forget("zorp");
    file.merge_in(&older);
    assert_eq!(file.entries(), []);

    let mut chip = chip();
    for text in &sentences[..200] {
        chip.learn("zorp", &[text], Settings::default()).unwrap();
    }
    chip.forget("zorp").unwrap();
    chip.merge_into(&mut older);
    assert_eq!(older.entries(), []);
}
