//! The bytes on the wire, which may not change within a version.

use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use wug_core::{Correction, Fact, NoLabel, SentenceHash};

use super::*;

const ENTRY: Entry<'static> = Entry {
    space: 0x0102_0304_0506_0708,
    word: "wug",
    method: Method::Bag,
    sentences: 2,
    confidence: Some(0.5),
    vector: Floats::from_bytes(&[0, 0, 0x80, 0x3F]),
    evidence: Some(Evidence { sum: Floats::from_bytes(&[0, 0, 0, 0x40]), spelling: true }),
};

const HISTORY: History<'static> = History {
    model: 0x1112_1314_1516_1718,
    cwi: Cwi::Fast,
    center: false,
    overflowed: true,
    teaching: "b",
    sentences: Sentences(b"\x09\0\0\0\0\0\0\0\x01a"),
};

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn body(message: &impl Serialize) -> String {
    hex(postcard::to_slice(message, &mut [0; 64]).unwrap())
}

fn encoded(id: u16, message: &impl Serialize) -> Vec<u8> {
    let mut frame = Vec::new();
    encode(id, message, &mut [0; BODY_BYTES], &mut |bytes| frame.extend(bytes));
    frame
}

fn frames(bytes: &[u8]) -> Vec<Option<Vec<u8>>> {
    let mut receiver = Receiver::new([0; FRAME_BYTES]);
    let frame = |&byte| match receiver.push(byte) {
        Received::Frame(frame) => Some(frame.map(|frame| frame.to_vec())),
        _ => None,
    };
    bytes.iter().filter_map(frame).collect()
}

#[test]
fn a_frame_is_marked_stuffed_and_checked() {
    assert_eq!(hex(&encoded(7, &Request::Info)), "00fe03010705e225c2b100");
}

#[test]
fn runs_of_any_length_are_stuffed() {
    for text in (0..600).map(|length| "a".repeat(length)) {
        let mut received = frames(&encoded(1, &Reply::Unknown(&text)));
        assert_eq!(decode(received[0].as_mut().unwrap()), Ok((1, Reply::Unknown(&text))));
    }
}

#[test]
fn requests_keep_their_bytes() {
    let settings = Settings {
        method: Some(Method::N2vCwiAlpha),
        cwi: Cwi::Fast,
        center: true,
        seed: 300,
        neighbours: 5,
        guesses: 3,
        ..Settings::default()
    };
    let question = Question { threshold: None, spelling: false };
    for (request, expected) in [
        (Request::Info, "00"),
        (Request::Near("a", 5), "02016105"),
        (Request::List, "03"),
        (Request::Forget("a"), "040161"),
        (Request::ForgetAll, "05"),
        (Request::Show(None), "0700"),
        (Request::Show(Some("a")), "07010161"),
        (Request::ForgetSentence("a", "b"), "0801610162"),
        (
            Request::Put(ENTRY, HISTORY),
            "090807060504030201037775670702010000003f040000803f01040000004001\
             181716151413121101000101620a09000000000000000161",
        ),
        (Request::Learn("a", ["a b"].into(), settings), "0a016101036120620106010100ac020503"),
        (Request::Teach("a", "b", Correction::Not), "0b0161016201"),
        (Request::Listen("a", true, 3), "0c01610103"),
        (Request::Guess("a", 3), "0d016103"),
        (Request::NearAmong("a", Among::Learned, 5), "0e01610205"),
        (Request::WhenFull(WhenFull::DropLeastUseful), "0f01"),
        (Request::Labels(LabelRequest::Pick("a", ["b"].into(), question)), "100001610101620001"),
        (Request::Labels(LabelRequest::Match("a", Some(0.5))), "10010161010000003f"),
        (Request::Labels(LabelRequest::Add(Task::Match, "a", "b", false)), "1002010161016200"),
        (Request::Labels(LabelRequest::Remove(Task::Pick, Some("a"))), "100300010161"),
        (Request::Labels(LabelRequest::List(Task::Match)), "100401"),
    ] {
        assert_eq!(body(&request), expected, "{request:?}");
    }
}

