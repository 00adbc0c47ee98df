//! Substitutes and guesses from a masked language model.

mod guessing;
mod hub;
mod running;
mod tiny;
mod tokenisers;

pub use self::guessing::write_model;

const LEARN: [&str; 5] = ["learn", "--space", "toy.wug", "--method", "mlm-substitutes"];

#[test]
fn without_a_model_a_message_says_what_to_do() {
    let folder = crate::folder().with_toy_space();
    let learn = [&LEARN[..], &["wug", "the wug"]].concat();
    folder.fails(&learn, "give --mlm a model's folder");
    folder.fails(&[&learn[..], &["--mlm", "./absent"]].concat(), "neither a model's folder");
}
