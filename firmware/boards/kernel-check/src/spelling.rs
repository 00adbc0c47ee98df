//! The Cortex-M's walk through a space's text, against a look at every word.

use wug_core::Space;
use wug_core::network::Spelled;

pub fn the_candidates_hold_every_lookalike() {
    let space =
        &Space::open(wug_firmware::include_space!("../../../spaces/english-160k.wug")).unwrap();
    let rows = 0..space.words() as u32;
    let odd = ["", "a", "stap", "Bananana", "cafés", "ice cream", "antidisestablishmentarianism"];
    let mut found = 0;
    for word in odd.into_iter().chain(rows.clone().step_by(23).map(|row| space.word(row))) {
        let spelled = Spelled::new(word);
        for row in rows.clone().filter(|&row| spelled.compare(space, row).is_some()) {
            // From some way back, so that the walk passes other words first.
            let mut candidate = spelled.next_candidate(space, row.saturating_sub(50)).unwrap();
            while candidate < row {
                candidate = spelled.next_candidate(space, candidate + 1).unwrap();
            }
            assert_eq!(candidate, row, "{word}");
            found += 1;
        }
    }
    assert!(found > 100);
}
