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
//! let own_words = &OwnWords::default();
//! let heard = Heard::new("zorp", state.evidence(), state.sentences(), own_words);
//! let guesses = &mut [Guess::default(); 3];
//! let conclusion = learner.guess(&heard, &mut scratch, &mut vector, guesses)?;
//! assert!(conclusion.guesses.len() == 3 && vector != [0.0; 12]);
//! # Ok::<(), Error>(())
//! ```
#![no_std]

#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(target_endian = "big")]
compile_error!("spaces are read in place, and they are little-endian");

pub mod engine;
mod error;
mod informativeness;
mod labels;
pub mod learn;
mod lexicon;
pub mod limits;
mod method;
pub mod neighbours;
pub mod network;
mod random;
mod sentence;
pub mod space;
mod table;
mod table_kind;
mod teaching;
pub mod text;
mod word;

#[allow(unsafe_code)]
pub mod kernel;

pub use error::Error;
pub use informativeness::{Cwi, ExactPass};
pub use kernel::Arithmetic;
pub use labels::requests::{
    Features, Finding, Marked, Matcher, NoLabel, Outline, Unmarked, Weights, marked, signs,
    unmarked,
};
pub use labels::{
    CompiledLabels, Example, LabelStore, Labeller, Sense, Task, Wording, folded_label,
    is_same_label, is_thing_name,
};
pub use learn::{Conclusion, Heard, Learner, Options, Setting, Workspace};
pub use lexicon::{BoundedOverlay, Lexicon, Meaning, NoLexicon, OutputRow, Overlay};
pub use method::Method;
pub use neighbours::{Neighbour, cosine};
pub use network::guesses::{Guess, OwnWords};
pub use random::Random;
pub use sentence::{Sentence, slot_window};
pub use space::{Casing, Space};
pub use table::{Encoding, Table};
pub use table_kind::TableKind;
pub use teaching::{Correction, MeantTokens, RuledOut, Teaching, is_new_word, mask_digits};
pub use text::{Token, Tokens};
pub use word::{
    Fact, ModelId, Place, RunningSum, SentenceHash, Tombstone, TombstoneList, Tombstones,
    WordState, tombstone_name,
};
