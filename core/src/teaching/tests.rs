use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use crate::*;

const SPACE: &[u8] = include_bytes!("../../../tests/files/space-v1.wug");

fn space() -> Space<'static> {
    let words: Vec<u32> = SPACE.chunks(4).map(bytemuck::pod_read_unaligned).collect();
    Space::open(bytemuck::cast_slice(words.leak())).unwrap()
}

/// Words and their meanings. Each one's vector is its index plus one, in every dimension.
struct Taught(&'static [(&'static str, &'static str)]);

const LEXICON: Taught = Taught(&[
    ("zorp", ""),
    ("gloop", "cat"),
    ("dog", "the cat"),
    ("big blick", "dog"),
    ("fep", "zorp"),
    ("hot dax", ""),
    ("tove", "snarf"),
]);

impl Lexicon for Taught {
    fn find(&self, word: &str) -> Option<u32> {
        self.0.iter().position(|&(own, _)| own == word).map(|index| index as u32)
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        vector.fill(index as f32 + 1.0);
    }

    fn meaning(&self, index: u32) -> Option<Meaning> {
        Meaning::from_stored(self.0[index as usize].1)
    }
}

/// The teaching after some steps, each a sign and a meaning.
fn taught(steps: &[&str]) -> Result<String, Error> {
    let mut stored = String::new();
    for step in steps {
        let said = match &step[..1] {
            "=" => Correction::Means,
            "!" => Correction::Not,
            _ => Correction::Undo,
        };
        let room = &mut [0; limits::TEACHING_BYTES];
        stored = Teaching::from_stored(&stored).corrected(said, &step[1..], room)?.stored().into();
    }
    Ok(stored)
}

#[test]
fn corrections_give_the_stored_text() {
    for (steps, stored) in [
        (&["=living room"][..], "living room"),
        (&["!dog", "!cat", "!eel", "!dog"], "\ncat\ndog\neel"),
        (&["!dog", "=cat", "=eel"], "eel\ndog"),
        (&["!dog", "=dog"], "dog"),
        (&["=dog", "!dog"], "\ndog"),
        (&["!dog", "=cat", "-cat"], "\ndog"),
        (&["!dog", "=cat", "-dog", "-eel"], "cat"),
        (&["!dog", "-dog"], ""),
        (&["!dog", "=cat", "*"], ""),
    ] {
        assert_eq!(taught(steps).as_deref(), Ok(stored), "{steps:?}");
    }
}

#[test]
fn the_fullest_teaching_fits_and_one_more_is_refused() {
    let longest = |sign, number| format!("{sign}{number:00$}", limits::MEANING_BYTES);
    let mut steps: Vec<String> =
        (0..limits::RULED_OUT).map(|number| longest('!', number)).collect();
    steps.push(longest('=', 99));
    let mut steps: Vec<&str> = steps.iter().map(String::as_str).collect();
    assert_eq!(taught(&steps).unwrap().len(), limits::TEACHING_BYTES);
    steps.extend(["=a", "!b"]);
    assert_eq!(taught(&steps), Err(Error::TeachingFull));

    let too_short = &mut [0; 3];
    let refused = Teaching::NONE.corrected(Correction::Not, "dog", too_short);
    assert_eq!(refused, Err(Error::TeachingFull));
}

#[test]
fn a_meaning_is_spelled_in_known_words() {
    let space = &space();
    for (word, text, expected) in [
        ("wug", " The  CAT! ", Ok("the cat")),
        ("wug", "gloops", Ok("cat")),
        ("wug", "a dog", Ok("a the cat")),
        ("wug", "Zorp", Ok("zorp")),
        ("wug", "fep", Ok("zorp")),
        ("wug", "hot dax", Ok("hot dax")),
        ("dog", "a dog", Ok("a dog")),
        ("dog", "Dog", Err(Error::OwnMeaning)),
        ("zorp", "a zorp", Err(Error::OwnMeaning)),
        ("zorp", "zorps", Err(Error::OwnMeaning)),
        ("zorp", "fep", Err(Error::OwnMeaning)),
        ("wug", "the snarf", Err(Error::UnknownMeaning)),
        ("wug", "___", Err(Error::UnknownMeaning)),
        ("wug", " ? ", Err(Error::UnknownMeaning)),
        ("wug", &"cat ".repeat(40), Err(Error::MeaningTooLong)),
    ] {
        let meaning = Meaning::read(space, &LEXICON, word, text);
        assert_eq!(meaning.as_ref().map(Meaning::as_str).map_err(|&e| e), expected, "{text}");
    }
}

#[test]
fn an_utterance_is_read_as_it_was_meant() {
    let space = &space();
    let text = "Gloop, dog. Big blick zorps fep hot dax tove snarf ___";
    let describe = |token: Token| match (token.row(), token.learned()) {
        (Some(row), None) => format!("{}={}", &text[token.span()], space.word(row)),
        (None, Some(index)) => format!("{}=#{index}", &text[token.span()]),
        _ => text[token.span()].into(),
    };
    let read: Vec<_> = MeantTokens::new(space, &LEXICON, "", text).map(describe).collect();
    assert_eq!(
        read.join("|"),
        "Gloop=cat|dog=the|dog=cat|Big blick=dog|zorps=#0|fep=#0|hot dax=#5|tove=#6|snarf|___"
    );

    let marks = |text| MeantTokens::new(space, &LEXICON, "", text).map(|token| token.marks());
    let plain = Tokens::new(space, &NoLexicon, "", "cat, the cat?").map(|token| token.marks());
    assert!(marks("gloop, dog?").eq(plain));
}

#[test]
fn only_words_are_new() {
    let space = &space();
    let text = "The Zorp's 12 cats, 10pm ½ q snarf'll shan't ___ mp3 猫 rtx#### ####th";
    let tokens = Tokens::new(space, &LEXICON, "", text);
    let new = tokens.filter(|token| is_new_word(space, text, token));
    assert!(new.map(|token| &text[token.span()]).eq(["Zorp", "snarf", "mp3", "猫"]));
}

#[test]
fn long_numbers_are_masked_however_they_are_grouped() {
    for (text, expected) in [
        ("set 21 at 7.30, or 100", "set 21 at 7.30, or 100"),
        ("1234", "####"),
        ("pin 1 2 3 4. Card 4111-1111 ab12345", "pin # # # #. Card ####-#### ab#####"),
        ("é ١٢٣٤ and 12, 34", "é #### and 12, 34"),
    ] {
        assert_eq!(mask_digits(text, &mut [0; 64]), Some(expected));
    }
    assert_eq!(mask_digits("pin 1234", &mut [0; 7]), None);
}

struct Concluded {
    guesses: Vec<String>,
    vector: Vec<f32>,
    confidence: Option<f32>,
}

fn conclude(space: &Space<'_>, stored: &str) -> Result<Concluded, Error> {
    let learner = Learner::new(space, &LEXICON, Options::new(Method::Wug))?;
    let evidence: Vec<f32> = row(space, "dog").iter().map(|value| 5.0 * value).collect();
    let own_words = &OwnWords::default();
    let heard = Heard::new("wug", &evidence, 1, own_words).taught(Teaching::from_stored(stored));
    let mut scratch = vec![0.0; learner.scratch_len(0)];
    let mut vector = vec![0.0; space.dimensions()];
    let room = &mut [Guess::default(); 20];
    let found = learner.guess(&heard, &mut scratch, &mut vector, room)?;
    let guesses = found.guesses.iter().map(|guess| space.word(guess.row).into()).collect();
    Ok(Concluded { guesses, vector, confidence: found.confidence })
}

fn row(space: &Space<'_>, word: &str) -> Vec<f32> {
    let mut vector = vec![0.0; space.dimensions()];
    space.meaning().read(space.find(word).unwrap(), &mut vector);
    vector
}

#[test]
fn a_meaning_decides_the_conclusion() {
    let space = &space();
    let cat = conclude(space, "cat\ndog").unwrap();
    assert_eq!(cat.guesses, ["cat"]);
    assert_eq!(cat.confidence, Some(1.0));
    assert!(cosine(&cat.vector, &row(space, "cat")) > 0.9999);

    let learned = conclude(space, "zorp").unwrap();
    assert!(learned.guesses.is_empty() && learned.vector.iter().all(|&value| value == 1.0));
    assert_eq!(conclude(space, "snarf").err(), Some(Error::UnknownMeaning));
}

#[test]
fn what_is_ruled_out_is_no_guess_and_lies_further_away() {
    let space = &space();
    let before = conclude(space, "").unwrap();
    let wrong = &before.guesses[0];
    let after = conclude(space, &format!("\nsnarf\n{wrong}")).unwrap();
    assert!(!after.guesses.is_empty() && !after.guesses.contains(wrong));
    let closeness = |concluded: &Concluded| cosine(&concluded.vector, &row(space, wrong));
    assert!(closeness(&after) < closeness(&before));
}
