//! wug's side of `bench/peers.py`. The first line of standard input is a request in JSON. For each
//! later line it times that work once, so that a peer can take turns with it.

use std::hint::black_box;
use std::io::stdin;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;
use wug::{Cwi, Encoding, Labels, Learner, Lexicon, MaskedModel, Method, Options, Space};
use wug_core::kernel::{BLOCK_ROWS, Isa, Job, Queries, Simd};
use wug_core::{Arithmetic, Table, TableKind::CbowOutput};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    work: String,
    /// Without one, the built-in space.
    space: Option<String>,
    /// Of a method, an encoding or a file of labels.
    name: String,
    model: Option<String>,
    texts: Vec<String>,
    /// The sentences in a batch, the words of a context, or the queries.
    count: usize,
}

fn main() -> Result<()> {
    if !std::env::args().any(|flag| flag == "--serve") {
        eprintln!("bench/peers.py runs this benchmark");
        return Ok(());
    }
    let request = stdin().lines().next().ok_or("no request")??;
    let Request { work, space, name, model, texts, count } = serde_json::from_str(&request)?;
    let space = space.map_or_else(Space::built_in, Space::open)?;
    let view = space.view();
    match &*work {
        "learn" => {
            let method = Method::from_name(&name).ok_or("no such method")?;
            let mut learner = Learner::new(&space, Options::new(method))?;
            if let Some(model) = model {
                learner = learner.with_masked_model(&MaskedModel::open(model)?);
            }
            let guesses = |batch| Ok(learner.learn("zorp", batch)?.guesses);
            // A sentence without a known word has no guesses.
            let or_none = |guesses: wug::Result<_>| match guesses {
                Err(wug::Error::NoContext(_)) => Ok(Vec::new()),
                guesses => guesses,
            };
            serve(|| texts.chunks(count).map(guesses).map(or_none).collect::<wug::Result<Vec<_>>>())
        }
        "match" => {
            let learner = Learner::new(&space, Options::new(Method::Wug))?;
            let lexicon = Lexicon::new(&space);
            let labels = Labels::open(&learner, wug::Task::Match, &lexicon, name)?;
            let first =
                |text| Ok(labels.match_request(&lexicon, text)?.labels.swap_remove(0).label);
            serve(|| texts.iter().map(String::as_str).map(first).collect::<wug::Result<Vec<_>>>())
        }
        "cwi" => {
            let words = |text| Ok(space.informativeness("zorp", text, Cwi::Exact)?.context);
            serve(|| texts.iter().map(String::as_str).map(words).collect::<wug::Result<Vec<_>>>())
        }
        // The two things that bound the time of exact CWI.
        "multiply" => {
            let table = view.table(CbowOutput).ok_or("no CBOW table")?;
            serve(|| Ok(Isa::best().run(MultiplyAdds(count * table.rows() * table.dimensions()))))
        }
        "read" => {
            let bytes = view.section(CbowOutput.tag()).ok_or("no CBOW table")?;
            let floats = bytemuck::cast_slice(&bytes[..bytes.len() / 1024 * 1024]);
            serve(|| Ok(Isa::best().run(Read(floats))))
        }
        // The neighbours of every hundredth row, in a circle.
        "nearest" => {
            let row = |query| space.row_vector((query * 100 % view.words()) as u32);
            let vectors: Vec<f32> = (0..count).flat_map(row).collect();
            serve(|| space.nearest_to_each(&vectors, 10))
        }
        "dots" => dots(&space, &name),
        _ => Err("no such work".into()),
    }
}

fn serve<T: Serialize>(mut work: impl FnMut() -> wug::Result<T>) -> Result<()> {
    for _ in stdin().lines() {
        let started = Instant::now();
        let result = black_box(work()?);
        let seconds = started.elapsed().as_secs_f64();
        println!("{}", json!({ "seconds": seconds, "result": result }));
    }
    Ok(())
}

/// The first row of a space's meaning table against all of them. It gives the first thousand.
fn dots(space: &Space, encoding: &str) -> Result<()> {
    let encoding =
        Encoding::ALL.iter().find(|it| it.name() == encoding).ok_or("no such encoding")?;
    let [words, dimensions] = [space.view().words(), space.view().dimensions()];
    let rows: Vec<f32> = (0..words as u32).flat_map(|row| space.row_vector(row)).collect();
    let mut bytes = memmap2::MmapMut::map_anon(encoding.table_bytes(words, dimensions) as usize)?;
    // NumPy asks for huge pages for the peer's table.
    #[cfg(target_os = "linux")]
    bytes.advise(memmap2::Advice::HugePage)?;
    encoding.write_table(&rows, dimensions, &mut bytes);
    let table = Table::parse(&bytes).ok_or("no table")?;
    let mut scratch = vec![0.0; dimensions];
    let mut scores = vec![1.0; words.next_multiple_of(BLOCK_ROWS)];
    let mut query = Queries::new(table, 1, Arithmetic::Float, &mut &mut scratch[..])?;
    serve(|| {
        query.set(0, &rows[..dimensions]);
        for (block, scores) in scores.chunks_mut(BLOCK_ROWS).enumerate() {
            query.score(block * BLOCK_ROWS, scores);
        }
        Ok(scores[..words.min(1000)].to_vec())
    })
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
