//! Opens a lexicon for a space, and carries it over if that space has replaced its own.

use std::borrow::Cow;
use std::path::Path;

use crate::lexicon::{CarryMap, LockedLexicon};
use crate::{Error, Lexicon, Result, Space};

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
        file.store(&lexicon)?;
        Ok(result)
    }

    /// [`Lexicon::open_for`] of a file that is locked, and need not exist.
    pub fn locked_for(file: &LockedLexicon, space: &Space) -> Result<Self> {
        match file.lexicon()? {
            Some(lexicon) => lexicon.opened_for(file.path(), space),
            None => Ok(Self::new(space)),
        }
    }

    fn opened_for(mut self, path: &Path, space: &Space) -> Result<Self> {
        self.bring_into(space).map_err(|cause| match cause {
            Error::WrongSpace(cause) => Error::WrongSpace(format!("{}: {cause}", path.display())),
            other => other,
        })?;
        Ok(self)
    }

    /// The words as they lie in `space`: these, or else these carried over.
    pub fn in_space(&self, space: &Space) -> Result<Cow<'_, Self>> {
        if self.is_of(space) && !self.notes.stale.is_empty() {
            let mut fresh = self.clone();
            return fresh.refresh(space).map(|()| Cow::Owned(fresh));
        }
        if self.is_of(space) || CarryMap::of(space, self).is_none() {
            self.check(space)?;
            return Ok(Cow::Borrowed(self));
        }
        let migration = self.migrate(space)?;
        match migration.left_behind.first() {
            None => Ok(Cow::Owned(migration.lexicon)),
            Some(left) => Err(Error::WrongSpace(format!(
                "\"{}\" cannot be carried over to this space: {}",
                left.word, left.cause
            ))),
        }
    }

    /// Makes this lexicon [`Lexicon::in_space`].
    pub(crate) fn bring_into(&mut self, space: &Space) -> Result<()> {
        if let Cow::Owned(carried) = self.in_space(space)? {
            *self = carried;
        }
        Ok(())
    }
}
