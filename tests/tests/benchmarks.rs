//! Toy benchmarks over the toy space's words, in the layout of the data folder.

use wug_tests::{Folder, TOPICS};

/// A sentence of the word's own topic, different for each `turn`.
pub fn sentence(topic: usize, word: usize, turn: usize) -> String {
    let other = |step: usize| TOPICS[topic][(word + 1 + (turn + step) % 7) % 8];
    let stray = TOPICS[(topic + 1) % 3][turn % 8];
    format!("the {} and ___ of a {} {} {stray}", other(0), other(2), other(3))
}

fn each_word() -> impl Iterator<Item = (usize, usize)> {
    (0..3).flat_map(|topic| (0..8).map(move |word| (topic, word)))
}

fn sentences(topic: usize, word: usize, count: usize) -> String {
    (0..count).map(|turn| sentence(topic, word, turn)).collect::<Vec<_>>().join(" @@ ")
}

/// Every topic word, with this many sentences.
pub fn nonce(count: usize) -> String {
    let line = |(topic, word): (usize, usize)| {
        format!("{}\t{}\n", TOPICS[topic][word], sentences(topic, word, count))
    };
    each_word().map(line).collect()
}

/// Items whose first probe, of their own topic, is rated above the second.
pub fn chimera(count: usize) -> String {
    let line = |(topic, word): (usize, usize)| {
        let [near, far] = [topic, (topic + 2) % 3].map(|topic| TOPICS[topic][word]);
        format!("{topic}{word}\t{}\t{near},{far}\t4.5,1\n", sentences(topic, word, count))
    };
    each_word().map(line).collect()
}

/// Each topic's last two words, rated against the first three of every topic.
pub fn pairs() -> Vec<(&'static str, &'static str, usize)> {
    let mut pairs = Vec::new();
    for (rare_topic, rare) in each_word().filter(|(_, word)| *word >= 6) {
        for (topic, word) in each_word().filter(|(_, word)| *word < 3) {
            let rating = if topic == rare_topic { 9 } else { 1 };
            pairs.push((TOPICS[topic][word], TOPICS[rare_topic][rare], rating));
        }
    }
    pairs
}

/// The rare words of [`pairs`], each with this many contexts.
pub fn contexts(count: usize) -> Vec<(&'static str, Vec<String>)> {
    let of_word = |(topic, word): (usize, usize)| {
        let rare = TOPICS[topic][word];
        (rare, (0..count).map(|turn| sentence(topic, word, turn).replace("___", rare)).collect())
    };
    each_word().filter(|(_, word)| *word >= 6).map(of_word).collect()
}

/// Writes a file, and the folders above it.
pub fn write(folder: &Folder, name: &str, contents: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    folder.write(name, contents);
}

/// [`pairs`] as a file holds them.
pub fn pairs_text() -> String {
    pairs().iter().map(|(first, second, rating)| format!("{first}\t{second}\t{rating}\n")).collect()
}

/// Writes a CRW folder with loose contexts.
pub fn write_crw(folder: &Folder, name: &str, count: usize) {
    write(folder, &format!("{name}/CRW-54.txt"), pairs_text());
    for (word, lines) in contexts(count) {
        write(folder, &format!("{name}/context/{word}.txt"), lines.join("\n"));
    }
}

/// Writes a kinds folder whose kinds are the topics.
pub fn write_kinds(folder: &Folder, name: &str) {
    let members = TOPICS.map(|words| format!("{}\t{}\n", words[0], words.join(" ")));
    write(folder, &format!("{name}/members.tsv"), members.concat());
    let line = |(topic, word): (usize, usize)| {
        format!("{}\t-\t{}\n", TOPICS[topic][0], sentence(topic, word, word))
    };
    write(folder, &format!("{name}/everyday.tsv"), each_word().map(line).collect::<String>());
}
