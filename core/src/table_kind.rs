//! The names of a space's tables.

/// The tables that hold a row for each word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum TableKind {
    /// The skip-gram input vectors: what is meant by a word's vector.
    Meaning,
    /// The skip-gram output vectors, which Nonce2Vec trains against.
    SkipGramOutput,
    /// The CBOW input vectors, for informativeness.
    CbowInput,
    /// The CBOW output vectors, for informativeness.
    CbowOutput,
}

impl TableKind {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Meaning, Self::SkipGramOutput, Self::CbowInput, Self::CbowOutput];

    /// The name that messages show.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Meaning => "meaning",
            Self::SkipGramOutput => "skip-gram output",
            Self::CbowInput => "CBOW input",
            Self::CbowOutput => "CBOW output",
        }
    }

    /// The section that holds the table.
    pub const fn tag(self) -> [u8; 4] {
        match self {
            Self::Meaning => *b"SGIN",
            Self::SkipGramOutput => *b"SGOU",
            Self::CbowInput => *b"CBIN",
            Self::CbowOutput => *b"CBOU",
        }
    }
}
