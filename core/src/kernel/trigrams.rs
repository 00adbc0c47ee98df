//! Finds, in all of a space's text, the words that may share trigrams with one word.
//!
//! A word that shares `least` trigrams has one before its last `least - 1`, and each trigram holds a
//! pair of bytes at an even offset. So two or three pairs turn most words away.

/// For each byte, a bit for each place that it has in a word. Three bytes may be one of the word's
/// trigrams only if they have places in a row.
pub(crate) struct Places([u16; 256]);

/// Words end to end, and where each ends.
pub(crate) struct Words<'a> {
    pub text: &'a [u8],
    /// Little-endian numbers of `width` bytes.
    pub ends: &'a [u8],
    pub width: usize,
}

impl Places {
    pub const NONE: Self = Self([0; 256]);

    /// The trigrams that have places of their own. For a word with no more, "may" is "is".
    pub const OWN: usize = u16::BITS as usize - 2;

    /// Notes the word's trigram at `index`, in both cases. Its first byte is the highest of three.
    pub fn add(&mut self, index: usize, mut trigram: u32) {
        let mut place = 4 << (index % Self::OWN);
        for _ in 0..3 {
            self.0[usize::from(trigram as u8)] |= place;
            self.0[usize::from((trigram as u8).to_ascii_uppercase())] |= place;
            trigram >>= 8;
            place >>= 1;
        }
    }

    #[inline(always)]
    fn of(&self, byte: u8) -> u32 {
        self.0[usize::from(byte)].into()
    }

    /// How many of a word's trigrams may be among these.
    #[inline(never)]
    pub fn count(&self, word: &[u8]) -> usize {
        // The places at which the last byte, and the last two, may end.
        let mut one = self.of(b' ');
        let mut two = 0;
        let mut count = 0;
        for &byte in word {
            let places = self.of(byte);
            count += usize::from(two << 1 & places != 0);
            two = one << 1 & places;
            one = places;
        }
        count + usize::from(two << 1 & self.of(b' ') != 0)
    }

    /// The first row from `row` whose word may have `least` of the trigrams, which is two or more,
    /// and `is_enough`. It also stops at the first row, at the last few and at any damage.
    #[inline(always)]
    pub fn next_sharing(
        &self,
        words: &Words<'_>,
        mut row: usize,
        least: usize,
        is_enough: impl Fn(&[u8]) -> bool,
    ) -> usize {
        while self.skip(words, &mut row, least.max(2) - 1).is_some_and(|word| !is_enough(word)) {
            row += 1;
        }
        row
    }

    /// Moves `row` on to the next word that may have a trigram before its last `late` bytes, and gives
    /// its bytes. It gives none for a word that it cannot read, or that the text ends with.
    #[inline(never)]
    fn skip<'a>(&self, words: &Words<'a>, row: &mut usize, late: usize) -> Option<&'a [u8]> {
        let Words { text, ends, width } = *words;
        // Each end is read as four bytes, and a word's start is the end before it.
        let mask = u32::MAX.checked_shr(32_u32.checked_sub(8 * width as u32)?)?;
        let stop = ends.as_ptr().wrapping_add(ends.len().checked_sub(3)?);
        let mut at = ends.as_ptr().wrapping_add(*row * width);
        // A Cortex-M takes `late` from the text's address, which must not wrap.
        if *row == 0 || at >= stop || text.as_ptr().addr() < late {
            return None;
        }
        // SAFETY: ends are read before `stop`. A word is read only if the text goes on after it, and no
        // further than that byte. `r6`, which cannot be an operand, is put back.
        unsafe {
            let end_at = |at: *const u8| (at.cast::<u32>().read_unaligned() & mask) as usize;
            let start_at = |at: *const u8| end_at(at.sub(width));
            #[cfg(not(cortex_m_dsp))]
            'words: while at < stop && end_at(at) < text.len() {
                let of = |at: usize| self.of(*text.get_unchecked(at));
                let (start, end) = (start_at(at), end_at(at).saturating_sub(late));
                let mut pair = start;
                while pair < end {
                    let second = of(pair) << 1 & of(pair + 1);
                    if second != 0 {
                        let before = if pair == start { self.of(b' ') } else { of(pair - 1) };
                        if second & (before << 2 | of(pair + 2) >> 1) != 0 {
                            break 'words;
                        }
                    }
                    pair += 2;
                }
                at = at.add(width);
            }
            // The same, where the compiler would run out of registers.
            #[cfg(cortex_m_dsp)]
            core::arch::asm!(
                "push {{r6}}",
                "mov r6, r3",
                "b 5f",
                // The pair before `r0` has places in a row. Has it with a byte on either side?
                "2:",
                "ldrb r4, [r0]",
                "ldrh r4, [r1, r4, lsl #1]",
                "tst r5, r4, lsr #1",
                "bne 6f",
                "subs r4, r0, #2",
                "cmp r4, r12",
                "ite eq",
                "moveq r4, #{space}",
                "ldrbne r4, [r0, #-3]",
                "ldrh r4, [r1, r4, lsl #1]",
                "tst r5, r4, lsl #2",
                "bne 6f",
                "cmp r0, r3",
                "bhs 4f",
                // A word's pairs start at `r0`, and before `r3`.
                "3:",
                "ldrb r5, [r0, #1]",
                "ldrb r4, [r0], #2",
                "ldrh r5, [r1, r5, lsl #1]",
                "ldrh r4, [r1, r4, lsl #1]",
                "ands r5, r5, r4, lsl #1",
                "bne 2b",
                "cmp r0, r3",
                "blo 3b",
                // The next word starts at `r12`.
                "4:",
                "add r12, r3, r11",
                "add lr, r9",
                "cmp lr, r8",
                "bhs 6f",
                "5:",
                "ldr r3, [lr]",
                "ands r3, r6",
                "cmp r3, r10",
                "bhs 6f",
                "add r3, r2",
                "mov r0, r12",
                "cmp r0, r3",
                "blo 3b",
                "b 4b",
                "6:",
                "pop {{r6}}",
                space = const b' ',
                in("r1") self.0.as_ptr(),
                in("r2") text.as_ptr().wrapping_sub(late),
                inout("r3") mask => _,
                in("r8") stop,
                in("r9") width,
                in("r10") text.len(),
                in("r11") late,
                inout("r12") text.get(start_at(at)..)?.as_ptr() => _,
                inout("lr") at,
                out("r0") _, out("r4") _, out("r5") _,
                options(readonly),
            );
            *row = (at.addr() - ends.as_ptr().addr()) / width;
            (at < stop && end_at(at) < text.len()).then(|| text.get(start_at(at)..end_at(at)))?
        }
    }
}
