use std::fmt::Debug;
use std::path::PathBuf;

use wug::{
    Encoding, ExportOptions, Exported, FitOptions, Format, ImportOptions, Info, Lexicon, Method,
    Model, Part, PruneOptions, Result, Space, TableKind, TrainOptions, limits,
};

#[test]
fn a_space_is_trained_fitted_pruned_exported_and_imported() -> Result<()> {
    let folder = crate::folder();
    wug::show_progress(false);
    let trained = super::toy_space(&folder)?;
    let corpus = [folder.path("toy.txt")];
    let fitted = wug::fit(&trained, &corpus, &FitOptions::new(Method::ALaCarte))?;
    assert!(fitted.methods().any(|method| method == Method::ALaCarte));

    folder.write("keep.txt", "otter");
    let mut pruning = PruneOptions::new(20_000);
    pruning.keep = wug::read_words(folder.path("keep.txt"))?;
    wug::prune(&fitted, &pruning)?.save(folder.path("small.wug"))?;
    let small = Space::open(folder.path("small.wug"))?;
    small.verify()?;
    assert_eq!(small.path(), Some(folder.path("small.wug").as_path()));
    assert_eq!(small.info().note, small.note());

    let path = folder.path("vectors.bin");
    let exported = wug::export(&small, None::<&Lexicon>, &path, &ExportOptions::default())?;
    let imported = wug::import(&path, &ImportOptions::default())?;
    assert_eq!(exported.format, Format::Word2vecBinary);
    assert_eq!(imported.vector("otter"), small.vector("otter"));
    Ok(())
}

#[test]
fn a_space_is_made_of_vectors_in_memory() -> Result<()> {
    let words = ["cat", "dog"];
    let plain = Space::from_vectors(&words, vec![1.0, 0.5], None)?;
    let counted =
        Space::from_tables(&words, vec![(TableKind::Meaning, vec![1.0, 0.5])], Some(&[1, 9]))?;
    assert_eq!([plain.find("dog"), counted.find("dog")], [Some(1), Some(0)]);
    Ok(())
}

const _: () = {
    use limits::*;
    assert!(LINE_BYTES >= 1 << 20 && COUNTED_WORDS >= 10_000_000 && WINDOW >= 100 && RUNS >= 1000);
    assert!(WORD_BYTES >= 256 && SENTENCE_WORDS >= 10_000 && NEGATIVES >= 32);
    assert!(DIMENSIONS >= 8192 && SPACE_WORDS >= 50_000_000);
};

const _: fn() = || {
    fields!(TrainOptions {
        dimensions: usize,
        epochs: Option<u32>,
        min_count: u64,
        window: usize,
        negatives: usize,
        sample: f32,
        alpha: f32,
        cbow_alpha: f32,
        model: Model,
        tokenised: bool,
        cased: bool,
        exclude: Vec<String>,
        credit: String,
        seed: u64,
    });
    fields!(FitOptions {
        method: Method,
        exclude: Vec<String>,
        seed: u64,
        min_count: Option<u64>,
        epochs: Option<u32>,
        train_words: Option<u64>,
        units: Option<usize>,
        batch: Option<usize>,
        alpha: Option<f32>,
        echo_penalty: f32,
        ablate: Vec<String>,
        from_scratch: bool,
        checkpoint: Option<PathBuf>,
    });
    fields!(PruneOptions {
        budget: u64,
        methods: Vec<Method>,
        keep: Vec<String>,
        words: Option<usize>,
        dimensions: Option<usize>,
        encoding: Option<Encoding>,
        cwi_rows: Option<usize>,
        corpus: Vec<PathBuf>,
        fit: FitOptions,
    });
    fields!(ImportOptions {
        output_vectors: Option<PathBuf>,
        cbow_input: Option<PathBuf>,
        cbow_output: Option<PathBuf>,
        counts: Option<PathBuf>,
        encoding: Encoding,
        limit: Option<usize>,
        credit: String,
    });
    fields!(ExportOptions {
        format: Option<Format>,
        output_vectors: Option<PathBuf>,
        cbow_input: Option<PathBuf>,
        cbow_output: Option<PathBuf>,
        counts: Option<PathBuf>,
    });
    fields!(Exported { words: usize, dimensions: usize, format: Format, warnings: Vec<String> });
    fields!(Info {
        words: usize,
        dimensions: usize,
        bytes: usize,
        fingerprint: String,
        parent: Option<String>,
        tokens: Option<u64>,
        cased: bool,
        methods: Vec<&'static str>,
        parts: Vec<Part>,
        note: String,
    });
    fields!(Part { name: &'static str, bytes: usize, table: Option<(usize, usize, &'static str)> });

    let _ = [Model::Both, Model::SkipGram, Model::Cbow];
    let _ = [Format::Word2vecText, Format::Word2vecBinary, Format::Glove, Format::FasttextBinary];

    implement!(TrainOptions, FitOptions, ImportOptions, ExportOptions => Default + Clone + Debug + Send + Sync);
    implement!(Space, PruneOptions, Exported, Info, Part => Clone + Debug + Send + Sync);
    implement!(Format, Model => Copy + Debug + Eq + Send + Sync);
    implement!(Model => Default);
    serialise!(Exported, Format, Info, Part);
};
