//! What is done to a lexicon with a space and its learners. Each change starts here, by bringing
//! the lexicon into the space.

mod adding;
mod editor;
mod inducing;
mod merge;
mod migrate;
mod rereading;
mod show;
mod teach;

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashMap;
use wug_core::space::carry::CarryMap;
use wug_core::{Method, Options};

pub use self::adding::{Answer, Listened};
pub use self::migrate::{LeftBehind, Migration};
pub use self::rereading::Reread;
pub use self::show::{Shown, WordSense};
pub use self::teach::corrections;
use crate::{Entry, Error, Learner, Lexicon, LockedLexicon, Result, Space};

/// A learner for each way in which some entries were learned, or why the space has none. A lexicon
/// does not record hyperparameters.
struct Learners(HashMap<(Method, bool), Result<Learner>>);

impl Learners {
    fn new<'a>(space: &Space, entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut learners = HashMap::default();
        for Entry { method, origin, .. } in entries {
            learners.entry((*method, origin.center)).or_insert_with(|| {
                let mut options = Options::tuned(space.view(), *method);
                options.center = origin.center;
                Learner::new(space, options)
            });
        }
        Self(learners)
    }

    /// The learner of one of the entries.
    fn of(&self, entry: &Entry) -> Result<&Learner> {
        self.0[&(entry.method, entry.origin.center)].as_ref().map_err(Error::request)
    }

    /// The same, if its model made the entry's evidence.
    fn maker_of(&self, entry: &Entry) -> Option<&Learner> {
        self.of(entry).ok().filter(|learner| learner.made(entry))
    }
}

impl Lexicon {
    /// Reads a lexicon file, and refuses it unless it was learned in `space`.
    ///
    /// The words of a space that `space` has replaced, as the built-in one has release 1's, are
    /// carried over as [`Lexicon::migrate`] would. The file stays as it is.
    pub fn open_for(path: impl AsRef<Path>, space: &Space) -> Result<Self> {
        Self::open(&path)?.opened_for(path.as_ref(), space)
    }

    /// Reads, changes and writes a lexicon file while other writers wait, so that none loses a
    /// word. A missing file starts empty. If `change` fails, the file stays as it was.
    pub fn update<T>(
        path: impl AsRef<Path>,
        space: &Space,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let file = LockedLexicon::open(path.as_ref())?;
        let mut lexicon = Self::locked_for(&file, space)?;
        let result = change(&mut lexicon)?;
        file.store(&lexicon).map(|()| result)
    }

    /// [`Lexicon::open_for`] of a file that is locked, and need not exist.
    pub fn locked_for(file: &LockedLexicon, space: &Space) -> Result<Self> {
        file.lexicon()?.unwrap_or_else(|| Self::new(space)).opened_for(&file.path, space)
    }

    fn opened_for(mut self, path: &Path, space: &Space) -> Result<Self> {
        self.bring_into(space).map(|()| self).map_err(|cause| match cause {
            Error::WrongSpace(cause) => Error::WrongSpace(format!("{}: {cause}", path.display())),
            other => other,
        })
    }

    /// The words as they lie in `space`: these, or else these carried over.
    pub fn in_space(&self, space: &Space) -> Result<Cow<'_, Self>> {
        if self.carry_map(space).is_some() {
            let Migration { lexicon, left_behind, .. } = self.migrate(space)?;
            let Some(LeftBehind { word, cause }) = left_behind.first() else {
                return Ok(Cow::Owned(lexicon));
            };
            let cause = format!("\"{word}\" cannot be carried over to this space: {cause}");
            return Err(Error::WrongSpace(cause));
        }
        self.check(space)?;
        let mut lexicon = Cow::Borrowed(self);
        if !self.notes.stale.is_empty() {
            lexicon.to_mut().refresh(space)?;
        }
        Ok(lexicon)
    }

    /// Makes this lexicon [`Lexicon::in_space`].
    pub(crate) fn bring_into(&mut self, space: &Space) -> Result<()> {
        if let Cow::Owned(carried) = self.in_space(space)? {
            *self = carried;
        }
        Ok(())
    }

    /// The map for these words, if `space` has replaced theirs.
    fn carry_map<'a>(&self, space: &'a Space) -> Option<CarryMap<'a>> {
        let map = || CarryMap::of(space.view(), self.fingerprint(), self.dimensions());
        (!self.is_of(space)).then(map)?
    }
}
