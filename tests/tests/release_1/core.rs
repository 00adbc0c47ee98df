use std::collections::HashMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;

use wug_core::{
    Arithmetic, BoundedOverlay, Casing, Cwi, Encoding, Error, Learner, Lexicon, Method, Neighbour,
    NoLexicon, Options, OutputRow, Overlay, Random, Sentence, Space, Table, TableKind, Token,
    Tokens, Workspace, cosine, limits,
};

use super::{is_animal, toy_space};

/// A program's own lexicon, of one word.
struct Blick;

impl Lexicon for Blick {
    fn find(&self, word: &str) -> Option<u32> {
        (word == "blick").then_some(0)
    }

    fn read(&self, _: u32, vector: &mut [f32]) {
        vector.fill(0.0);
    }
}

/// A program's own overlay.
#[derive(Default)]
struct Rows(HashMap<OutputRow, Vec<f32>>);

impl Overlay for Rows {
    fn get(&self, row: OutputRow) -> Option<&[f32]> {
        self.0.get(&row).map(Vec::as_slice)
    }

    fn put(&mut self, row: OutputRow, values: &[f32]) {
        self.0.insert(row, values.into());
    }
}

#[test]
fn a_word_is_learned_in_the_callers_memory() -> Result<(), Error> {
    let file = toy_space(&crate::folder()).unwrap();
    let space = Space::open(file.view().bytes())?;
    space.verify()?;
    let learner = Learner::new(&space, &Blick, Options::new(Method::N2vCwiInit))?;
    let mut tokens: Vec<Token> =
        Tokens::new(&space, &Blick, "zorp", "cat zorp dog blick").collect();
    assert!(tokens[1].is_slot() && tokens[3].learned() == Some(0));

    let mut scratch = vec![0.0; learner.scratch_len(tokens.len()) + space.nearest_scratch_len()];
    let mut sentence = Sentence::new(&mut tokens);
    learner.measure(&mut sentence, &mut scratch)?;
    assert!(sentence.has_slot() && sentence.ci.is_some());

    let mut overlay = Rows::default();
    let mut random = Random::new(0);
    let mut learned = vec![0.0; space.dimensions()];
    let mut vector = learned.clone();
    let workspace = &mut Workspace::new(&mut overlay, &mut random, &mut scratch);
    learner.learn(&mut [sentence], workspace, &mut learned)?;
    let confidence: Option<f32> =
        learner.conclude("zorp", &learned, 1, &mut scratch, &mut vector)?;
    assert!(confidence.is_none() && cosine(&learned, &vector) > 0.99);

    let mut found = [Neighbour::default()];
    let allow = |row| is_animal(space.word(row));
    let exact = space.nearest(&vector, &allow, Arithmetic::Float, &mut scratch, &mut found)?[0];
    assert!(allow(exact.row));
    assert!(allow(space.nearest_quickly(&vector, &allow, &mut scratch, &mut found)?[0].row));
    Ok(())
}

const _: () = {
    use limits::*;
    assert!(WORD_BYTES >= 256 && SENTENCE_WORDS >= 10_000 && NEGATIVES >= 32);
    assert!(DIMENSIONS >= 8192 && SPACE_WORDS >= 50_000_000);

    let method = Options::new(Method::N2v).method;
    assert!(method.takes_steps() && method.needs_slot());
    assert!(!method.uses_cwi() && !method.runs_language_model());
    let _: [&str; 3] = [method.name(), TableKind::Meaning.name(), Encoding::I8.name()];
    let _: (usize, Random) = (Encoding::I8.bits(), Random::new(0));
    let _ = [Token::UNKNOWN, Token::SLOT, Token::known(0)];
    let _: (&[Method], &[TableKind], &[Encoding]) = (Method::ALL, TableKind::ALL, Encoding::ALL);
};

