//! The requests that teach, listen and guess.

use wug_core::{Correction, Space};

use super::Responder;
use super::requests::{Replies, send_guesses, send_word, shortened};
use crate::device::{Learned, Settings};
use crate::protocol::Reply;
use crate::{Error, Storage};

/// How many guesses answer a correction.
const GUESSES: u8 = 5;

impl<F: Storage> Responder<'_, F> {
    #[inline(never)]
    pub(super) fn teach(
        &mut self,
        word: &str,
        meaning: &str,
        how: Correction,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        let learned = self.device.correct(word, how, meaning);
        self.report(learned.as_ref().map_err(|&error| error)?, GUESSES, reply)
    }

    #[inline(never)]
    pub(super) fn guess(&mut self, word: &str, count: u8, reply: Replies<'_>) -> Result<(), Error> {
        let learned = self.device.guess(word);
        self.report(learned.as_ref().map_err(|&error| error)?, count, reply)
    }

    #[inline(never)]
    pub(super) fn listen(
        &mut self,
        utterance: &str,
        settings: &Settings,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        let space = self.device.space;
        self.device.listen(utterance, settings, &mut |word, learned| match learned {
            Ok(learned) => send_heard(&space, learned, settings.guesses, reply),
            Err(error) => error.with_message(&mut |message| {
                reply(&Reply::Unlearned { word: shortened(word), message });
            }),
        })
    }

    fn report(&mut self, learned: &Learned, guesses: u8, reply: Replies<'_>) -> Result<(), Error> {
        send_heard(&self.device.space, learned, guesses, reply);
        match self.device.word(learned.word()) {
            // Nothing was left of it.
            Err(Error::UnknownWord) => Ok(()),
            word => word.map(|word| send_word(&word, reply)),
        }
    }
}

fn send_heard(space: &Space<'_>, learned: &Learned, guesses: u8, reply: Replies<'_>) {
    let word = learned.word();
    reply(&Reply::Heard { word, sentences: learned.sentences(), confidence: learned.confidence() });
    send_guesses(space, learned, guesses, reply);
}
