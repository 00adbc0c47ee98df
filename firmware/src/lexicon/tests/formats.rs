//! The bytes in the flash, which every later release must read.

use wug_core::{Cwi, SentenceHash};

use super::*;
use crate::protocol::{KeptSentence, Sentences};

#[test]
fn the_first_format_is_still_written_and_read() {
    let chip = Chip::erased();
    for change in [Change::Learn("wug".into(), 1.5), learn(1), Change::Forget(word(1))] {
        boot(&chip, |lexicon| change.make(lexicon)).unwrap();
    }
    let stored = include_bytes!("format-1.flash");
    assert_eq!(chip.borrow().cells, stored);

    boot(&Chip::holding(stored.into()), |lexicon| {
        assert_eq!(contents(lexicon).unwrap().len(), 1);
        let record = lexicon.get(0).unwrap().unwrap();
        assert_eq!(record.entry, entry("wug", &[1.5, 0.0, 0.0, 0.0]));
        assert_eq!(record.history, History::UNRECORDED);
    });
}

/// Sentences of these texts, whose hashes are the numbers beside them.
fn kept(sentences: &[(u64, &str)]) -> Kept {
    let mut kept = Kept::default();
    for &(bits, text) in sentences {
        let hash = SentenceHash::from_bits(bits);
        kept.sum.add(hash, &[], &mut []);
        kept.texts.add(KeptSentence { hash, text });
    }
    kept
}

fn kept_of(record: &Record<'_>) -> Kept {
    let mut kept = Kept::default();
    kept.read(record.history.sentences, 0);
    kept
}

#[test]
fn the_second_format_is_written_and_read() {
    // Whole steps, which packing keeps as they are.
    let vector = [32_767.01, -2.0, 0.0, 100.0];
    let packed = [32_767.0, -2.0, 0.0, 100.0];
    let compact = [127.01, -2.0, 0.0, 100.0];
    let plain = Entry { method: Method::Bag, evidence: None, ..entry("dax", &vector) };
    let history = History { model: 7, cwi: Cwi::Fast, overflowed: true, ..History::UNRECORDED };
    let taught = History { teaching: "bird\ncat", ..history };
    let mut sentences = kept(&[(1, "A wug sings."), (u64::MAX, "")]);
    sentences.tombstones.take_back(wug_core::Fact::meaning("dog", true));

    let chip = Chip::erased();
    boot(&chip, |lexicon| {
        lexicon.open()?;
        lexicon.set(0, Record { entry: entry("wug", &vector), history }, &sentences)?;
        lexicon.set(1, Record { entry: plain, history }, &sentences)?;
        // Two words crowd this lexicon.
        lexicon.set(2, Record { entry: entry("fep", &compact), history: taught }, &sentences)
    })
    .unwrap();
    let with_trailers = include_bytes!("format-2-trailers.flash");
    assert_eq!(chip.borrow().cells, with_trailers);

    for stored in [&include_bytes!("format-2.flash")[..], with_trailers] {
        boot(&Chip::holding(stored.into()), |lexicon| {
            lexicon.open().unwrap();
            let record = lexicon.get(2).unwrap().unwrap();
            assert_eq!(record.entry, entry("fep", &[127.0, -2.0, 0.0, 100.0]));
            assert_eq!(record.history.teaching, taught.teaching);
            assert_eq!(kept_of(&record).sentences().next(), sentences.sentences().next());

            for (slot, expected) in [(0, entry("wug", &packed)), (1, plain)] {
                let record = lexicon.get(slot).unwrap().unwrap();
                assert_eq!(record.entry, expected);
                let found = kept_of(&record);
                assert!(found.sentences().eq(sentences.sentences()));
                assert_eq!(found.tombstones == sentences.tombstones, stored == with_trailers);
                assert_eq!(History { sentences: Sentences(&[]), ..record.history }, history);
            }
        });
    }
}

#[test]
fn the_longest_word_keeps_hashes_before_texts_within_its_share() {
    let text = "a".repeat(300);
    let history = History { model: 7, ..History::UNRECORDED };
    boot(&Chip::erased(), |lexicon| {
        lexicon.open().unwrap();
        for length in 0..50 {
            let word = word(length as u32 % u32::from(CAPACITY));
            let sentences = kept(&[(1 << 60, &text[..length]), (2 << 60, &text[..6 * length])]);
            let slot = slot_for(lexicon, &word).unwrap();
            let record = Record { entry: entry(&word, &[1.0; DIMENSIONS]), history };
            lexicon.set(slot, record, &sentences).unwrap();
            let found = kept_of(&lexicon.get(slot).unwrap().unwrap());
            assert_eq!(found.sum.hashes(), sentences.sum.hashes());
        }
    });
}

#[test]
fn a_newer_format_is_kept_until_it_is_wiped() {
    let chip = Chip::erased();
    boot(&chip, |lexicon| {
        lexicon.open().unwrap();
        lexicon.item[KEY_BYTES..][..2].copy_from_slice(&[3, 0]);
        lexicon.append(0, None, Some(2)).unwrap();
    });
    let before = chip.borrow().cells.clone();
    boot(&chip, |lexicon| {
        assert_eq!(learn(1).make(lexicon), Err(Error::Unreadable));
        assert_eq!(chip.borrow().cells, before);
        lexicon.wipe().unwrap();
        assert_eq!(learn(1).make(lexicon), Ok(()));
    });
}

#[cfg(feature = "labels")]
#[test]
fn labels_are_read_with_their_texts_and_without() {
    let examples = [(b"abcd", "lamp on"), (b"efgh", "é")]
        .map(|(record, text)| StoredExample { record, text: text.as_bytes() });
    let chip = Chip::erased();
    boot(&chip, |lexicon| {
        lexicon.open()?;
        let first_version = b"\x02\x02\x01\x07\0\0\0\0\0\0\0\x02onabcdefgh";
        lexicon.item[KEY_BYTES..][..first_version.len()].copy_from_slice(first_version);
        lexicon.append(0, Some(LABEL_TAG), Some(first_version.len()))?;
        lexicon.add_example(1, Some((1, 7, "on")), &examples[0])?;
        lexicon.add_example(1, None, &examples[1])
    })
    .unwrap();
    let stored = include_bytes!("labels.flash");
    assert_eq!(chip.borrow().cells, stored);

    boot(&Chip::holding(stored.into()), |lexicon| {
        lexicon.open().unwrap();
        let without_texts = examples.map(|example| StoredExample { text: &[], ..example });
        for (slot, expected) in [(0, without_texts), (1, examples)] {
            let mut found = lexicon.label(slot).unwrap().unwrap();
            assert_eq!((found.task, found.model, found.name), (1, 7, "on"));
            assert!(core::iter::from_fn(|| found.take_example(4)).eq(expected));
        }
    });
}
