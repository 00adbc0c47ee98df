//! Requests and their answers, over any line of bytes.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use wug_firmware::protocol::{
    self, FRAME_BYTES, FrameError, NO_ID, Reason, Received, Receiver, Reply, Request,
};

use crate::{Error, Result};

/// How long a device may take over one reply. Compacting a full lexicon takes seconds.
const PATIENCE: Duration = Duration::from_secs(60);

/// How long a device may take over its first reply, before it is greeted again.
const GREETING_PATIENCE: Duration = Duration::from_secs(2);

/// A damaged request was not carried out, so it is safe to send again.
const ATTEMPTS: u32 = 3;

/// A J-Link's serial port, as on Nordic's kits, corrupts a write that fills a USB packet of 64 bytes
/// while its mass storage is on. Shorter writes, with a pause so that the host does not join them,
/// get through.
const PIECE_BYTES: usize = 60;
const PIECE_PAUSE: Duration = Duration::from_millis(6);

/// The longest frame that any device could take.
const LONGEST_FRAME: usize = 1 << 16;

/// A serial port, or what stands in for one.
pub trait Line {
    /// Sends all of `bytes`.
    fn send(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// The next bytes, or [`ErrorKind::TimedOut`].
    fn receive(&mut self, patience: Duration) -> io::Result<Vec<u8>>;
}

impl Line for serial2::SerialPort {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        for piece in bytes.chunks(PIECE_BYTES) {
            self.write_all(piece)?;
            self.flush()?;
            std::thread::sleep(PIECE_PAUSE);
        }
        Ok(())
    }

    fn receive(&mut self, patience: Duration) -> io::Result<Vec<u8>> {
        self.set_read_timeout(patience)?;
        let mut bytes = [0; 512];
        match self.read(&mut bytes)? {
            0 => Err(io::Error::other("the port was closed")),
            length => Ok(bytes[..length].into()),
        }
    }
}

/// Why a request got no answer.
enum Failure {
    Silence,
    Damaged,
    Final(Error),
}

pub(super) struct Link {
    pub line: Box<dyn Line>,
    /// The port or image, for messages.
    pub name: PathBuf,
    /// The longest frame that the device takes.
    pub request_bytes: usize,
    receiver: Receiver<Vec<u8>>,
    unread: std::vec::IntoIter<u8>,
    id: u16,
}

