//! `char::to_lowercase` from a table an eighth the size of the standard library's, whose 11 KiB
//! are too dear on a chip.

/// Runs of capitals, in order: the low 16 bits of the first, how far on the last is, its plane and
/// the step from one to the next in four bits each, and what to add to a capital's low 16 bits to
/// make it lower case.
static CAPITALS: &[(u16, u8, u8, u16)] = include!(concat!(env!("OUT_DIR"), "/capitals.rs"));

/// The first character of `c` in lower case.
#[inline]
pub(crate) fn lower(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { lower_beyond_ascii(c).unwrap_or(c) }
}

/// The same for comparing: a capital sigma has two lower cases.
#[inline]
pub(crate) fn folded(c: char) -> char {
    if c == 'ς' { 'σ' } else { lower(c) }
}

/// The second character of `c` in lower case, which only the Turkish dotted I has.
#[inline]
pub(super) fn lower_tail(c: char) -> Option<char> {
    (c == '\u{130}').then_some('\u{307}')
}

#[inline(never)]
fn lower_beyond_ascii(c: char) -> Option<char> {
    let code = u32::from(c);
    let first_of = |run: &(u16, u8, u8, u16)| u32::from(run.2 >> 4) << 16 | u32::from(run.0);
    let run =
        CAPITALS.get(CAPITALS.partition_point(|run| first_of(run) <= code).checked_sub(1)?)?;
    let &(_, length, plane_and_step, shift) = run;
    let along = code - first_of(run);
    let in_run = along <= length.into() && along.is_multiple_of((plane_and_step & 15).into());
    char::from_u32(code & !0xFFFF | u32::from((code as u16).wrapping_add(shift))).filter(|_| in_run)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_lowers_as_in_the_standard_library() {
        for c in char::MIN..=char::MAX {
            assert!(c.to_lowercase().eq([lower(c)].into_iter().chain(lower_tail(c))), "{c:?}");
        }
    }
}
