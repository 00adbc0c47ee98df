//! Context informativeness (CI) and context word informativeness (CWI) of Kabbach et al. 2019.

// There, `Wide` is `f32`.
#![cfg_attr(target_os = "none", allow(clippy::unnecessary_cast, clippy::useless_conversion))]

mod exact;
mod first_order;

use bytemuck::{Pod, Zeroable};
pub use exact::ExactPass;
use libm::Libm;

use crate::kernel::{Exponentials, exp, exponentiate};
use crate::{Arithmetic, Error, Sentence, Space, Table, TableKind, Token};

/// Entropies are summed in this, since CWI is a small difference of two.
#[cfg(not(target_os = "none"))]
type Wide = f64;

/// No chip has `f64` hardware, and the routines take 3 KiB of its flash. Its tables are short, so
/// `f32` leaves CWI within 1e-6 of a host's.
#[cfg(target_os = "none")]
type Wide = f32;

/// How CWI is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cwi {
    /// As the paper defines it. The cost grows with the length of the sentence.
    #[default]
    Exact,
    /// To first order, from the gradient of CI. The cost is that of three exact words.
    Fast,
}

/// Equation 1, for a prediction among so many `words`: one minus the entropy of the predicted word,
/// as a share of the most that it can be.
fn context_informativeness(words: usize) -> impl Fn(Wide) -> Wide {
    let per_most = Libm::<Wide>::log(words as Wide).recip();
    move |entropy| if words < 2 { 0.0 } else { 1.0 - entropy * per_most }
}

/// Equation 2: how much informativeness a context loses without one of its words.
fn word_informativeness(with_word: Wide, without_word: Wide) -> f32 {
    (with_word - without_word) as f32
}

/// The entropy of a softmax whose logits arrive a block at a time: running sums of `e^x` and `x e^x`,
/// with `x` counted from about the largest logit so far. It is packed, to live in `f32` scratch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
struct Moments {
    shift: f32,
    mass: Wide,
    energy: Wide,
}

impl Moments {
    const FLOATS: usize = size_of::<Self>() / size_of::<f32>();
    const EMPTY: Self = Self { shift: -1e30, mass: 0.0, energy: 0.0 };

    /// Takes in more logits, and leaves `e^(logit - shift)` in their place.
    fn absorb(&mut self, logits: &mut [f32]) {
        self.add(exponentiate(logits, self.shift));
    }

    fn add(&mut self, sums: Exponentials) {
        self.merge(Self { shift: sums.shift, mass: sums.mass.into(), energy: sums.energy.into() });
    }

    fn merge(&mut self, mut other: Self) {
        if other.shift > self.shift {
            core::mem::swap(self, &mut other);
        }
        if other.shift < self.shift {
            let drop = other.shift - self.shift;
            let factor = Wide::from(exp(drop));
            other.energy = (other.energy + Wide::from(drop) * other.mass) * factor;
            other.mass *= factor;
        }
        self.mass += other.mass;
        self.energy += other.energy;
    }

    /// The expected logit, counted from the shift.
    fn mean(&self) -> Wide {
        self.energy / self.mass
    }

    fn entropy(&self) -> Wide {
        Libm::<Wide>::log(self.mass) - self.mean()
    }
}

/// The pair of tables that predicts a word from its context.
#[derive(Clone, Copy)]
struct Predictor<'a> {
    input: Table<'a>,
    output: Table<'a>,
}

impl<'a> Predictor<'a> {
    /// The CBOW pair, or else the skip-gram pair.
    fn of(space: &Space<'a>) -> Result<Self, Error> {
        let pair =
            |input, output| Some(Self { input: space.table(input)?, output: space.table(output)? });
        pair(TableKind::CbowInput, TableKind::CbowOutput)
            .or_else(|| pair(TableKind::Meaning, TableKind::SkipGramOutput))
            .ok_or(Error::MissingTable(TableKind::CbowOutput))
    }

    /// The token's input row, if it takes part in the prediction.
    fn row(&self, token: &Token) -> Option<u32> {
        token.row().filter(|&row| (row as usize) < self.input.rows())
    }

    fn rows(self, tokens: &[Token]) -> impl Iterator<Item = u32> {
        tokens.iter().filter_map(move |token| self.row(token))
    }
}

/// The floats of scratch that [`measure`] needs for a sentence with `words` known words.
pub(crate) fn scratch_len(
    space: &Space<'_>,
    words: usize,
    cwi: Cwi,
    arithmetic: Arithmetic,
) -> usize {
    match (cwi, Predictor::of(space)) {
        (Cwi::Fast, Ok(pair)) => first_order::scratch_len(&pair, arithmetic),
        _ => ExactPass::scratch_len(space, words, arithmetic),
    }
}

/// Whether the space has the tables that [`measure`] needs.
pub(crate) fn check(space: &Space<'_>) -> Result<(), Error> {
    Predictor::of(space).map(drop)
}

/// Gives `sentence` its CI and each of its tokens a CWI.
#[inline(never)]
pub(crate) fn measure(
    space: &Space<'_>,
    sentence: &mut Sentence<'_>,
    cwi: Cwi,
    arithmetic: Arithmetic,
    scratch: &mut [f32],
) -> Result<(), Error> {
    if cwi == Cwi::Fast {
        return first_order::measure(Predictor::of(space)?, sentence, arithmetic, scratch);
    }
    let mut pass = ExactPass::new(space, sentence.tokens, arithmetic, scratch)?;
    pass.scan(0..pass.blocks());
    pass.finish(sentence);
    Ok(())
}
