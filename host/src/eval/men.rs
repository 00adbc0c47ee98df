//! MEN, and any other list of rated word pairs.

use std::path::Path;

use serde::Serialize;
use wug_core::cosine;

use super::statistics::spearman;
use crate::{Error, Result, Space, files};

/// How well cosines agree with people's ratings.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Correlation {
    /// The items that were scored.
    pub items: usize,
    /// The items that were left out.
    pub skipped: usize,
    /// Spearman's correlation.
    pub spearman: f64,
}

pub(crate) struct RatedPair {
    pub words: [String; 2],
    pub rating: f64,
}

/// Reads lines of two words and a rating, separated by white space, commas or semicolons.
pub(crate) fn read_pairs(path: &Path) -> Result<Vec<RatedPair>> {
    let (mut pairs, mut headed) = (Vec::new(), false);
    files::for_each_line(path, |line| {
        // The first separator that gives three fields, so that a decimal comma is left whole.
        let split = |separator: char| -> Vec<&str> {
            let fields = line.split(separator).map(|field| field.trim().trim_matches('"'));
            fields.filter(|field| !field.is_empty()).collect()
        };
        if line.starts_with('#') || line.chars().all(|c| ",;\"".contains(c)) {
            return Ok(());
        }
        let fields = ['\t', ';', ' ', ','].into_iter().map(split).find(|fields| fields.len() == 3);
        let Some([first, second, rating]) = fields.as_deref() else {
            return Err("expected two words and a rating".into());
        };
        match rating.replace(',', ".").parse::<f64>() {
            Ok(rating) if rating.is_finite() => {
                pairs.push(RatedPair {
                    words: [first, second].map(|word| word.to_string()),
                    rating,
                });
            }
            Err(_) if pairs.is_empty() && !headed => headed = true,
            _ => return Err(format!("the rating \"{rating}\" is not a number")),
        }
        Ok(())
    })?;
    Ok(pairs)
}

/// Scores the space's own vectors on a file of rated pairs. A pair with an unknown word is skipped.
pub fn men(space: &Space, path: impl AsRef<Path>) -> Result<Correlation> {
    let path = path.as_ref();
    let pairs = read_pairs(path)?;
    let score = |RatedPair { words: [first, second], rating }: &RatedPair| {
        Some((f64::from(cosine(&space.vector(first)?, &space.vector(second)?)), *rating))
    };
    let (cosines, ratings): (Vec<f64>, Vec<f64>) = pairs.iter().filter_map(score).unzip();
    let (items, total) = (cosines.len(), pairs.len());
    let spearman = spearman(&cosines, &ratings).ok_or_else(|| {
        Error::content(
            path,
            format!("the space knows {items} of {total} pairs: too few for a correlation"),
        )
    })?;
    Ok(Correlation { items, skipped: total - items, spearman })
}
