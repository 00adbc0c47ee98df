use wug_core::Random;
use wug_runtime::Error;

use super::check::assert_gradient;
use super::*;

/// More than one block of the optimiser's.
const ROWS: u32 = 2500;

const SCHEDULE: Schedule = Schedule { targets: 6000, rate: 0.05, warm_up: 0.1 };

/// Predicts `slope * input + offsets[row]`.
#[derive(Clone, Debug, PartialEq)]
struct Lines {
    slope: [f32; 1],
    offsets: Vec<f32>,
}

struct Point {
    row: u32,
    input: f32,
    output: f32,
}

impl Model for Lines {
    const NAME: &'static str = "lines";
    type Shard = Vec<Point>;
    type Scratch = ();

    fn weights(&mut self) -> Weights<'_> {
        let offsets =
            Table { weights: &mut self.offsets, width: 1, rate_factor: 20.0, initial_squares: 1.0 };
        Weights { parts: vec![Part::new(&mut self.slope)], tables: vec![offsets] }
    }

    fn add_gradient(&self, points: &Vec<Point>, (): &mut (), gradient: &mut Gradient) -> f64 {
        let mut loss = 0.0;
        for &Point { row, input, output } in points {
            let miss = self.slope[0] * input + self.offsets[row as usize] - output;
            gradient.parts[0][0] += miss * input;
            gradient.tables[0].row_mut(row)[0] += miss;
            loss += 0.5 * f64::from(miss).powi(2);
        }
        loss
    }
}

fn untrained() -> Lines {
    Lines { slope: [0.0], offsets: vec![0.25; ROWS as usize] }
}

/// Points with a slope of two, on every thousandth row, whose offset is its number of thousands.
fn round(number: u64) -> Result<Vec<Batch<Vec<Point>>>> {
    let random = &mut Random::stream(1, number);
    let mut point = || {
        let thousands = random.below(3);
        let input = 2.0 * random.unit() - 1.0;
        Point { row: 1000 * thousands + 100, input, output: 2.0 * input + thousands as f32 }
    };
    let mut shard = || (0..4).map(|_| point()).collect();
    Ok((0..10).map(|_| Batch { shards: (0..5).map(|_| shard()).collect(), targets: 20 }).collect())
}

fn trained(checkpoint: Option<Checkpoint<'_>>) -> Lines {
    let mut model = untrained();
    train(&mut model, &SCHEDULE, checkpoint, round).unwrap();
    model
}

#[test]
fn parts_and_the_rows_that_are_met_reach_the_optimum_and_other_rows_stay() {
    assert_gradient(&mut untrained(), &round(0).unwrap()[0].shards[0], 1e-3);
    let model = trained(None);
    assert!((model.slope[0] - 2.0).abs() < 0.01, "{:?}", model.slope);
    for (row, &offset) in model.offsets.iter().enumerate() {
        match row % 1000 {
            100 => assert!((offset - (row / 1000) as f32).abs() < 0.01, "{row}: {offset}"),
            _ => assert_eq!(offset, 0.25),
        }
    }
}

#[test]
fn the_rate_rises_and_then_falls_to_zero() {
    let rates = [0, 280, 580, 3000, 6000].map(|done| SCHEDULE.rate(done, 20) / SCHEDULE.rate);
    let expected = [1.0 / 30.0, 0.5, 1.0 - 580.0 / 6000.0, 0.5, 0.0];
    assert!(rates.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{rates:?}");
    assert_eq!(Schedule { warm_up: 0.0, ..SCHEDULE }.rate(0, 20), SCHEDULE.rate);
}

#[test]
fn threads_change_only_the_rounding() {
    let [alone, shared] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut model = untrained();
        let short = Schedule { targets: 100, ..SCHEDULE };
        let progress = pool.install(|| train(&mut model, &short, None, round)).unwrap();
        [model.slope[0], model.offsets[2100], progress.loss as f32]
    });
    let close = alone.iter().zip(shared).all(|(a, b)| (a / b - 1.0).abs() < 1e-5);
    assert!(close, "{alone:?} {shared:?}");
}

#[test]
fn a_resumed_run_goes_on_from_its_last_round_and_ends_just_as_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("saved");
    let checkpoint = Some(Checkpoint { path, identity: 7, interval: std::time::Duration::ZERO });
    let failing = |number| if number < 4 { round(number) } else { Err(Error::request("cut")) };
    assert!(train(&mut untrained(), &SCHEDULE, checkpoint, failing).is_err());

    let mut resumed = untrained();
    let remaining = |number| {
        assert!(number >= 4);
        round(number)
    };
    let progress = train(&mut resumed, &SCHEDULE, checkpoint, remaining).unwrap();
    assert_eq!([progress.rounds, progress.steps, progress.targets], [30, 300, 6000]);
    assert_eq!(resumed, trained(None));
    assert_eq!(resumed, trained(checkpoint), "a finished run's checkpoint holds its result");
}

#[test]
fn a_loss_that_is_not_finite_ends_the_run() {
    let mut model = Lines { slope: [f32::INFINITY], ..untrained() };
    let fault = train(&mut model, &SCHEDULE, None, round).err().unwrap();
    assert!(fault.to_string().contains("lines diverged"), "{fault}");
}

#[test]
fn a_few_empty_rounds_are_passed_over_but_endless_ones_end_the_run() {
    let sparse = |number: u64| if number % 100 == 99 { round(number) } else { Ok(Vec::new()) };
    assert_eq!(train(&mut untrained(), &SCHEDULE, None, sparse).unwrap().steps, 300);
    let endless = train(&mut untrained(), &SCHEDULE, None, |_| Ok(Vec::new()));
    assert!(matches!(endless, Err(Error::TooLittleText(_))));
}
