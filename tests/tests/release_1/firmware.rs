use wug_firmware::{Error, Gauges, Memory, Service, include_space, limits};
use wug_tests::Flash;

#[test]
fn a_board_answers_what_is_typed() -> Result<(), Error> {
    let space: &'static [u8] = include_space!("../../files/space-v1.wug");
    let mut memory = const { Memory::<2048, 128, 7168, 48, 160>::new() };
    let flash = Flash(vec![0xFF; 0x4000]);
    let mut service: Service<'_, Flash, 160> = Service::new(space, flash, 0..0x4000, &mut memory)?;
    service.measure_with(const { Gauges::new(|| 0, || 0) });

    service.receive(b"learn zorp a cat zorp dog\r", &mut |_| {});
    let mut answer = Vec::new();
    service.receive(b"list\r", &mut |bytes: &[u8]| answer.extend(bytes));
    assert!(String::from_utf8_lossy(&answer).contains("zorp"));

    let mut message = String::new();
    Error::Full(160).describe(&mut |letter| message.push(letter));
    assert!(message.contains("160"));
    Ok(())
}

const _: () = {
    use limits::*;
    assert!(WORD_BYTES >= 48 && DIMENSIONS >= 128 && SENTENCES >= 16 && NEIGHBOURS >= 20);
};

const _: fn() = || {
    use Error::*;
    let _ = [Core(wug_core::Error::NoSlot), SpaceTooWide, FlashRange, Error::Flash, OtherSpace];
    let _ =
        [ForeignWord, Unreadable, UnknownWord, BadWord, BadVector, Damaged, Version, Unsupported];
    let _ = [NoSlot(0_u8), TooManyWords(0_u16), TooLong(0_u16), Full(0_u16)];

    implement!(Error => std::error::Error + From<wug_core::Error> + Copy + Eq + Send + Sync);
    implement!(Gauges => Copy + Send + Sync);
    implement!(Memory<1, 1, 1, 1, 1> => Send);
};
