use std::fmt::Debug;
use std::path::PathBuf;

use wug::{
    Arithmetic, ContextWord, Cwi, Entry, Error, Index, Learned, Learner, Lexicon, MaskedModel,
    Method, Near, Neighbour, Options, ReadOptions, Reading, Result, SentenceReport, Space,
    Substitute,
};

use super::{is_animal, toy_space};

#[test]
fn a_word_is_learned_in_the_built_in_space() -> Result<()> {
    let space = Space::built_in()?;
    let learner = Learner::new(&space, Options::new(Method::Wug))?.with_seed(1);
    let learned = learner.learn("zorp", &["She played the zorp in a string quartet."])?;
    assert_eq!(learned.method, learner.options().method);

    let near = learner.space().nearest(&Lexicon::new(&space), &learned.vector, "zorp", 10)?;
    assert!(near.iter().any(|neighbour| neighbour.word == "violin"));
    Ok(())
}

#[test]
fn a_lexicon_is_filled_stored_merged_and_emptied() -> Result<()> {
    let folder = crate::folder();
    let space = toy_space(&folder)?;
    let learner = Learner::new(&space, Options::new(Method::Bag))?;
    let path = folder.path("words.lex");
    Lexicon::update(&path, &space, |lexicon| {
        learner.learn_into(lexicon, "zorp", &["cat zorp dog"])
    })?;

    folder.write("book.txt", "harp blick cello");
    let mut lexicon = Lexicon::new(&space);
    let reading =
        learner.read(&mut lexicon, &[folder.path("book.txt")], &ReadOptions::default())?;
    let clashes: Vec<String> = lexicon.merge(&space, &Lexicon::open_for(&path, &space)?)?;
    assert!(reading.learned == 1 && clashes.is_empty());
    assert!(is_animal(&space.near(&lexicon, "zorp", 1)?.neighbours[0].word));

    lexicon.save(&path)?;
    assert_eq!(Lexicon::open(&path)?, Lexicon::from_bytes(&lexicon.to_bytes()?)?);
    assert_eq!(lexicon.fingerprint(), space.view().fingerprint());
    assert_eq!(lexicon.get("blick").map(|entry| entry.vector.len()), Some(lexicon.dimensions()));

    assert!(lexicon.forget("zorp"));
    lexicon.retain(|entry: &Entry| entry.sentences > 1);
    assert!(lexicon.entries().is_empty());
    Ok(())
}

#[test]
fn a_space_is_searched_and_weighs_a_sentence() -> Result<()> {
    let space = toy_space(&crate::folder())?;
    let cat = space.vector("cat").unwrap();
    for found in [space.nearest_to_each(&cat, 1)?, Index::new(&space).nearest_to_each(&cat, 1)?] {
        assert!(is_animal(&found[0][0].word));
    }
    assert!(space.informativeness("zorp", "cat zorp dog", Cwi::Exact)?.ci.is_some());
    assert!(matches!(space.near(&Lexicon::new(&space), "zorp", 1), Err(Error::UnknownWord { .. })));
    Ok(())
}

const _: fn() = || {
    let _ = |learner: Learner| -> Result<Learner, Error> {
        Ok(learner.with_masked_model(&MaskedModel::open("folder")?))
    };
    let _ = |error: Error| match error {
        Error::Io { path, source, .. } => drop::<(PathBuf, std::io::Error)>((path, source)),
        Error::Content { path, line, cause, .. } => {
            drop::<(PathBuf, Option<u64>, String)>((path, line, cause));
        }
        Error::UnknownWord { word, close, .. } => drop::<(String, Vec<String>)>((word, close)),
        _ => {}
    };
    let _ = [Error::Core(wug_core::Error::NoSlot), Error::Request(String::new())];

    fields!(Options { method: Method, cwi: Cwi, arithmetic: Arithmetic });
    fields!(Learned {
        word: String,
        method: Method,
        vector: Vec<f32>,
        confidence: Option<f32>,
        sentences: Vec<SentenceReport>,
    });
    fields!(SentenceReport {
        text: String,
        ci: Option<f32>,
        context: Vec<ContextWord>,
        unknown: Vec<String>,
        substitutes: Vec<Substitute>,
    });
    fields!(ContextWord { word: String, cwi: Option<f32>, weight: f32, span: Option<(usize, usize)> });
    fields!(Substitute { word: String, weight: f32 });
    fields!(Entry {
        word: String,
        method: Method,
        sentences: u64,
        vector: Vec<f32>,
        confidence: Option<f32>,
    });
    fields!(Near { word: String, vector: Vec<f32>, neighbours: Vec<Neighbour> });
    fields!(Neighbour { word: String, similarity: f32 });
    fields!(ReadOptions { min_count: u64, max_words: usize, wrapped: bool });
    fields!(Reading {
        tokens: u64,
        unknown: usize,
        learned: usize,
        refined: usize,
        kept: usize,
        over_limit: usize,
    });

    implement!(Error => std::error::Error + From<wug_core::Error> + Send + Sync);
    implement!(Learner, MaskedModel, Index, Near => Clone + Debug + Send + Sync);
    implement!(Learned, SentenceReport, ContextWord, Substitute => Clone + Debug + Send + Sync);
    implement!(Lexicon, Entry, Neighbour => PartialEq + Clone + Debug + Send + Sync);
    implement!(ReadOptions, Reading => Default + Clone + Debug + Send + Sync);
    implement!(Lexicon => wug_core::Lexicon);
    serialise!(Learned, SentenceReport, ContextWord, Substitute, Entry, Near, Neighbour, Reading);
    let _ = |json: &str| serde_json::from_str::<Entry>(json);
};
