//! Substitutes from a masked language model.

#[cfg(feature = "mlm")]
mod hub;
#[cfg(feature = "mlm")]
mod running;
#[cfg(feature = "mlm")]
mod tiny;
#[cfg(feature = "mlm")]
mod tokenisers;

const LEARN: [&str; 5] = ["learn", "--space", "toy.wug", "--method", "mlm-substitutes"];

#[test]
fn without_a_model_or_the_feature_a_message_says_what_to_do() {
    let folder = crate::folder().with_toy_space();
    let learn = [&LEARN[..], &["wug", "the wug"]].concat();
    folder.fails(&learn, "give --mlm a model's folder");
    let advice = if cfg!(feature = "mlm") { "neither a model's folder" } else { "--features mlm" };
    folder.fails(&[&learn[..], &["--mlm", "./absent"]].concat(), advice);
}
