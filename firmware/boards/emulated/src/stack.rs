//! Measures the stack by the paint that it has rubbed off.

const PAINT: u32 = 0xC0DE_FACE;

/// Room left unpainted for the frame of [`paint`] itself.
const OWN_FRAME_WORDS: usize = 32;

// Both run-time crates define these: the end of the statics, and the top of the stack.
unsafe extern "C" {
    static mut __sheap: u32;
    static _stack_start: u32;
}

/// Fills the RAM between the statics and the stack.
#[inline(never)]
pub fn paint() {
    let here = 0u32;
    let end = core::hint::black_box(&raw const here).wrapping_sub(OWN_FRAME_WORDS);
    let mut word = &raw mut __sheap;
    while word.cast_const() < end {
        // SAFETY: nothing lives between the statics and the stack, and no interrupt is taken.
        unsafe { word.write_volatile(PAINT) };
        word = word.wrapping_add(1);
    }
}

/// The most bytes that the stack has held.
pub fn peak() -> u32 {
    let mut word = &raw const __sheap;
    let top = &raw const _stack_start;
    // SAFETY: the words between the two symbols are RAM.
    while word < top && unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    (top.addr() - word.addr()) as u32
}
