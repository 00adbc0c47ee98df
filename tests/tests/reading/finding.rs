//! Terms stay whole, junk stays out, and text reads the same however it was saved.

use serde_json::json;
use wug::{Learner, Lexicon, Method, Options, Reason, Space, TableKind};
use wug_core::Random;
use wug_tests::words;

use super::{read, read_into, read_with, sorted_words};
use crate::folder;

fn kept<'a>(lexicon: &'a Lexicon, word: &str) -> Vec<&'a str> {
    lexicon.get(word).unwrap_or_else(|| panic!("{word}")).kept_sentences().collect()
}

fn wrapped(text: &str) -> Lexicon {
    read_with(text, |options| options.wrapped = true).0
}

#[test]
fn terms_are_kept_whole() {
    for term in [
        "zorpkit-learn",
        "zpt-4",
        "snake_case",
        "camelCase",
        "zorp++",
        "q#",
        "os.zorp",
        "zorp.js",
        "std::zorp",
        "__zorp__",
        "5-zorpacil",
        "2ZF",
        "z9n2",
        "O'Zorp",
    ] {
        for sentence in [
            format!("We use {term} at work."),
            format!("They like it (\"{term}\")."),
            format!("{term}, he said"),
        ] {
            assert_eq!(sorted_words(&read(&sentence)), [term.to_lowercase()], "{sentence}");
        }
    }
}

#[test]
fn what_only_leans_on_a_word_is_no_part_of_it() {
    for written in [
        "zorp's",
        "zorp’s",
        "_zorp_",
        "*zorp*",
        "zorp-based",
        "non-zorp",
        "--zorp",
        "zorp()",
        "cat/zorp",
        "zorp.The",
        "zorp—well",
    ] {
        assert_eq!(sorted_words(&read(&format!("It is a {written} thing"))), ["zorp"], "{written}");
    }
    assert!(read("It's a well-known, ten-year-old dog, isn't it?").entries().is_empty());
}

#[test]
fn junk_is_passed_over_with_its_reason() {
    for (reason, junk) in [
        (
            Reason::Address,
            "https://zorp.example/blick?fep=dax www.zorp.net dax@zorp.org zorp.com @zorp",
        ),
        (Reason::Address, "/usr/zorp/blick ./zorp src/zorp.c zorp.txt"),
        (Reason::Code, "9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d 0xdeadc0de a94a8fe5 #ffaa00 ffffffff"),
        (Reason::Code, "zorp=blick C:\\zorp\\blick &zorp; dGhpcyBpcyBhIHRlc3Q x8k2m9q1 user12345"),
        (Reason::Measure, "250ms 12.5kg 143rd 1730s 512MB 9:45pm v2.10 3x4 2031-05-06T07:08:09Z"),
        (Reason::Fragment, "q.e.d zzzzz"),
    ] {
        for one in junk.split(' ') {
            let (lexicon, reading) = read_with(&format!("the server sent {one} again"), |_| {});
            assert!(lexicon.entries().is_empty(), "{one}: {:?}", sorted_words(&lexicon));
            let reasons: Vec<Reason> =
                reading.passed_over.iter().map(|passed| passed.reason).collect();
            assert_eq!(reasons, [reason], "{one}");
        }
    }
}

#[test]
fn terminal_codes_and_typesetting_leave_no_trace() {
    let plain = read("The first zorp flew off the office.");
    for text in [
        "The \u{1B}[1;32mfirst zorp\u{1B}[0m flew\u{1B}[K off the \u{1B}(Boffice.",
        "The first \u{1B}]8;;http://a.example\u{1B}\\zorp\u{1B}]8;;\u{7} flew off the office.",
        "The first z\u{8}zo\u{8}o_\u{8}r_\u{8}p flew off the office.",
        "The ﬁrst zorp ﬂew oﬀ the oﬃce.",
        "The\u{A0}first ｚｏｒｐ\t flew  off the of\u{AD}fice.",
    ] {
        assert!(read(text) == plain, "{text:?}");
    }
}

