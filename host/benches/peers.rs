//! wug's side of `bench/peers.py`: it times one request for each line of standard input, so that a
//! peer can take turns with it. Requests and answers are JSON.

use std::collections::HashMap;
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use memmap2::MmapMut;
use serde::Deserialize;
use serde_json::{Value, json};
use wug::{
    Cwi, Encoding, Labels, Learner, Lexicon, MaskedModel, Method, Options, Space, TableKind, Task,
};
use wug_core::kernel::{BLOCK_ROWS, Isa, Job, Queries, Simd};
use wug_core::{Arithmetic, Table};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(tag = "work", rename_all = "kebab-case")]
enum Request {
    Learn {
        space: String,
        sentence: String,
    },
    Cwi {
        space: String,
        sentence: String,
    },
    /// The time that the multiply-adds of so many words' CWI must take, and that of one read.
    Limits {
        space: String,
        words: usize,
    },
    /// The first row of a space's meaning table against all of them.
    Dots {
        space: String,
        encoding: String,
    },
    /// The neighbours of every hundredth row, in a circle.
    Nearest {
        space: String,
        queries: usize,
    },
    /// Each sentence's guesses, with the built-in space and the default settings.
    Guess {
        model: Option<String>,
        sentences: Vec<String>,
    },
    /// Each request's likeliest label, likewise.
    Match {
        labels: String,
        requests: Vec<String>,
    },
    /// Each sentence's first substitute, from batches of so many.
    Substitute {
        model: String,
        sentences: Vec<String>,
        batch: usize,
    },
}

#[derive(Default)]
struct Timer {
    spaces: HashMap<String, Space>,
    learners: HashMap<(Method, Option<String>), Learner>,
    /// Kept, as a service would keep them.
    labels: HashMap<String, Labels>,
    table: Option<((String, String), MmapMut)>,
}

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = black_box(work());
    (started.elapsed().as_secs_f64(), result)
}

fn rows(space: &Space, rows: impl Iterator<Item = usize>) -> Vec<f32> {
    let view = space.view();
    let read = |row| {
        let mut vector = vec![0.0; view.dimensions()];
        view.meaning().read((row % view.words()) as u32, &mut vector);
        vector
    };
    rows.flat_map(read).collect()
}

impl Timer {
    fn space(&mut self, path: &str) -> Result<Space> {
        if !self.spaces.contains_key(path) {
            self.spaces.insert(path.into(), Space::open(path)?);
        }
        Ok(self.spaces[path].clone())
    }

    /// A learner in the built-in space, with or without a masked model.
    fn learner(&mut self, method: Method, model: Option<String>) -> Result<Learner> {
        let key = (method, model);
        if !self.learners.contains_key(&key) {
            let mut learner = Learner::new(&Space::built_in()?, Options::new(method))?;
            if let Some(model) = &key.1 {
                learner = learner.with_masked_model(&MaskedModel::open(model)?);
            }
            self.learners.insert(key.clone(), learner);
        }
        Ok(self.learners[&key].clone())
    }

    fn guess(&mut self, model: Option<String>, sentences: &[String]) -> Result<(f64, Value)> {
        let learner = self.learner(Method::Wug, model)?;
        let guess = |sentence| learner.learn("zorp", &[sentence]).map(|learned| learned.guesses);
        let (seconds, found) = timed(|| sentences.iter().map(guess).collect::<Vec<_>>());
        let words = |guesses: wug::Result<Vec<wug::Guess>>| -> Value {
            guesses.into_iter().flatten().map(|guess| guess.word).collect()
        };
        Ok((seconds, found.into_iter().map(words).collect()))
    }

    fn match_each(&mut self, path: &str, requests: &[String]) -> Result<(f64, Value)> {
        let learner = self.learner(Method::Wug, None)?;
        let lexicon = Lexicon::new(learner.space());
        if !self.labels.contains_key(path) {
            self.labels.insert(path.into(), Labels::open(&learner, Task::Match, &lexicon, path)?);
        }
        let labels = &self.labels[path];
        let first = |request: &String| {
            Ok(labels.match_request(&lexicon, request)?.labels.swap_remove(0).label)
        };
        let (seconds, found) = timed(|| requests.iter().map(first).collect::<wug::Result<Value>>());
        Ok((seconds, found?))
    }

    fn substitute(
        &mut self,
        model: String,
        sentences: &[String],
        batch: usize,
    ) -> Result<(f64, Value)> {
        let learner = self.learner(Method::MlmSubstitutes, Some(model))?;
        let learn = |batch| learner.learn("zorp", batch).map(|learned| learned.sentences);
        let (seconds, found) =
            timed(|| sentences.chunks(batch).map(learn).collect::<wug::Result<Vec<_>>>());
        let reports = found?.concat();
        Ok((seconds, reports.iter().map(|report| json!(report.substitutes[0].word)).collect()))
    }

