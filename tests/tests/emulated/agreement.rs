//! Every board gives the vector and guesses of the core, and of the command.

use wug::device::Settings;
use wug::{Arithmetic, Cwi, Method, Options};
use wug_core::{
    BoundedOverlay, Guess, Heard, Learner, NoLexicon, OwnWords, Random, Sentence, Token, Tokens,
    Workspace, cosine,
};

use super::Image;

/// Spelled like few or many words of any space, and inflections of none.
const WORDS: [&str; 4] = ["riverboatful", "stap", "florication", "antidisestablishmentarian"];

struct Expected {
    vector: Vec<f32>,
    guesses: Vec<Guess>,
    /// Of each known word.
    cwi: Vec<f32>,
}

/// What the core makes of `text` on this machine, with a chip's arithmetic and overlay.
fn on_the_host(
    image: &Image,
    word: &str,
    text: &str,
    settings: Settings,
    overlay_rows: usize,
) -> Expected {
    let space = image.space.view();
    let mut options = Options::new(settings.method.unwrap());
    options.cwi = settings.cwi;
    options.arithmetic = Arithmetic::Integer;
    let learner = Learner::new(space, &NoLexicon, options).unwrap();
    let mut tokens: Vec<_> = Tokens::new(space, &NoLexicon, word, text).collect();

    let dimensions = space.dimensions();
    let mut held = vec![None; overlay_rows];
    let mut rows = vec![0.0; overlay_rows * dimensions];
    let mut overlay = BoundedOverlay::new(&mut held, &mut rows, dimensions);
    let mut random = Random::new(settings.seed);
    let mut scratch = vec![0.0; learner.scratch_len(tokens.len())];
    let workspace = &mut Workspace::new(&mut overlay, &mut random, &mut scratch);
    let mut evidence = vec![0.0; dimensions];
    learner.learn(&mut [Sentence::new(&mut tokens)], workspace, &mut evidence).unwrap();

    let cwi = tokens.iter().filter(|token| token.is_known()).map(Token::cwi).collect();

    let mut own_rows = vec![0; tokens.len()];
    let mut own_words = OwnWords::new(&mut own_rows);
    own_words.add_sentence(tokens);
    let heard = Heard::new(word, &evidence, 1, &own_words);
    let mut vector = vec![0.0; dimensions];
    let room = &mut [Guess::default(); 20];
    let guesses = learner.guess(&heard, &mut scratch, &mut vector, room).unwrap().guesses.to_vec();
    Expected { vector, guesses, cwi }
}

/// Near ties may change places, so each guess has the host's probability for its word and its rank.
fn assert_same_guesses(image: &Image, found: &[wug::Guess], expected: &[Guess]) {
    assert_eq!(found.len(), expected.len().min(10));
    for (guess, at_rank) in found.iter().zip(expected) {
        let same_word = expected.iter().find(|one| image.space.view().word(one.row) == guess.word);
        for expected in [same_word.unwrap(), at_rank] {
            let ratio = guess.probability / expected.probability;
            assert!((ratio - 1.0).abs() < 0.05, "{guess:?} {expected:?}");
        }
    }
}

/// The command has no bound on Nonce2Vec's changed rows, so it is asked only of the other methods.
fn assert_as_the_command(image: &Image, found: &wug::Learned, settings: Settings) {
    let space = image.elf.with_extension("wug");
    let cwi = if settings.cwi == Cwi::Fast { "--cwi=fast" } else { "--cwi=exact" };
    let lesson = ["learn", &found.word, &found.sentences[0].text, "--arithmetic=integer", cwi];
    let more = ["--method", found.method.name(), "--space", space.to_str().unwrap()];
    let expected = crate::folder().json(&[lesson.as_slice(), &more].concat());

    let agreement = cosine(&found.vector, &wug_tests::floats(&expected["vector"]));
    assert!(agreement >= 0.9999, "{agreement} with the command on {lesson:?}");
    for (guess, expected) in found.guesses.iter().zip(expected["guesses"].as_array().unwrap()) {
        let ratio = f64::from(guess.probability) / expected["probability"].as_f64().unwrap();
        assert!((ratio - 1.0).abs() < 0.05, "{guess:?} {expected}");
    }
}

fn agree(name: &str, runs: &[(Method, Cwi, u64)]) {
    let Some(image) = Image::named(name) else { return };
    let mut device = image.boot();
    let random = &mut Random::new(1);
    let overlay_rows = device.info().unwrap().overlay_rows.into();
    for &(method, cwi, sentences) in runs {
        let mut lowest = 1.0f32;
        let mut farthest = 0.0f32;
        for seed in 0..sentences {
            let word = WORDS[seed as usize % WORDS.len()];
            let text = image.sentence(random);
            let settings = Settings { method: Some(method), cwi, seed, ..Settings::default() };
            let found = device.learn(word, &[&text], settings).unwrap().answer.learned;
            let expected = on_the_host(&image, word, &text, settings, overlay_rows);
            assert_same_guesses(&image, &found.guesses, &expected.guesses);
            if !method.takes_steps() {
                assert_as_the_command(&image, &found, settings);
            }
            for (found, expected) in found.sentences[0].context.iter().zip(expected.cwi) {
                farthest = found.cwi.map_or(0.0, |cwi| (cwi - expected).abs()).max(farthest);
            }

            let agreement = cosine(&found.vector, &expected.vector);
            assert!(agreement >= 0.9999, "{name}, {method}, {cwi:?}: {agreement} on {text}");
            lowest = lowest.min(agreement);
            // Forgetting also empties the overlay.
            device.forget(word).unwrap();
        }
        println!(
            "{name}: {method}, {cwi:?} CWI, {sentences} sentences: cosine {lowest:.6} or more, \
             CWI within {farthest:.1e}"
        );
        assert!(farthest <= 1e-6);
    }
}

const NONCE2VEC: [(Method, Cwi, u64); 6] = [
    (Method::N2vCwiAlpha, Cwi::Exact, 100),
    (Method::N2vCwiAlpha, Cwi::Fast, 100),
    (Method::N2v, Cwi::Exact, 5),
    (Method::SumCwi, Cwi::Fast, 5),
    (Method::SumSelf, Cwi::Exact, 5),
    (Method::Bag, Cwi::Exact, 5),
];

const WUG: [(Method, Cwi, u64); 1] = [(Method::Wug, Cwi::Exact, 100)];

#[test]
fn the_cortex_m4f_gives_the_hosts_answers() {
    agree("mps2-an386", &WUG);
    agree("mps2-an386-learning", &[(Method::Wug, Cwi::Exact, 10)]);
    agree("mps2-an386-n2v", &NONCE2VEC);
}

#[test]
fn the_cortex_m0_gives_the_hosts_answers() {
    agree("microbit", &WUG);
    agree("microbit-n2v", &NONCE2VEC);
}

#[test]
fn risc_v_gives_the_hosts_answers() {
    agree("riscv-virt", &[(Method::Wug, Cwi::Exact, 40)]);
    agree("riscv-virt-both", &[&WUG[..], &NONCE2VEC].concat());
}
