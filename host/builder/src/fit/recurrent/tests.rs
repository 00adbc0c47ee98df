use wug_core::network::Readout;
use wug_core::text::{Mark, Marks};
use wug_core::{Encoding, Random, Table, cosine};
use wug_runtime::space::{Section, decoded};
use wug_runtime::{Learner, Method, Options, Space};

use super::layers::Size;
use super::model::{Network, Shard};
use super::readout::FittedReadout;
use super::rows::Rows;
use super::text::{Answer, Example, Line, Target, Text, Word, tokens};
use crate::fit::training::Model;
use crate::fit::training::check::assert_gradient;

const WORDS: usize = 300;
const SIZE: Size = Size { dimensions: 6, units: 5, hidden: 7, words: 4 };

/// Has enough words for the later ones to be rare, and so to be copied.
fn space(dimensions: usize) -> Space {
    let random = &mut Random::new(1);
    let words: Vec<String> = (0..WORDS).map(|row| format!("w{row}")).collect();
    let vectors = (0..WORDS * dimensions).map(|_| random.unit() - 0.4).collect();
    Space::from_vectors(&words, vectors, None).unwrap()
}

/// A network in which no part is still at zero.
fn network(space: &Space, size: Size, trains_rows: bool) -> Network<'_> {
    let random = &mut Random::new(2);
    let rows = Rows::new(space, trains_rows.then(|| decoded(&space.view().meaning())));
    let offsets = (0..WORDS).map(|_| random.unit()).collect();
    let mut network = Network::new(space, rows, offsets, size, random);
    let mut arrays = network.weights().arrays();
    arrays.truncate(arrays.len() - if trains_rows { 2 } else { 0 });
    for weight in arrays.into_iter().flatten() {
        *weight += 0.6 * (random.unit() - 0.5);
    }
    network
}

/// Targets at both ends and between, in sentences of several lengths.
fn examples() -> Vec<Example> {
    let sentences: [(&[u32], &[usize]); 3] = [
        (&[90, 1, u32::MAX, 200, 3], &[0, 3, 4]),
        (&[2, 70], &[1]),
        (&[0, 150, 80, 1, 2, 290, 1], &[1, 2]),
    ];
    let example = |(rows, places): (&[u32], &[usize])| {
        let word = |(at, &row): (usize, &u32)| Word {
            row: Some(row).filter(|&row| row != u32::MAX),
            marks: Marks::new(Mark::ALL[at], Mark::ALL[at + 1], at == 1),
        };
        let target = |&at: &usize| Target { named: at == 2, ..Target::new(at, rows[at]) };
        Example {
            words: rows.iter().enumerate().map(word).collect(),
            targets: places.iter().map(target).collect(),
        }
    };
    sentences.map(example).into()
}

#[test]
fn the_gradient_matches_finite_differences() {
    let space = space(SIZE.dimensions);
    let mut examples = examples();
    examples[1].targets[0].answers =
        vec![Answer { row: 70, share: 0.7 }, Answer { row: 5, share: 0.3 }];
    let shard = Shard { examples, choices: vec![3, 5, 6, 70, 80, 90, 150, 200], seed: 1 };
    for trains_rows in [false, true] {
        let mut network = network(&space, SIZE, trains_rows);
        network.dropout = 0.2;
        assert_gradient(&mut network, &shard, 4e-3);
    }
}

#[test]
fn training_and_the_core_give_the_same_evidence() {
    check_against_the_core(false);
    check_against_the_core(true);
}

fn check_against_the_core(trains_rows: bool) {
    let size = Size { dimensions: 40, units: 35, hidden: 50, words: 4 };
    let space = space(size.dimensions);
    let mut network = network(&space, size, trains_rows);
    network.dropout = 0.0;
    network.rows.are_rounded = trains_rows;
    let examples = examples();
    let trained = network.forward(&examples, 0, &mut Default::default()).1.evidence;

    let prior = vec![0.0; size.dimensions];
    let mut sections = network.layers.sections();
    let sizes = sections.iter().map(|section| section.bytes.len() as u64);
    assert!(sizes.eq(size.section_bytes()));
    sections.push(FittedReadout { readout: Readout::default(), prior }.section());
    let fitted = if trains_rows { network.rows.into_space(&space).unwrap() } else { space.clone() };
    let fitted = fitted.with_sections(sections).unwrap();
    let learner = Learner::new(&fitted, Options::new(Method::Wug)).unwrap();

    let slots = examples.iter().flat_map(|e| e.targets.iter().map(|t| tokens(&e.words, t.at)));
    for (mut tokens, trained) in slots.zip(trained.chunks(size.dimensions)) {
        let stored = learner.evidence(&mut tokens).unwrap().unwrap();
        assert!(cosine(&stored, trained) > 0.999, "{}", cosine(&stored, trained));
    }
}

#[test]
fn four_bits_store_rounded_rows_as_training_saw_them() {
    let space = space(40);
    let rows = Rows { are_rounded: true, ..Rows::new(&space, None) };
    let mut direction = [0.0; 40];
    for row in 0..WORDS as u32 {
        rows.read_direction(row, &mut direction);
        let section = Section::table(*b"TEST", Encoding::I4, &direction, direction.len());
        let stored = decoded(&Table::parse(&section.bytes).unwrap());
        assert!(cosine(&stored, &direction) > 0.99999, "{row}");
    }
}

#[test]
fn a_line_keeps_its_marks_and_its_answer() {
    let space = space(2);
    let folder = tempfile::tempdir().unwrap();
    let paths = [folder.path().join("corpus")];
    let lines = "W1, zorp W2?\nw3 ___ ___ w4.\tW5\nw6 ___\tunheard\nw7\tw8 ___\n\
                 w3 w5 ___ w4\tw9 0.5 unheard 0.2 w1 3e-1\nw6 ___\tw1 much\nw3, w5 w9 w4\n";
    std::fs::write(&paths[0], lines).unwrap();
    let mut lines = Vec::new();
    Text::read(&paths, &space).unwrap().for_each_line([0], |line| lines.push(line)).unwrap();

    let rows = |line: &Line| line.words.iter().map(|word| word.row).collect::<Vec<_>>();
    let [plain, answered, unanswered, soft, filled] = &lines[..] else {
        panic!("{} lines", lines.len())
    };
    assert_eq!(rows(plain), [Some(1), None, Some(2)]);
    assert_eq!(plain.words[0].marks, Marks::new(Mark::None, Mark::Comma, false));
    assert_eq!(plain.words[2].marks, Marks::new(Mark::None, Mark::Question, true));
    assert_eq!(rows(answered), [Some(3), None, None, Some(4)]);
    let answers = |line: &Line| line.slot.as_ref().map(|slot| (slot.at, slot.answers.clone()));
    let answer = |row, share| Answer { row, share };
    assert_eq!(answers(answered), Some((1, vec![answer(5, 1.0)])));
    assert_eq!(answers(soft), Some((2, vec![answer(9, 0.5), answer(1, 0.3)])));
    assert_eq!(soft.hash(), filled.hash());
    assert_eq!(rows(unanswered), [Some(7), Some(8), None]);
    assert!(plain.slot.is_none() && unanswered.slot.is_none());
}
