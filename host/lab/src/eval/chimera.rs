//! The chimera task: a made-up word's similarity to a few probes, against people's ratings.

use std::path::Path;

use wug_core::cosine;
use wug_runtime::{Error, Result, Space, require};

use super::items::{self, Item, Prepared, Run};
use super::lines::{is_column_name, read_rows, wrong_fields};
use super::ranking::ranking_space;
use super::scores::{Correlation, Coverage, Scores};
use super::statistics::spearman;
use super::{Candidate, EvalOptions};

/// Items, and for each its probes with their ratings.
#[derive(Default)]
pub(crate) struct Chimeras {
    pub items: Vec<Item>,
    probes: Vec<Vec<(String, f64)>>,
}

impl Chimeras {
    /// Reads lines of an id, sentences separated by `@@`, probes and ratings, with tabs between.
    pub fn read(space: &Space, paths: &[impl AsRef<Path>]) -> Result<Self> {
        let is_header = |fields: &[&str]| matches!(fields, [_, _, _, name] if is_column_name(name));
        let chimera = |fields: &[&str]| match fields {
            [id, sentences, probes, ratings] => Ok((
                Item::new(space, id, String::new(), sentences)?,
                rated_probes(probes, ratings)?,
            )),
            found => Err(wrong_fields("an id, sentences, probes and ratings", found)),
        };
        let mut all = Self::default();
        for path in paths {
            let (items, probes): (Vec<_>, Vec<_>) =
                read_rows(path.as_ref(), "items", is_header, chimera)?.into_iter().unzip();
            all.items.extend(items);
            all.probes.extend(probes);
        }
        Ok(all)
    }

    /// Each item's correlation, without the probes that the space lacks.
    pub fn score(
        &mut self,
        candidate: &Candidate,
        options: &EvalOptions,
        prepared: &mut Prepared,
    ) -> Result<Scores> {
        let judge = ranking_space(candidate.space(), options.parent.as_ref())?;
        let runs = items::learn(candidate, &mut self.items, options, prepared)?;
        let known = |(probe, rating): &(String, f64)| Some((judge.vector(probe)?, *rating));
        let probes: Vec<(Vec<Vec<f32>>, Vec<f64>)> = (self.probes.iter().take(self.items.len()))
            .map(|probes| probes.iter().filter_map(known).unzip())
            .collect();
        let correlate = |run: Run| {
            let mut by_item = vec![None; probes.len()];
            for (item, vector) in run {
                let (vectors, ratings) = &probes[item];
                let cosines = vectors.iter().map(|probe| f64::from(cosine(&vector, probe)));
                by_item[item] = spearman(&cosines.collect::<Vec<_>>(), ratings);
            }
            by_item
        };
        Ok(Scores { runs: runs.into_iter().map(correlate).collect() })
    }
}

fn rated_probes(probes: &str, ratings: &str) -> Result<Vec<(String, f64)>, String> {
    let [probes, ratings] =
        [probes, ratings].map(|list| list.split(',').map(str::trim).collect::<Vec<_>>());
    if probes.len() != ratings.len() {
        return Err(format!(
            "there are {} probes but {} ratings: separate both with commas, and write decimals \
             with a point",
            probes.len(),
            ratings.len()
        ));
    }
    let rate = |(probe, rating): (&str, &str)| match rating.parse::<f64>() {
        Ok(rating) if rating.is_finite() => Ok((probe.to_owned(), rating)),
        _ => Err(format!("the rating \"{rating}\" is not a number")),
    };
    probes.into_iter().zip(ratings).map(rate).collect()
}

/// Learns each chimera of the files, and averages the items' correlations.
///
/// An item is skipped if its known probes leave the correlation undefined.
pub fn chimera(
    method: impl Into<Candidate>,
    paths: &[impl AsRef<Path>],
    options: &EvalOptions,
) -> Result<Correlation> {
    let candidate = &options.checked(method)?;
    require!(!paths.is_empty(), BadOption, "give at least one file");
    let mut chimeras = Chimeras::read(candidate.space(), paths)?;
    let prepared = &mut Prepared::default();
    let scores = chimeras.score(candidate, options, prepared)?;
    if let Coverage { items: 0, skipped: total } = scores.coverage() {
        let cause =
            format!("none of its {total} items has a context and two probes that the space knows");
        return Err(Error::content(paths[0].as_ref(), cause));
    }
    let other = options.versus.as_ref();
    let theirs = other.map(|other| chimeras.score(&other.into(), options, prepared)).transpose()?;
    Ok(Correlation::new(&scores, other.zip(theirs.as_ref())))
}
