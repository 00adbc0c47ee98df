//! The mathematics of wug: a vector for a new word from as little as one sentence.
//!
//! The crate needs neither `std` nor an allocator. A [`Space`] is read in place from bytes,
//! [`Tokens`] turns raw text into [`Token`]s, a [`Learner`] turns those into a vector, and
//! [`Space::nearest`] finds its neighbours. All working memory belongs to the caller.
//!
//! ```
//! # let file = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/files/space-v1.wug"));
//! # let words: Vec<u32> = file.unwrap().chunks(4).map(bytemuck::pod_read_unaligned).collect();
//! # let bytes: &[u8] = bytemuck::cast_slice(&words);
//! use wug_core::*;
//!
//! let space = Space::open(bytes)?;
//! let learner = Learner::new(&space, &NoLexicon, Options::new(Method::Wug))?;
//! let mut tokens: heapless::Vec<Token, 64> =
//!     Tokens::new(&space, &NoLexicon, "zorp", "A cat, a zorp and a dog.").take(64).collect();
//!
//! let mut scratch = [0.0; 2048];
//! assert!(scratch.len() >= learner.scratch_len(tokens.len()));
//! let mut overlay = BoundedOverlay::new(&mut [], &mut [], 0);
//! let mut random = Random::new(0);
//! let workspace = &mut Workspace::new(&mut overlay, &mut random, &mut scratch);
//!
//! let mut vector = [0.0; 12]; // `space.dimensions()`
//! let mut state = WordState::new(learner.model(), [0.0; 12]);
//! learner.refine(&mut state, &mut Sentence::new(&mut tokens), workspace, &mut vector)?;
//! let confidence =
//!     learner.conclude("zorp", state.evidence(), state.sentences(), &mut scratch, &mut vector)?;
//! assert!(confidence.is_some() && vector != [0.0; 12]);
//! # Ok::<(), Error>(())
//! ```
#![no_std]

#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(target_endian = "big")]
compile_error!("spaces are read in place, and they are little-endian");

mod encoder;
mod error;
mod informativeness;
mod labels;
mod learn;
mod lexicon;
pub mod limits;
mod method;
mod neighbours;
mod random;
mod requests;
mod sentence;
mod space;
mod table;
mod table_kind;
mod teaching;
mod text;
mod word;

#[allow(unsafe_code)]
mod kernel;

pub use encoder::guesses::{Guess, OwnWords};
pub use error::Error;
pub use informativeness::Cwi;
pub use kernel::Arithmetic;
pub use labels::{
    CompiledLabels, Example, LabelStore, Labeller, Sense, Task, Wording, folded_label,
    is_same_label, is_thing_name,
};
pub use learn::{Conclusion, Heard, Learner, Options, Setting, Workspace};
pub use lexicon::{BoundedOverlay, Lexicon, Meaning, NoLexicon, OutputRow, Overlay};
pub use method::Method;
pub use neighbours::{Neighbour, cosine};
pub use random::Random;
pub use requests::{
    Features, Finding, Marked, Matcher, NoLabel, Unmarked, Weights, marked, signs, unmarked,
};
pub use sentence::Sentence;
pub use space::{Casing, Space};
pub use table::{Encoding, Table};
pub use table_kind::TableKind;
pub use teaching::{Correction, MeantTokens, Teaching, is_new_word};
pub use text::{Token, Tokens};
pub use word::{ModelId, Place, SentenceHash, WordState};

/// What wug's own crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    /// The `wug` method's parts that fitting shares with inference.
    pub mod encoder {
        pub use crate::encoder::*;
    }
    /// Whether either of the `wug` method's networks is built.
    pub const HAS_NETWORK: bool = crate::encoder::POOLING || crate::encoder::RECURRENT;

    pub use crate::informativeness::ExactPass;
    pub use crate::kernel::{
        BLOCK_ROWS, Isa, Job, Queries, Simd, add_scaled, dot, exp, logistic_gradient, normalise,
        scale, sigmoid, sigmoid_lanes, softmax, tanh_lanes,
    };
    #[cfg(cortex_m_dsp)]
    pub use crate::kernel::{GroupLevels, IntegerKernels, Native, Portable, add_rows_in, sqrt};
    pub use crate::labels::CompiledHeader;
    pub use crate::learn::{Among, SkipGram, decayed_rate, keep_probability};
    pub use crate::neighbours::{
        Best, GROUPS, learned_similarity, offer_grouped, scan_cosines, scan_scratch_len,
    };
    pub use crate::sentence::slot_window;
    pub use crate::space::{bag_weight, carry, format, negative_weight};
    pub use crate::teaching::RuledOut;
    pub use crate::text::{Mark, Marks, Spelling, fold, inflection, words};
}
