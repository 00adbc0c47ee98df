//! The summaries that the benchmarks report.

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The share of `outcomes` that are true, if there are any.
pub(super) fn share(outcomes: impl Iterator<Item = bool>) -> Option<f64> {
    Some(mean(&outcomes.map(f64::from).collect::<Vec<_>>())).filter(|share| share.is_finite())
}

/// The sample standard deviation, if there are at least two values.
pub(crate) fn deviation(values: &[f64]) -> Option<f64> {
    // From the first value rather than from zero, so that equal values give exactly none.
    let offsets: Vec<f64> = values.iter().map(|value| value - values[0]).collect();
    let middle = mean(&offsets);
    let squares: f64 = offsets.iter().map(|offset| (offset - middle).powi(2)).sum();
    (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt())
}

/// The value that has this share of the others below it, interpolated. Reorders `values`.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let place = share * last as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = above.iter().copied().reduce(f64::min).unwrap_or(below);
    below + (above - below) * place.fract()
}

/// Spearman's correlation with ties averaged, or `None` if either side is constant.
pub(crate) fn spearman(a: &[f64], b: &[f64]) -> Option<f64> {
    Some(mean_product(&standard_ranks(a)?, &standard_ranks(b)?))
}

/// Spearman's correlation of the pairs that are present, as a score for each of them.
///
/// A score is the correlation plus that pair's influence on it, so the scores' mean is the
/// correlation, and resampling them is a bootstrap that need not rank again.
pub(crate) fn spearman_by_pair(pairs: &[Option<(f64, f64)>]) -> Vec<Option<f64>> {
    let (a, b): (Vec<f64>, Vec<f64>) = pairs.iter().flatten().copied().unzip();
    let Some((a, b)) = standard_ranks(&a).zip(standard_ranks(&b)) else {
        return vec![None; pairs.len()];
    };
    let whole = mean_product(&a, &b);
    let mut scores = a.iter().zip(&b).map(|(a, b)| whole + a * b - whole * (a * a + b * b) / 2.0);
    pairs.iter().map(|pair| pair.and_then(|_| scores.next())).collect()
}

/// The chance that a true case scores above a false one, with ties as half, if there are both.
pub(crate) fn area_under_curve(cases: &[(f64, bool)]) -> Option<f64> {
    let (scores, truths): (Vec<f64>, Vec<bool>) = cases.iter().copied().unzip();
    let ranks = centred_ranks(&scores).into_iter().zip(truths);
    let true_ranks: Vec<f64> = ranks.filter_map(|(rank, truth)| truth.then_some(rank)).collect();
    let pairs = true_ranks.len() * (cases.len() - true_ranks.len());
    (pairs > 0).then(|| 0.5 + true_ranks.iter().sum::<f64>() / pairs as f64)
}

fn mean_product(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64
}

/// Ranks with a mean of zero and a variance of one.
fn standard_ranks(values: &[f64]) -> Option<Vec<f64>> {
    let ranks = centred_ranks(values);
    let spread = mean_product(&ranks, &ranks).sqrt();
    (spread > 0.0).then(|| ranks.iter().map(|rank| rank / spread).collect())
}

fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let rank = (2 * below + tied.len()) as f64 / 2.0 - values.len() as f64 / 2.0;
        tied.iter().for_each(|&at| ranks[at] = rank);
        below += tied.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use wug_core::Random;

    use super::*;

    #[test]
    fn scores_by_pair_vary_as_a_bootstrap_that_ranks_again_does() {
        let mut random = Random::new(3);
        let mut draw = || f64::from(random.unit());
        let pair = |_| Some(draw()).map(|rating| (rating, rating + 2.0 * draw()));
        let mut pairs: Vec<_> = (0..300).map(pair).collect();
        let plain = |pairs: Vec<(f64, f64)>| {
            let (a, b): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
            spearman(&a, &b).unwrap()
        };
        let present: Vec<_> = pairs.iter().flatten().copied().collect();
        let resample = |_| plain((0..300).map(|_| present[random.below(300) as usize]).collect());
        let expected = deviation(&(0..500).map(resample).collect::<Vec<_>>()).unwrap();

        pairs.insert(7, None);
        let scores = spearman_by_pair(&pairs);
        assert_eq!(scores[7], None);
        let scores: Vec<f64> = scores.into_iter().flatten().collect();
        assert!((mean(&scores) - plain(present)).abs() < 1e-12);
        let error = deviation(&scores).unwrap() / 300f64.sqrt();
        assert!((error / expected - 1.0).abs() < 0.12, "{error} against {expected}");
    }

    #[test]
    fn spearman_averages_ties_and_is_undefined_for_a_constant() {
        let tied = spearman(&[1.0, 2.0, 2.0, 9.0], &[1.0, 3.0, 2.0, 4.0]).unwrap();
        assert!((tied - 0.9f64.sqrt()).abs() < 1e-12);
        assert_eq!(spearman(&[1.0, 2.0], &[9.0, -1.0]), Some(-1.0));
        assert_eq!(spearman(&[1.0, 1.0], &[1.0, 2.0]), None);
    }

    #[test]
    fn the_area_under_the_curve_counts_pairs_in_order_and_ties_as_half() {
        let cases = [(0.9, true), (0.5, true), (0.5, false), (0.1, false), (0.7, false)];
        assert_eq!(area_under_curve(&cases), Some(4.5 / 6.0));
        assert_eq!(area_under_curve(&cases[..2]), None);
        assert_eq!(area_under_curve(&[]), None);
    }

    #[test]
    fn the_median_of_an_even_count_is_between_the_middle_two() {
        assert_eq!(quantile(&mut [9.0, 1.0, 4.0], 0.5), 4.0);
        assert_eq!(quantile(&mut [9.0, 1.0, 4.0, 2.0], 0.5), 3.0);
    }
}
