//! The rows that rounded products cannot rule out, and their exact cosines.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wug_core::Space;
use wug_core::kernel::dot;
use wug_core::neighbours::Best;

/// The most rows that wait to be scored exactly. The longer they wait, the fewer must be.
const MOST_WAITING: usize = 4096;

pub(super) struct Query {
    /// Of unit length.
    pub direction: Vec<f32>,
    /// The product that stands for a cosine of one.
    pub unit: f32,
    /// The most that rounding can change a product by.
    pub margin: f32,
}

#[derive(Clone, Copy)]
struct Candidate {
    row: u32,
    product: i16,
}

pub(super) struct Shortlist<'a, 'b> {
    space: &'a Space<'a>,
    query: Query,
    best: &'a mut Best<'b>,
    count: usize,
    /// The `count` largest products so far.
    leaders: BinaryHeap<Reverse<i16>>,
    waiting: Vec<Candidate>,
    /// [`Shortlist::bar`], rounded down.
    to_pass: i16,
}

impl<'a, 'b> Shortlist<'a, 'b> {
    /// `best` keeps `count` rows.
    pub fn new(space: &'a Space<'a>, query: Query, count: usize, best: &'a mut Best<'b>) -> Self {
        Self {
            space,
            query,
            best,
            count,
            leaders: BinaryHeap::new(),
            waiting: Vec::new(),
            to_pass: i16::MIN,
        }
    }

    /// Takes a row, and returns the product that a later one must pass.
    pub fn offer(&mut self, row: u32, product: i16) -> i16 {
        self.waiting.push(Candidate { row, product });
        if self.leaders.len() < self.count {
            self.leaders.push(Reverse(product));
        } else if self.leaders.peek().is_some_and(|last| last.0 < product) {
            self.leaders.pop();
            self.leaders.push(Reverse(product));
        } else if self.waiting.len() < MOST_WAITING {
            return self.to_pass;
        }
        if self.waiting.len() >= MOST_WAITING {
            self.settle();
        }
        self.to_pass = (self.bar() - 1.0) as i16;
        self.to_pass
    }

    fn bar(&self) -> f32 {
        let Query { unit, margin, .. } = self.query;
        // Rounding may have raised the last leader, and lowered the row that should replace it.
        let last = self.leaders.peek().filter(|_| self.leaders.len() == self.count);
        let by_leaders = last.map_or(f32::MIN, |last| f32::from(last.0) - 2.0 * margin);
        by_leaders.max(self.best.bar() * unit - margin)
    }

    /// Scores the waiting rows exactly, likeliest first, for as long as one could be among the best.
    pub fn settle(&mut self) {
        let bar = self.bar();
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.retain(|candidate| f32::from(candidate.product) > bar);
        waiting.sort_by_key(|candidate| Reverse(candidate.product));

        let mut vector = vec![0.0; self.query.direction.len()];
        for Candidate { row, product } in waiting {
            if f32::from(product) < self.bar() {
                break;
            }
            self.space.meaning().read(row, &mut vector);
            let cosine =
                dot(&self.query.direction, &vector) * self.space.inverse_norms()[row as usize];
            self.best.offer(row, &[cosine], &|_| true);
        }
    }
}
