//! A device's serial line: as raw bytes, and as the bodies of sound frames, each after its length.
#![no_main]

use wug_firmware::protocol::{self, Reply};
use wug_firmware::{Memory, Service};
use wug_fuzz::SPACE;
use wug_tests::Flash;

const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut memory = Memory::<256, 24, 2048, 8, 4>::new();
    let flash = Flash(vec![0xFF; 5120]);
    let mut service = Service::new(SPACE.view().bytes(), flash, 0..5120, &mut memory).unwrap();
    service.receive(bytes, &mut |_| ());
    let mut rest = bytes;
    while let Some((&length, after)) = rest.split_first() {
        let body;
        (body, rest) = after.split_at(after.len().min(length.into()));
        let mut frame = [0; 300];
        let length = cobs::encode(&[body, &CRC.checksum(body).to_le_bytes()].concat(), &mut frame);
        let mut answered = false;
        service.receive(&[&[0, 0xFE], &frame[..length], &[0]].concat(), &mut |_| answered = true);
        assert!(answered);
        let _ = protocol::decode::<Reply<'_>>(&mut frame[..length]);
    }
});