type Visit<'v> = &'v mut dyn FnMut(Reply<'_>);

impl Link {
    pub fn new(line: Box<dyn Line>, name: PathBuf) -> Self {
        Self {
            line,
            name,
            request_bytes: LONGEST_FRAME,
            receiver: Receiver::new(vec![0; FRAME_BYTES]),
            unread: Vec::new().into_iter(),
            // The device may still be answering an earlier process, whose ids must not be ours.
            id: (std::process::id() as u16).wrapping_mul(0x9E37),
        }
    }

    /// Asks for the device's description, whatever state an earlier user left the line in.
    pub fn greet(&mut self, greetings: u32, visit: Visit<'_>) -> Result<()> {
        for _ in 0..greetings {
            match self.attempt(&Request::Info, GREETING_PATIENCE, visit) {
                Err(Failure::Final(error)) => return Err(error),
                Err(_) => {}
                Ok(()) => return Ok(()),
            }
        }
        Err(self.fault("no answer: is wug's firmware running there, at this --baud? With a new space, it first \
             learns its words again"))
    }

    /// Sends `request`, and passes on each part of its answer.
    pub fn ask(&mut self, request: &Request<'_>, visit: Visit<'_>) -> Result<()> {
        for _ in 0..ATTEMPTS {
            match self.attempt(request, PATIENCE, visit) {
                Err(Failure::Damaged) => {}
                Err(Failure::Silence) => return Err(self.fault("the device stopped answering")),
                Err(Failure::Final(error)) => return Err(error),
                Ok(()) => return Ok(()),
            }
        }
        Err(self.fault("the line keeps damaging the request"))
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::content(&self.name, cause)
    }

    fn attempt(
        &mut self,
        request: &Request<'_>,
        patience: Duration,
        visit: Visit<'_>,
    ) -> Result<(), Failure> {
        let ours = self.send(request).map_err(Failure::Final)?;
        let mut seen = 0;
        let mut later = None;
        let mut deadline = Instant::now() + patience;
        let cause = loop {
            let byte = self.next_byte(deadline)?;
            let Received::Frame(Some(frame)) = self.receiver.push(byte) else { continue };
            match protocol::decode(frame) {
                Err(FrameError::Version(theirs)) => {
                    let own = protocol::VERSION;
                    break format!("the device speaks protocol version {theirs}, this wug {own}");
                }
                // That may be about earlier noise. Requests are taken in order, so ours was the
                // damaged one only if a later request is answered first.
                Ok((NO_ID, Reply::Refused { reason: Reason::Damaged, .. })) if seen == 0 => {
                    later = Some(self.send(&Request::Info).map_err(Failure::Final)?);
                    continue;
                }
                Ok((id, Reply::Done { .. })) if Some(id) == later && seen == 0 => {
                    return Err(Failure::Damaged);
                }
                Ok((id, reply)) if id == ours => match reply {
                    Reply::Done { replies } if replies == seen => return Ok(()),
                    Reply::Done { .. } => {
                        break "it was done, but part of the answer was lost".into();
                    }
                    Reply::Refused { message, .. } => {
                        return Err(Failure::Final(Error::request(message)));
                    }
                    _ => visit(reply),
                },
                // A newer firmware may say more than this build understands.
                Err(FrameError::Unknown(id)) if id == ours => {}
                _ => continue,
            }
            seen += 1;
            deadline = Instant::now() + patience;
        };
        Err(Failure::Final(self.fault(cause)))
    }

    /// Returns the request's id.
    fn send(&mut self, request: &Request<'_>) -> Result<u16> {
        self.id = self.id.wrapping_add(1).max(NO_ID + 1);
        // Three bytes of a frame only mark its ends.
        let most = self.request_bytes;
        let buffer = &mut vec![0; 2 * (most + 3)];
        let frame = protocol::encode(self.id, request, buffer).ok_or_else(|| {
            Error::OverLimit(format!("the request is over this device's limit of {most} bytes"))
        })?;
        self.line.send(frame).map_err(Error::io(&self.name))?;
        Ok(self.id)
    }

    fn next_byte(&mut self, deadline: Instant) -> Result<u8, Failure> {
        loop {
            if let Some(byte) = self.unread.next() {
                return Ok(byte);
            }
            let left = deadline.checked_duration_since(Instant::now()).ok_or(Failure::Silence)?;
            match self.line.receive(left) {
                Ok(bytes) => self.unread = bytes.into_iter(),
                Err(fault) if fault.kind() == ErrorKind::TimedOut => return Err(Failure::Silence),
                Err(fault) => return Err(Failure::Final(Error::io(&self.name)(fault))),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;

    /// Answers each frame sent to it with the next list of replies, and counts `Forget` requests.
    struct Scripted {
        /// `true` marks a reply with no id.
        answers: std::vec::IntoIter<Vec<(bool, Reply<'static>)>>,
        waiting: Vec<u8>,
        forgets: Arc<Mutex<u32>>,
    }

    impl Line for Scripted {
        fn send(&mut self, frame: &[u8]) -> io::Result<()> {
            let frame = &mut frame[2..frame.len() - 1].to_vec();
            let (id, request) = protocol::decode::<Request>(frame).unwrap();
            *self.forgets.lock().unwrap() += u32::from(request != Request::Info);
            for (unnamed, reply) in self.answers.next().unwrap_or_default() {
                let id = if unnamed { NO_ID } else { id };
                self.waiting.extend(protocol::encode(id, &reply, &mut [0; 64]).unwrap());
            }
            Ok(())
        }

        fn receive(&mut self, _: Duration) -> io::Result<Vec<u8>> {
            let bytes = std::mem::take(&mut self.waiting);
            if bytes.is_empty() { Err(ErrorKind::TimedOut.into()) } else { Ok(bytes) }
        }
    }

    const DAMAGED: (bool, Reply) = (true, Reply::Refused { reason: Reason::Damaged, message: "" });
    const DONE: (bool, Reply) = (false, Reply::Done { replies: 0 });

    /// How often the request was sent, or the error.
    fn sendings(answers: Vec<Vec<(bool, Reply<'static>)>>) -> Result<u32, String> {
        let answers = answers.into_iter();
        let forgets = Arc::default();
        let line = Scripted { answers, waiting: Vec::new(), forgets: Arc::clone(&forgets) };
        let asked =
            Link::new(Box::new(line), "port".into()).ask(&Request::Forget("a"), &mut |_| ());
        asked.map(|()| *forgets.lock().unwrap()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_request_is_repeated_only_if_it_was_the_damaged_one() {
        assert_eq!(sendings(vec![vec![DAMAGED, DONE], vec![DONE]]), Ok(1));
        assert_eq!(sendings(vec![vec![DAMAGED], vec![DONE], vec![DONE]]), Ok(2));
    }

    #[test]
    fn a_lost_reply_and_silence_are_reported() {
        let lost = sendings(vec![vec![(false, Reply::Done { replies: 1 })]]);
        assert!(lost.unwrap_err().contains("part of the answer was lost"));
        assert_eq!(sendings(Vec::new()), Err("port: the device stopped answering".into()));
    }
}
