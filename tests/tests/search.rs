//! Every quick search against a plain one.

use wug::{Learner, Method, Options, PruneOptions, Space};
use wug_core::{Arithmetic, Random, cosine};

/// The vectors of `count` words from all over the space, end to end.
fn queries(space: &Space, count: usize) -> Vec<f32> {
    let view = space.view();
    let vector = |query| space.vector(view.word((query * view.words() / count) as u32)).unwrap();
    (0..count).flat_map(vector).collect()
}

fn plain(space: &Space, vector: &[f32], count: usize) -> Vec<f32> {
    let mut row = vec![0.0; vector.len()];
    let similarity = |index| {
        space.view().meaning().read(index, &mut row);
        cosine(vector, &row)
    };
    let mut all: Vec<f32> = (0..space.view().words() as u32).map(similarity).collect();
    all.sort_by(|a, b| b.total_cmp(a));
    all.truncate(count);
    all
}

#[test]
fn a_batch_finds_what_a_plain_scan_does_however_it_is_shared_out() {
    let space = Space::built_in().unwrap();
    let dimensions = space.view().dimensions();
    for count in [0, 1, 5, 450] {
        let vectors = queries(&space, count);
        let found = space.nearest_to_each(&vectors, 10).unwrap();
        assert_eq!(found.len(), count);
        for (found, vector) in found.iter().zip(vectors.chunks(dimensions)).step_by(64) {
            let expected = plain(&space, vector, 10);
            assert_eq!(found.len(), 10);
            assert!(found.iter().zip(expected).all(|(a, b)| (a.similarity - b).abs() < 1e-5));
        }
    }
    assert!(space.nearest_to_each(&vec![1.0; dimensions + 1], 10).is_err());
}

#[test]
fn a_chips_search_by_groups_keeps_98_in_100_of_the_nearest_five() {
    let whole = Space::built_in().unwrap();
    let mut options = PruneOptions::new(640 << 10);
    options.methods = vec![Method::Bag];
    options.dimensions = Some(72);
    let space = wug::prune(&whole, &options).unwrap();
    assert!(space.info().parts.iter().any(|part| part.name == "search groups"));
    let view = space.view();
    let random = &mut Random::new(1);
    let learner = Learner::new(&space, Options::new(Method::Bag)).unwrap();
    let mut scratch = vec![0.0; view.nearest_scratch_len()];
    let mut kept = 0;
    for _ in 0..200 {
        // A word's own vector, and that of a word learned from its neighbours and a stray word.
        let [topic, stray] = [(); 2].map(|()| view.word(random.below(view.words() as u32)));
        let own = space.vector(topic).unwrap();
        let near = &space.nearest_to_each(&own, 30).unwrap()[0];
        let sentence = format!("___ {} {} {stray}", near[9].word, near[29].word);
        for vector in [own, learner.learn("wampimuk", &[sentence]).unwrap().vector] {
            let [mut exact, mut quick] = [[wug_core::Neighbour::default(); 5]; 2];
            view.nearest(&vector, &|_| true, Arithmetic::Integer, &mut scratch, &mut exact)
                .unwrap();
            view.nearest_quickly(&vector, &|_| true, &mut scratch, &mut quick).unwrap();
            kept += exact.iter().filter(|found| quick.contains(found)).count();
        }
    }
    assert!(kept >= 1960, "{kept} of 2000");
}