    fn answer(&mut self, request: Request) -> Result<(f64, Value)> {
        match request {
            Request::Learn { space, sentence } => {
                let learner =
                    Learner::new(&self.space(&space)?, Options::new(Method::N2vCwiAlpha))?;
                let (seconds, learned) = timed(|| learner.learn("wampimuk", &[sentence]));
                Ok((seconds, json!(learned?.sentences[0].context)))
            }
            Request::Cwi { space, sentence } => {
                let space = self.space(&space)?;
                let (seconds, report) =
                    timed(|| space.informativeness("wampimuk", &sentence, Cwi::Exact));
                Ok((seconds, json!(report?.context)))
            }
            Request::Limits { space, words } => {
                let space = self.space(&space)?;
                let view = space.view();
                let table = view.table(TableKind::CbowOutput).ok_or("no CBOW table")?;
                let count = words * table.rows() * table.dimensions();
                let (multiplying, _) = timed(|| Isa::best().run(MultiplyAdds(count)));
                let bytes = view.section(TableKind::CbowOutput.tag()).unwrap_or_default();
                let floats = bytemuck::cast_slice(&bytes[..bytes.len() / 1024 * 1024]);
                let (reading, _) = timed(|| Isa::best().run(Read(floats)));
                let limits = json!({ "multiplying": multiplying, "reading": reading });
                Ok((multiplying.max(reading), limits))
            }
            Request::Guess { model, sentences } => self.guess(model, &sentences),
            Request::Match { labels, requests } => self.match_each(&labels, &requests),
            Request::Substitute { model, sentences, batch } => {
                self.substitute(model, &sentences, batch)
            }
            Request::Dots { space, encoding } => self.dots(space, encoding),
            Request::Nearest { space: path, queries } => {
                let space = self.space(&path)?;
                let vectors = rows(&space, (0..).step_by(100).take(queries));
                let (seconds, found) = timed(|| space.nearest_to_each(&vectors, 10));
                let found = found?.concat();
                Ok((seconds, found.iter().map(|found| space.view().find(&found.word)).collect()))
            }
        }
    }

    fn dots(&mut self, path: String, name: String) -> Result<(f64, Value)> {
        let space = self.space(&path)?;
        let words = space.view().words();
        let dimensions = space.view().dimensions();
        let encoding = Encoding::ALL.iter().find(|encoding| encoding.name() == name);
        let encoding = encoding.ok_or("no such encoding")?;
        let key = (path, name);
        let length = encoding.table_bytes(words, dimensions) as usize;
        let bytes = match self.table.take() {
            Some((made, bytes)) if made == key => bytes,
            _ => {
                let mut bytes = MmapMut::map_anon(length)?;
                // NumPy asks for huge pages for the peer's table.
                #[cfg(target_os = "linux")]
                bytes.advise(memmap2::Advice::HugePage)?;
                encoding.write_table(&rows(&space, 0..words), dimensions, &mut bytes);
                bytes
            }
        };
        let bytes = &self.table.insert((key, bytes)).1;
        let table = Table::parse(bytes).ok_or("no table")?;
        let vector = rows(&space, 0..1);
        let mut scratch = vec![0.0; dimensions];
        let mut scores = vec![1.0; words.next_multiple_of(BLOCK_ROWS)];
        let mut query = Queries::new(table, 1, Arithmetic::Float, &mut &mut scratch[..])?;
        let (seconds, ()) = timed(|| {
            query.set(0, &vector);
            for (block, scores) in scores.chunks_mut(BLOCK_ROWS).enumerate() {
                query.score(block * BLOCK_ROWS, scores);
            }
        });
        Ok((seconds, json!(scores[..words.min(1000)])))
    }
}

/// So many multiply-adds in registers, with enough apart to hide their latency.
struct MultiplyAdds(usize);

impl Job for MultiplyAdds {
    type Output = f32;

    #[inline(always)]
    fn run<S: Simd>(self, s: S) -> f32 {
        let mut sums = black_box([s.splat(1.0); 12]);
        let half = s.splat(black_box(0.5));
        for _ in 0..self.0 / (sums.len() * S::LANES) {
            for sum in &mut sums {
                *sum = s.mul_add(*sum, half, half);
            }
        }
        let mut total = half;
        for sum in sums {
            total = s.add(total, sum);
        }
        s.sum(total)
    }
}

/// Touches each cache line once.
struct Read<'a>(&'a [f32]);

impl Job for Read<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<S: Simd>(self, s: S) -> f32 {
        let mut largest = s.splat(0.0);
        for line in self.0.chunks_exact(16) {
            s.prefetch(line.as_ptr().wrapping_add(1024).cast());
            largest = s.max(largest, s.read(line));
        }
        s.sum(largest)
    }
}

fn main() -> Result<()> {
    if !std::env::args().any(|flag| flag == "--serve") {
        eprintln!("bench/peers.py runs this benchmark");
        return Ok(());
    }
    let mut timer = Timer::default();
    for line in std::io::stdin().lines() {
        let (seconds, result) = timer.answer(serde_json::from_str(&line?)?)?;
        println!("{}", json!({ "seconds": seconds, "result": result }));
    }
    Ok(())
}
