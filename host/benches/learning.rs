//! Times one word's learning, once for each line of standard input, so that `bench/cwi.py` can
//! take turns with it. A line names a method; the answer is a line of JSON.

use std::error::Error;
use std::time::Instant;

use wug::{Learner, Method, Options, Space};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|flag| flag != "--bench").collect();
    let [space, sentence] = &arguments[..] else {
        eprintln!("bench/cwi.py runs this benchmark");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let space = Space::open(space)?;
    for method in std::io::stdin().lines() {
        let method = Method::from_name(&method?).ok_or("no such method")?;
        let started = Instant::now();
        let learned = Learner::new(&space, Options::new(method))?.learn("wampimuk", &[sentence])?;
        let seconds = started.elapsed().as_secs_f64();
        println!("{}", serde_json::json!({ "seconds": seconds, "sentence": learned.sentences[0] }));
    }
    Ok(())
}