#[test]
fn a_word_broken_at_the_end_of_a_line_is_mended() {
    for end in ["\n", "\r\n", "\r", " \n  "] {
        let text =
            "The govern-|ment sent a well-|known zorp-|ulator to HOSPI-|TAL with zorpkit-|learn."
                .replace('|', end);
        for lexicon in [read(&text), wrapped(&text)] {
            assert_eq!(sorted_words(&lexicon), ["zorpkit-learn", "zorpulator"]);
            let whole =
                "The government sent a well-known zorpulator to HOSPITAL with zorpkit-learn.";
            assert_eq!(kept(&lexicon, "zorpulator"), [whole]);
        }
    }
}

#[test]
fn every_end_of_line_wraps_alike() {
    let text = "A heading\n\nHe fried the\nzorp\nin butter\n \nand then a blick\n";
    assert_eq!(kept(&wrapped(text), "zorp"), ["He fried the zorp in butter"]);
    for end in ["\r", "\r\n"] {
        assert!(wrapped(&text.replace('\n', end)) == wrapped(text));
    }
}

#[test]
fn an_abbreviation_ends_no_sentence() {
    for sentence in [
        "We were seen by Dr. Zorp.",
        "Ask Prof. J. R. Zorp about it!",
        "It is a tool, e.g. Zorp, as in Fig. 3 and No. 5.",
        "They said “we sell the zorp.”",
    ] {
        assert_eq!(kept(&read(&format!("It rained. {sentence} So we left.")), "zorp"), [sentence]);
    }
}

#[test]
fn long_runs_of_anything_are_read_in_short_parts() {
    for filler in [" ", "\t", ". ", ") ", "a-", ".", "a'", "— "] {
        let lexicon = read(&format!("It rained. {} a hairy zorp", filler.repeat(200_000)));
        assert_eq!(sorted_words(&lexicon), ["zorp"], "{filler:?}");
        assert!(kept(&lexicon, "zorp")[0].len() <= 4000);
    }
}

#[test]
fn inflections_are_folded() {
    let (lexicon, reading) = read_with("We zorped two zorps. A zorp hates violining.", |_| {});
    assert_eq!(sorted_words(&lexicon), ["zorp"]);
    assert_eq!(lexicon.entries()[0].forms(), ["zorps", "zorped"]);
    assert_eq!(reading.passed_over[0].reason, Reason::Inflection);
    assert_eq!(reading.passed_over[0].examples, ["violining"]);

    assert!(read("The VIOLINING of CDs and TVs.").entries().is_empty());

    let lexicon = read("Buy a zorp-wheel today. Both zorp-wheels are flat.");
    assert_eq!(sorted_words(&lexicon), ["zorp-wheel"]);
    assert_eq!(lexicon.entries()[0].summary().sentences, 2);
}

#[test]
fn repeated_phrases_are_terms() {
    let mut text = "Cook the steak zoo-blick. Eggs cooked zuu vlid stay soft. Fish is best Zuu-Vlid. Try it zuu vlid!\n".to_owned();
    for thing in ["door", "window", "car", "gate", "box", "shed"] {
        text += &format!(
            "Turn the pressure valve on the {thing}. The zorp paste is red on a {thing}.\n"
        );
    }
    text += &"The manual explains a valve. See Chapter 2.\n".repeat(8);
    text += "Both pressure valves leak. Add some zorp to the soup.";
    let lexicon = read(&text);
    assert_eq!(
        sorted_words(&lexicon),
        ["pressure valve", "zoo-blick", "zorp", "zorp paste", "zuu vlid"]
    );
    let counts =
        ["zuu vlid", "pressure valves", "zorp"].map(|word| lexicon.get(word).unwrap().sentences);
    assert_eq!(counts, [3, 7, 7]);

    // A phrase stays one in a later text, however rare it is there.
    let mut again = lexicon.clone();
    assert_eq!(read_into(&mut again, &text, &Default::default()).refined, 0);
    assert!(again == lexicon);
    read_into(&mut again, "Is zuu vlid safe?", &Default::default());
    assert_eq!(sorted_words(&again), sorted_words(&lexicon));
    assert_eq!(again.get("zuu vlid").unwrap().sentences, 4);

    let (without, _) = read_with(&text, |options| options.phrases = false);
    assert!(sorted_words(&without).iter().all(|word| !word.contains(' ')));
}

