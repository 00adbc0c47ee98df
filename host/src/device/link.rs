//! Requests and their answers, over any line of bytes.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wug_firmware::protocol::{
    self, FRAME_BYTES, FrameError, LabelRequest, NO_ID, Reason, Received, Receiver, Reply, Request,
};
use wug_runtime::require;

use super::Answer;
use super::qemu::Qemu;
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

/// What came of sending a request once.
enum Ending {
    Done,
    Silence,
    Damaged,
}

/// A device that has answered in this build's version of the protocol.
pub struct Device {
    line: Box<dyn Line>,
    /// The port or image, for messages.
    name: PathBuf,
    /// The longest frame that the device takes.
    pub(super) request_bytes: usize,
    /// The words that have given way since this was opened.
    pub(crate) dropped: Vec<String>,
    id: u16,
}

impl Device {
    /// Opens a serial port.
    pub fn on_port(port: &Path, baud: u32) -> Result<Self> {
        let line = serial2::SerialPort::open(port, baud).map_err(|fault| {
            Error::content(port, format!("cannot be opened as a serial port: {fault}"))
        })?;
        // Many USB adapters pass nothing until this is set, and a pseudo-terminal lacks it.
        let _ = line.set_dtr(true);
        // Some boards restart when their port is opened.
        Self::greet(Box::new(line), port, 5)
    }

    /// Boots `image` in QEMU, with its flash in the file `flash`. Dropping it cuts the power.
    pub fn in_qemu(image: &Path, flash: &Path) -> Result<Self> {
        // The line is sure to work, and silence means that words are being learned again.
        Self::greet(Box::new(Qemu::start(image, flash)?), image, 60)
    }

    /// Greets a device on any line, up to so many times. Errors give it this `name`.
    pub fn greet(line: Box<dyn Line>, name: &Path, greetings: u32) -> Result<Self> {
        // The device may still be answering an earlier process, whose ids must not be ours.
        let id = (std::process::id() as u16).wrapping_mul(0x9E37);
        let dropped = Vec::new();
        let mut device = Self { line, name: name.into(), request_bytes: FRAME_BYTES, dropped, id };
        let mut answer = Answer::default();
        for _ in 0..greetings {
            if let Ending::Done = device.attempt(&Request::Info, GREETING_PATIENCE, &mut answer)? {
                device.request_bytes = device.expect(answer.info)?.request_bytes.into();
                return Ok(device);
            }
        }
        Err(device.fault(
            "no answer: is wug's firmware running there, at this --baud? With a new space, it first \
             learns its words again",
        ))
    }

    /// Sends `request`, and gathers its answer.
    pub fn ask(&mut self, request: &Request<'_>) -> Result<Answer> {
        let mut answer = Answer::default();
        for _ in 0..ATTEMPTS {
            match self.attempt(request, PATIENCE, &mut answer)? {
                Ending::Done => return Ok(answer),
                Ending::Silence => return Err(self.fault("the device stopped answering")),
                Ending::Damaged => {}
            }
        }
        Err(self.fault("the line keeps damaging the request"))
    }

