//! A space, and the words that have been learned in it.

use serde::Serialize;
use wug_runtime::{Learner, LeftBehind, Lexicon, Method, Options, Result, Space};

use crate::labels::Recent;

pub struct Session {
    pub space: Space,
    pub learner: Learner,
    pub lexicon: Lexicon,
    pub recent: Recent,
}

#[derive(Serialize)]
pub struct Listed<'a> {
    word: &'a str,
    sentences: u64,
    confidence: Option<f32>,
    meaning: Option<&'a str>,
    ruled_out: Vec<&'a str>,
}

pub struct Adoption {
    pub left_behind: Vec<LeftBehind>,
    /// A lexicon's file with those words alone, in the space that they were in.
    pub rest: Vec<u8>,
}

impl Session {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let space = Space::from_bytes(bytes)?;
        space.verify()?;
        let learner = Learner::new(&space, Options::new(Method::default_for(space.view())))?;
        Ok(Self { lexicon: Lexicon::new(&space), recent: Recent::default(), learner, space })
    }

    pub fn words(&self) -> Vec<Listed<'_>> {
        let listed = self.lexicon.entries().iter().map(|entry| Listed {
            word: &entry.word,
            sentences: entry.sentences,
            confidence: entry.confidence,
            meaning: entry.meaning(),
            ruled_out: entry.ruled_out().collect(),
        });
        listed.collect()
    }

    /// Adds the words of a lexicon's file, which may be of any space.
    pub fn adopt(&mut self, file: &[u8]) -> Result<Adoption> {
        let mut other = Lexicon::from_bytes(file)?;
        let migration = other.migrate(&self.space)?;
        self.lexicon.merge(&self.space, &migration.lexicon)?;

        let left_behind = migration.left_behind;
        other.retain(|entry| left_behind.iter().any(|left| left.word == entry.word));
        let rest = if left_behind.is_empty() { Vec::new() } else { other.to_bytes()? };
        Ok(Adoption { left_behind, rest })
    }
}