#[test]
fn a_repeated_line_makes_no_term() {
    let footer = |page| format!("Page {page}: keep the warranty card in a well-lit place.\n");
    let footers: String = (1..30).map(footer).collect();
    assert!(read(&footers).entries().is_empty());
    assert_eq!(sorted_words(&read(&format!("{footers}Call Zorp today.\n").repeat(9))), ["zorp"]);
}

#[test]
fn the_limit_on_words_spares_the_listed_terms() {
    let text = "The zorp bit a zorp. A zorp saw the blick. The blick ate a fep and the dax.";
    for (most, expected) in [(3, &["dax", "fep", "zorp"][..]), (1, &["dax", "fep"])] {
        let (lexicon, _) = read_with(text, |options| {
            options.max_words = most;
            options.terms = vec!["fep".into(), "dax".into()];
        });
        assert_eq!(sorted_words(&lexicon), expected);
    }
}

#[test]
fn each_kept_sentence_knows_its_document() {
    let folder = folder();
    std::fs::create_dir(folder.path("site")).unwrap();
    // Enough that documents share a temporary file, and that one of them fills several chunks.
    for number in 0..40 {
        let filler = "It rained.\n".repeat(if number == 2 { 200_000 } else { 0 });
        let record = json!({"text": format!("{filler}The zorp is {number} years old.")});
        folder.write(&format!("site/{number:02}.jsonl"), record.to_string());
    }
    folder.write("notes", "A zorp barked.");
    folder.text(&["read", "site", "--lexicon", "a"]);
    folder.text(&["read", "notes", "--lexicon", "b"]);
    folder.text(&["lexicon", "merge", "a", "b", "-o", "both"]);

    let lexicon = Lexicon::open(folder.path("both")).unwrap();
    let zorp = lexicon.get("zorp").unwrap();
    assert_eq!(zorp.document_of("A zorp barked."), Some("notes"));
    for number in 0..40 {
        let name = zorp.document_of(&format!("The zorp is {number} years old.")).unwrap();
        assert!(name.ends_with(&format!("{number:02}.jsonl")), "{number}: {name}");
    }
}

#[test]
fn listed_terms_are_learned_whatever_they_look_like() {
    let folder = folder();
    folder.write(
        "terms",
        "\u{FEFF}# Ours\r\nRule of Thumb\r\n\r\nstock, .ZET;802.11q\r\nabsent term\r\n",
    );
    folder.write(
        "text",
        "As a rule-of-thumb, boil the stock. We run .ZET over 802.11q. A blick fell.",
    );
    let reading =
        folder.json(&["read", "text", "--terms", "terms", "--min-count", "2", "--lexicon", "l"]);
    let listed = folder.json(&["lexicon", "list", "l"]);
    assert_eq!(words(&listed["words"]), [".zet", "802.11q", "rule of thumb", "stock"]);
    assert_eq!(
        reading["passed_over"],
        json!([
            {"reason": "not_found", "count": 1, "examples": ["absent term"]},
            {"reason": "rare", "count": 1, "examples": ["blick"]},
        ])
    );

    folder.write("terms", "# None\n");
    folder
        .fails(&["read", "text", "--terms", "terms", "--lexicon", "l"], "terms: it lists no terms");
}

#[test]
fn a_word_without_context_is_named() {
    let folder = folder();
    folder.write("text", "fep\ndax fep\nA zorp sat on the mat.");
    let said = folder.text(&["read", "text", "--lexicon", "l"]);
    assert!(
        said.contains("1 learned") && said.contains("2 with no known word beside them: fep, dax"),
        "{said}"
    );
}