const _: fn(Space<'static>, Token, Random) = |space, mut token, mut random| {
    let _: (usize, Option<u32>, Casing) = (space.words(), space.find(""), space.casing());
    let _: (u64, f32, &'static [f32]) = (space.count(0), space.frequency(0), space.mean());
    let _: (u64, Option<u64>) = (space.fingerprint(), space.parent());
    let _: (Method, Option<Method>) = (Method::default_for(&space), Method::from_name(""));

    let table: Table<'static> = space.table(TableKind::CbowInput).unwrap_or(space.meaning());
    let _: (Encoding, usize, usize) = (table.encoding(), table.rows(), table.dimensions());
    table.read(0, &mut []);
    table.add(0, 1.0, &mut []);

    token.mark_stop_word();
    token.hide();
    let _: (Option<u32>, bool, Range<usize>) = (token.row(), token.is_known(), token.span());
    let _: [f32; 2] = [token.cwi(), token.weight()];

    random.shuffle(&mut [0; 2]);
    let _: (u64, u32, f32) = (random.bits(), random.below(1), Random::stream(0, 1).unit());
    let _ = BoundedOverlay::new(&mut [Some((OutputRow::Space(0), 0_u16))], &mut [0.0], 1);
};

const _: fn() = || {
    fields!(Options {
        method: Method,
        center: bool,
        spelling: bool,
        cwi: Cwi,
        arithmetic: Arithmetic,
        sample: f32,
        self_threshold: f32,
        cwi_threshold: f32,
        alpha: f32,
        min_alpha: f32,
        beta: f32,
        kappa: f32,
        lambda: f32,
        negatives: u32,
        window: u32,
        window_decay: u32,
        n2v_sample: f32,
        sample_decay: f32,
        epochs: u32,
    });
    fields!(Sentence<'_> { tokens: &mut [Token], ci: Option<f32> });
    fields!(Workspace<'_> { overlay: &mut dyn Overlay, random: &mut Random, scratch: &mut [f32] });
    fields!(Neighbour { row: u32, similarity: f32 });

    use Method::*;
    let _ = [Sum, SumRandom, SumSelf, SumCwi, N2v, N2vCwiInit, N2vCwiAlpha, Bag, Additive, Isf];
    let _ = [Word2vec, ALaCarte, Context2vec, Substitutes, SubstitutesIsf, MlmSubstitutes, Wug];
    use Error::*;
    let _ = [NotASpace, Version(1), Truncated, Damaged(*b"NOTE"), Misaligned, NoSlot, NoContext];
    let _ = [MissingTable(TableKind::SkipGramOutput), NotFitted(Wug), HostOnly(Wug), NotBuilt(Wug)];
    let _ = [SentenceTooLong, BadOption(""), Scratch, Dimensions, Diverged];
    let _ = ([Cwi::Exact, Cwi::Fast], Arithmetic::Integer, [Casing::Lower, Casing::Cased]);
    let _ = ([Encoding::F32, Encoding::F16, Encoding::I4], TableKind::CbowOutput);
    let _ = OutputRow::Learned(0);

    implement!(Error => std::error::Error + Copy + Eq + Send + Sync);
    implement!(Method => Display + Hash + Copy + Debug + Eq + Send + Sync);
    implement!(OutputRow => Ord + Hash + Copy + Debug + Send + Sync);
    implement!(Cwi, Arithmetic => Default + Eq);
    implement!(Casing, TableKind, Encoding => Eq + Copy + Debug + Send + Sync);
    implement!(Cwi, Arithmetic, Token, Neighbour => Default + Copy + Debug + PartialEq + Send + Sync);
    implement!(Options => Copy + Debug + PartialEq + Send + Sync);
    implement!(NoLexicon => Lexicon + Default + Copy + Debug + Send + Sync);
    implement!(Space<'_>, Table<'_> => Copy + Send + Sync);
    implement!(Learner<'_> => Copy);
    implement!(Random => Clone + Debug + Send + Sync);
    implement!(Sentence<'_> => Debug + Send + Sync);
    implement!(BoundedOverlay<'_> => Overlay + Send + Sync);
    serialise!(Method, Cwi, Arithmetic, OutputRow);
    let _ = |json: &str| serde_json::from_str::<(Method, Cwi, Arithmetic, OutputRow)>(json);
};