#[test]
fn replies_keep_their_bytes() {
    let info = Info {
        fingerprint: 1,
        words: 2,
        dimensions: 3,
        bytes: 4,
        method: Method::Bag,
        lexicon: LexiconState::Unreadable,
        learned: 5,
        capacity: 6,
        request_bytes: 8,
        request_words: 9,
        overlay_rows: 10,
        peak_stack: Some(11),
    };
    for (reply, expected) in [
        (Reply::Done(3), "0003"),
        (Reply::Refused(Reason::Flash, "a"), "01060161"),
        (Reply::Info(info), "02010203040702050608090a010b"),
        (Reply::Entry(ENTRY), "030807060504030201037775670702010000003f040000803f01040000004001"),
        (Reply::Word("a", ENTRY.vector), "040161040000803f"),
        (Reply::Sentence(None), "0500"),
        (Reply::Context("a", Some(0.5), 1.0), "060161010000003f0000803f"),
        (Reply::Unknown("a"), "070161"),
        (Reply::Neighbour("a", 1.0), "0801610000803f"),
        (Reply::Instructions(Instructions { learning: 1, search: 2 }), "090102"),
        (Reply::History(HISTORY), "0a181716151413121101000101620a09000000000000000161"),
        (Reply::Guess("a", 1.0), "0b01610000803f"),
        (Reply::Heard("a", 2, None), "0c01610200"),
        (Reply::Unlearned("a", "b"), "0d01610162"),
        (Reply::Dropped("a"), "0e0161"),
        (Reply::Chosen(None), "0f00"),
        (Reply::Label("a", 1.0), "1001610000803f"),
        (Reply::LabelName("a"), "110161"),
        (
            Reply::Checked(Checked { is_known: true, is_new: false, in_a_slot: 4, free_slots: 9 }),
            "1201000409",
        ),
        (Reply::Command("a"), "130161"),
        (Reply::Slot("a", Some("b"), [4, 9]), "1401610101620409"),
        (Reply::Likely("a"), "150161"),
        (Reply::NoLabel(NoLabel::Several), "1605"),
    ] {
        assert_eq!(body(&reply), expected, "{reply:?}");
    }
}

#[test]
fn the_longest_reply_fits_a_frame() {
    let word = "a".repeat(limits::WORD_BYTES);
    let vector = vec![0.1; limits::DIMENSIONS];
    let vector = Floats::new(&vector);
    let evidence = Some(Evidence { sum: vector, spelling: true });
    let reply = Reply::Entry(Entry { word: &word, sentences: u32::MAX, vector, evidence, ..ENTRY });
    let mut received = frames(&encoded(u16::MAX, &reply));
    assert_eq!(decode(received[0].as_mut().unwrap()), Ok((u16::MAX, reply)));
}

#[test]
fn no_flipped_bit_passes_for_a_request() {
    let frame = encoded(1, &Request::Put(ENTRY, HISTORY));
    assert!(decode::<Request>(frames(&frame)[0].as_mut().unwrap()).is_ok());
    for bit in 0..8 * frame.len() {
        let mut damaged = frame.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        for mut received in frames(&damaged).into_iter().flatten() {
            assert_eq!(decode::<Request>(&mut received), Err(FrameError::Damaged), "bit {bit}");
        }
    }
}

#[test]
fn every_hash_is_written_with_each_text_that_fits() {
    let hash = |number: u64| SentenceHash::from_bits(number << 56 | 7);
    let mut kept = Kept::default();
    for (number, text) in [(3, "é"), (2, "too long"), (1, "one")] {
        kept.sum.add(hash(number), &[], &mut []);
        kept.texts.add(KeptSentence { hash: hash(number), text });
    }
    kept.tombstones.take_back(Fact::sentence(hash(4)));
    let room = &mut [0; 43];
    let length = kept.write(room, usize::MAX);
    let expected =
        "0700000000000001036f6e65 070000000000000302c3a9 000000000000000001ff 01020000 0400000200";
    assert_eq!(hex(&room[..length]), expected.replace(' ', ""));

    let mut read = Kept::default();
    read.read(Sentences(&room[..length]), 3);
    assert_eq!((read.sum.hashes(), &read.tombstones), (kept.sum.hashes(), &kept.tombstones));
    assert!(read.sentences().map(|sentence| sentence.text).eq(["one", "", "é"]));
}