    /// Sends bytes as they are.
    pub fn send_raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.line.send(bytes).map_err(Error::io(&self.name))
    }

    /// A part that an answer must have.
    pub(crate) fn expect<T>(&self, part: Option<T>) -> Result<T> {
        part.ok_or_else(|| self.fault("the device's answer is not one that this wug knows"))
    }

    fn fault(&self, cause: &str) -> Error {
        Error::content(&self.name, cause)
    }

    fn attempt(
        &mut self,
        request: &Request<'_>,
        patience: Duration,
        answer: &mut Answer,
    ) -> Result<Ending> {
        let text =
            if let Request::Labels(LabelRequest::Match(text, _)) = request { text } else { "" };
        let ours = self.send(request)?;
        let mut receiver = Receiver::new([0; FRAME_BYTES]);
        let mut seen = 0;
        let mut later = None;
        let mut deadline = Instant::now() + patience;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            let bytes = match self.line.receive(left) {
                Err(fault) if fault.kind() == ErrorKind::TimedOut => break,
                bytes => bytes.map_err(Error::io(&self.name))?,
            };
            for byte in bytes {
                let Received::Frame(Some(frame)) = receiver.push(byte) else { continue };
                match protocol::decode(frame) {
                    Err(FrameError::Version(theirs)) => {
                        let versions = format!("version {theirs}, this wug {}", protocol::VERSION);
                        return Err(self.fault(&format!("the device speaks protocol {versions}")));
                    }
                    // That may be about earlier noise. Requests are taken in order, so ours was the
                    // damaged one only if a later request is answered first.
                    Ok((NO_ID, Reply::Refused(Reason::Damaged, _))) if seen == 0 => {
                        later = Some(self.send(&Request::Info)?);
                        continue;
                    }
                    Ok((id, Reply::Done(_))) if Some(id) == later && seen == 0 => {
                        return Ok(Ending::Damaged);
                    }
                    Ok((id, reply)) if id == ours => match reply {
                        Reply::Done(replies) if replies == seen => return Ok(Ending::Done),
                        Reply::Done(_) => {
                            return Err(self.fault("it was done, but part of the answer was lost"));
                        }
                        Reply::Refused(_, message) => return Err(Error::request(message)),
                        Reply::Dropped(word) => self.dropped.push(word.into()),
                        _ => answer.take(reply, text),
                    },
                    // A newer firmware may say more than this build understands.
                    Err(FrameError::Unknown(id)) if id == ours => {}
                    _ => continue,
                }
                seen += 1;
                deadline = Instant::now() + patience;
            }
        }
        Ok(Ending::Silence)
    }

    /// Returns the request's id.
    fn send(&mut self, request: &Request<'_>) -> Result<u16> {
        self.id = self.id.wrapping_add(1).max(NO_ID + 1);
        let most = self.request_bytes;
        let mut frame = Vec::new();
        protocol::encode(self.id, request, &mut vec![0; most], &mut |bytes| frame.extend(bytes));
        // Three bytes of a frame only mark its ends.
        let fits = (1..=most + 3).contains(&frame.len());
        require!(fits, OverLimit, "the request is over this device's limit of {most} bytes");
        self.send_raw(&frame).map(|()| self.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Answers each frame sent to it with the next list of replies. A refusal gets no id.
    struct Scripted(std::vec::IntoIter<Vec<Reply<'static>>>, Vec<u8>);

    impl Line for Scripted {
        fn send(&mut self, frame: &[u8]) -> io::Result<()> {
            let (id, _) =
                protocol::decode::<Request>(&mut frame[2..frame.len() - 1].to_vec()).unwrap();
            for reply in self.0.next().unwrap_or_default() {
                let id = if reply == DAMAGED { NO_ID } else { id };
                protocol::encode(id, &reply, &mut [0; 64], &mut |bytes| self.1.extend(bytes));
            }
            Ok(())
        }

        fn receive(&mut self, _: Duration) -> io::Result<Vec<u8>> {
            let bytes = std::mem::take(&mut self.1);
            if bytes.is_empty() { Err(ErrorKind::TimedOut.into()) } else { Ok(bytes) }
        }
    }

    const DAMAGED: Reply = Reply::Refused(Reason::Damaged, "");
    const DONE: Reply = Reply::Done(0);

    /// How many frames were sent, or the error.
    fn sendings(answers: Vec<Vec<Reply<'static>>>) -> Result<u16, String> {
        let line = Box::new(Scripted(answers.into_iter(), Vec::new()));
        let dropped = Vec::new();
        let mut device = Device { line, name: "port".into(), request_bytes: 64, dropped, id: 0 };
        device.ask(&Request::Forget("a")).map(|_| device.id).map_err(|error| error.to_string())
    }

    #[test]
    fn a_request_is_repeated_only_if_it_was_the_damaged_one() {
        // The second frame is the `Info` that tells which it was.
        assert_eq!(sendings(vec![vec![DAMAGED, DONE], vec![DONE]]), Ok(2));
        assert_eq!(sendings(vec![vec![DAMAGED], vec![DONE], vec![DONE]]), Ok(3));
    }

    #[test]
    fn a_lost_reply_and_silence_are_reported() {
        let lost = sendings(vec![vec![Reply::Done(1)]]);
        assert!(lost.unwrap_err().contains("part of the answer was lost"));
        assert_eq!(sendings(Vec::new()), Err("port: the device stopped answering".into()));
    }
}
