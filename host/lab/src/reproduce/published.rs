//! The figures that the two papers print.

use wug_runtime::Method::{self, *};

use super::task::{Column, INCREMENTAL, ONE_SHOT, columns};
use super::{Paper, document::Figure};

/// A row of Tables 1 and 2 of Kabbach et al., or of Table 1 of Liu et al.
pub(super) struct PublishedRow {
    pub name: &'static str,
    /// `None` for a row that the paper only quotes.
    pub method: Option<Method>,
    figures: &'static str,
}

impl PublishedRow {
    pub fn figure(&self, column: Column) -> Option<Figure> {
        let at = columns(&[ONE_SHOT, INCREMENTAL].concat()).iter().position(|it| *it == column)?;
        let text = self.figures.split('\t').nth(at)?;
        let (value, deviation) = text.split_once('±').unwrap_or((text, ""));
        let decimals = value.split_once('.').map_or(0, |(_, digits)| digits.len());
        let figure = Figure::new(value.parse().ok()?, decimals);
        Some(Figure { deviation: deviation.parse().ok(), ..figure })
    }
}

impl Paper {
    pub(super) fn rows(self) -> impl Iterator<Item = PublishedRow> {
        include_str!("published.tsv").lines().filter_map(move |line| {
            let (name, figures) = line.strip_prefix(&format!("{self:?}\t"))?.split_once('\t')?;
            Some(PublishedRow { name, method: Method::from_name(name), figures })
        })
    }

    pub(super) fn has(self, method: Method) -> bool {
        self.rows().any(|row| row.method == Some(method))
    }
}

/// The tokens of Herbelot and Baroni's corpus. That of Kabbach et al. is a later, larger Wikipedia.
pub(super) const CORPUS_TOKENS: f64 = 1.6e9;

/// The rank of "honeywell" under each filter, in section 5.1 of Kabbach et al.
pub(super) const HONEYWELL: [(Method, f64); 4] =
    [(Sum, 383.0), (SumRandom, 192.0), (SumSelf, 170.0), (SumCwi, 85.0)];

/// Table 2 of Liu et al.: a chimera's sentence, and its neighbours by two methods.
pub(super) const ELEPHANT_BISON: &str = "but his pleasure soon turns to distress when he sees \
                                         that a baby ___ is stuck in the mud and drowning";
pub(super) const NEIGHBOURS: [(Method, &str); 2] = [
    (Isf, "drowning, drown, drowns, shoos, undresses"),
    (Substitutes, "civet, tapir, langur, crocodile, opossum"),
];

/// Appendix B of Liu et al.: deviations over CRW's trials, at 1 to 128 contexts.
pub(super) const CRW_DEVIATIONS: [(Method, [f64; 8]); 5] = [
    (Additive, [0.0357, 0.0314, 0.0218, 0.0193, 0.0123, 0.0099, 0.0062, 0.0038]),
    (Isf, [0.0318, 0.0278, 0.0215, 0.0157, 0.0116, 0.0080, 0.0055, 0.0031]),
    (ALaCarte, [0.0274, 0.0272, 0.0184, 0.0158, 0.0114, 0.0070, 0.0051, 0.0032]),
    (Context2vec, [0.0276, 0.0242, 0.0193, 0.0149, 0.0099, 0.0062, 0.0046, 0.0026]),
    (Substitutes, [0.0281, 0.0229, 0.0168, 0.0108, 0.0082, 0.0054, 0.0035, 0.0022]),
];

/// MEN correlations.
pub(super) const MEN_KABBACH: f64 = 0.74;
pub(super) const MEN_LIU: f64 = 0.75;
pub(super) const MEN_CONTEXT2VEC: f64 = 0.65;