#[test]
fn a_phrase_of_the_space_or_the_lexicon_is_one_token_however_it_is_joined() {
    let names = ["the", "ice cream", "hot_dog", "to-do", "to", "do"];
    let rows = (0..names.len() * 3).map(|index| (index * index % 7) as f32).collect();
    let space = Space::from_tables(&names, vec![(TableKind::Meaning, rows)], None).unwrap();
    let learner = Learner::new(&space, Options::new(Method::Bag)).unwrap();
    let mut lexicon = Lexicon::new(&space);
    learner.learn_into(&mut lexicon, "big top", &["the big top"]).unwrap();

    let folder = folder();
    let context = |sentence: &str| {
        let learned = learner.learn_into(&mut lexicon.clone(), "zorp", &[sentence]).unwrap();
        lexicon.save(folder.path("l")).unwrap();
        let from_file = learner.learn_into_file(folder.path("l"), "zorp", &[sentence], 1).unwrap();
        assert_eq!(from_file.learned.vector, learned.vector);
        learned.sentences[0].context.iter().map(|word| word.word.clone()).collect::<Vec<_>>()
    };
    for joint in [" ", "-", "_"] {
        let sentence = "zorp: Ice|Cream, hot|dog, big|top".replace('|', joint);
        assert_eq!(context(&sentence), ["ice cream", "hot_dog", "big top"]);

        folder.write("text", "zorp hot|dog\nblick ice|cream".replace('|', joint));
        let mut read = Lexicon::new(&space);
        learner.read(&mut read, &[folder.path("text")], &Default::default()).unwrap();
        assert_eq!(sorted_words(&read), ["blick", "zorp"]);
    }
    assert_eq!(context("zorp to do"), ["to", "do"]);
    assert_eq!(context("the zorp ice, cream"), ["the"]);
}

#[test]
fn any_text_reads_without_a_panic_and_the_same_again() {
    let pieces = [
        "zorp", "cat", "the", "É", "İ", "猫", "\u{301}", "\u{AD}", "’", "'", "-", "-\n", "_",
        "___", ".", "::", " ", " ", " ", "\r", "\u{8}", "\u{1B}", "[", "ﬁ", "7", "++", "#", "/",
        "s",
    ];
    let mut random = Random::new(5);
    for _ in 0..60 {
        let text: String =
            (0..60).map(|_| pieces[random.below(pieces.len() as u32) as usize]).collect();
        let lexicon = read(&text);
        let mut again = lexicon.clone();
        read_into(&mut again, &text, &Default::default());
        assert_eq!(sorted_words(&again), sorted_words(&lexicon), "{text:?}");
        assert!(
            lexicon.entries().iter().all(|entry| entry.vector.iter().any(|&value| value != 0.0))
        );
    }
}

#[test]
fn documents_are_read_for_their_prose() {
    let folder = folder();
    std::fs::create_dir(folder.path("site")).unwrap();
    folder.write(
        "site/a.html",
        "<style>p{fontx:1}</style><p class=navx>A <i>zorp</i>&nbsp;is a caf&eacute;.",
    );
    folder.write("site/b.jsonl", r#"{"idx": "keyx", "text": "We ate.\nThe blick was hot."}"#);
    folder.write("site/c.pdf", "%PDF-1.7\n");
    folder.write("table", "name,notes\nthe fep here,the dax is red\n");
    let reading = folder.json(&["read", "site", "--lexicon", "l"]);
    assert_eq!([&reading["documents"], &reading["learned"]], [2, 2]);
    assert!(reading["documents_passed_over"][0]["reason"].as_str().unwrap().contains("PDF"));
    folder.text(&["read", "table", "--format", "csv", "--column", "notes", "--lexicon", "l"]);
    assert_eq!(words(&folder.json(&["lexicon", "list", "l"])["words"]), ["blick", "zorp", "dax"]);
}
