//! A program written against release 1, which uses all of its Rust interface.
//!
//! It compiles against that release too. If it stops compiling here, mend the crates, not this.

/// Checks that a struct has these public fields, of just these types.
macro_rules! fields {
    ($kind:ty { $($field:ident: $type:ty),* $(,)? }) => {
        let _ = |value: $kind| { $(let _: &$type = &value.$field;)* };
    };
}

/// Checks that each of these types has all of these traits.
macro_rules! implement {
    ($($kind:ty),+ => $($bound:tt)+) => {{
        fn check<T: $($bound)+>() {}
        $(check::<$kind>();)+
    }};
}

/// Checks that each of these types can be written as JSON.
macro_rules! serialise {
    ($($kind:ty),+) => {
        $(let _ = |value: &$kind| serde_json::to_string(value);)+
    };
}

mod building;
mod core;
mod firmware;
mod learning;
mod scoring;

/// A space of three topics, trained in `folder` on its `toy.txt`.
fn toy_space(folder: &wug_tests::Folder) -> wug::Result<wug::Space> {
    folder.write("toy.txt", wug_tests::toy_corpus(2000));
    let mut options = wug::TrainOptions::default();
    options.dimensions = 16;
    options.epochs = Some(5);
    options.sample = 0.0;
    wug::train(&[folder.path("toy.txt")], &options)
}

fn is_animal(word: &str) -> bool {
    wug_tests::TOPICS[0].contains(&word)
}
