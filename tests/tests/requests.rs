//! `wug match` does what was meant, with which values, and nothing else.

use serde_json::{Value, json};
use wug::{Examples, Labels, Learner, Lexicon, Matched, Method, NoLabel, Options, Space, Task};
use wug_core::{Example, LabelStore, Labeller, Matcher, MeantTokens, NoLexicon, Weights};
use wug_tests::data;

use crate::folder;

const ACTIONS: &str = include_str!("../../examples/remote/actions.tsv");
const THINGS: &str = include_str!("../../examples/remote/things.tsv");

const DOOR: &str = "lock\tlock the front door\nlock\tlock the back door\nlock\tbolt the door\n\
                    unlock\tunlock the front door\nunlock\tunlock the back door\n\
                    unlock\tunbolt the door\n";

fn spaces() -> [Space; 2] {
    let chip = concat!(env!("CARGO_MANIFEST_DIR"), "/../firmware/spaces/english-768k.wug");
    [Space::built_in().unwrap(), Space::open(chip).unwrap()]
}

fn learner(space: &Space) -> Learner {
    Learner::new(space, Options::new(Method::Wug)).unwrap()
}

fn parsed(space: &Space, actions: &str) -> Labels {
    let examples = Examples::parse(actions, "actions").unwrap();
    Labels::of(&learner(space), Task::Match, &Lexicon::new(space), examples).unwrap()
}

/// The commands with their slots, or why there is none.
fn written(matched: &Matched) -> String {
    let commands = matched.commands.iter().map(|command| {
        let slots = command.slots.iter();
        let slots = slots.map(|it| format!(" {}={}", it.slot, it.value.as_deref().unwrap_or("?")));
        command.label.clone() + &slots.collect::<String>()
    });
    match matched.reason {
        None | Some(NoLabel::Several) => commands.collect::<Vec<_>>().join(", "),
        Some(reason) => reason.name().into(),
    }
}

/// Holds in both shipped spaces.
#[track_caller]
fn assert_answers(actions: &str, things: Option<&str>, cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for space in &spaces() {
        let lexicon = &Lexicon::new(space);
        let mut labels = parsed(space, actions);
        if let Some(things) = things {
            labels = labels.with_things(Examples::parse(things, "things").unwrap()).unwrap();
        }
        for (request, expected) in cases {
            let matched = labels.match_request(lexicon, request).unwrap();
            if written(&matched) != *expected {
                faults.push(format!("{request}: {} {:?}", written(&matched), matched.labels[0]));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_a_command_is_obeyed() {
    let cases = [
        ("Could you unlock the front door?", "unlock"),
        ("I'd like the door locked", "lock"),
        ("don't forget to lock the door", "lock"),
        ("I can't get in, unlock the door", "unlock"),
        ("i can't see unlock the door", "unlock"),
        ("the back door is locked, unlock it", "unlock"),
        ("un lock the door", "unlock"),
        ("Don't unlock the door", "negated"),
        ("don’t unlock the door", "negated"),
        ("dont unlock the door", "negated"),
        ("do not, ever, unlock the door", "negated"),
        ("don't lock the back door and unlock the front door", "negated"),
        ("unlock the door, no, wait", "negated"),
        ("come in without unlocking the door", "negated"),
        ("is the front door unlocked", "question"),
        ("did you lock the back door and unlock the front door", "question"),
        ("how do I unlock the door", "question"),
        ("front door unlocked?", "question"),
        ("Priya unlocked the front door", "statement"),
        ("we always lock the door", "statement"),
        ("stop unlocking the door", "negated"),
        ("unlock the door tomorrow", "unexplained"),
        ("unlock the door at seven", "unexplained"),
        ("unlock my phone", "unexplained"),
        ("unlock the door if the courier rings", "unexplained"),
        ("unlock the door, just kidding", "negated"),
        ("unlock the back door, sorry, the front door", "negated"),
        ("stop bolting doors", "negated"),
        ("unlock the door tonight", "unexplained"),
        ("unlock the door on Mondays", "unexplained"),
        ("unlock the door in an hour", "unexplained"),
        ("unlock the door after lunch", "unexplained"),
        ("unlock the front door or the back door", "unexplained"),
        ("unlock the door and feed the cat", "unexplained"),
    ];
    assert_answers(DOOR, None, &cases);
}

#[test]
fn a_label_takes_the_moods_that_its_examples_show() {
    let actions = "forecast\twill it rain today\nforecast\twhat is the weather\n\
                   warmer\tturn the heat up\nwarmer\tit is too cold in here\n\
                   cooler\tturn the heat down\ncooler\tmake it colder\n\
                   quiet\tdo not disturb me\nyes\tyes\nyes\tgo ahead\nno\tno\nno\tnot now\n";
    let cases = [
        ("will it rain", "forecast"),
        ("it's cold", "warmer"),
        ("please do not disturb", "quiet"),
        ("no", "no"),
        ("yes please", "yes"),
        ("don't go ahead", "negated"),
        ("don't turn the heat up", "negated"),
    ];
    assert_answers(actions, None, &cases);
}

#[test]
fn an_action_is_never_taken_for_its_opposite() {
    let only_lock = DOOR.split("unlock").next().unwrap();
    assert_answers(only_lock, None, &[("unlock the front door", "unexplained")]);

    let places = ["hall", "shed", "attic", "porch", "garden", "office", "cellar", "garage"];
    let many = ["turn on the", "switch on the", "put on the", "light up the"]
        .map(|verb| places.map(|place| format!("on\t{verb} {place} lamp\n")).concat());
    let actions = many.concat() + "off\tturn the lamp off\noff\tswitch off the radio\n";
    let cases = [("turn off the hall lamp", "off"), ("turn of the lamp", "off")];
    assert_answers(&actions, None, &cases);
}

#[test]
fn a_request_that_is_an_example_gets_its_label() {
    let actions = "a\tplay Blorvex\nb\tplay Blorvana\nsharp\tplay in F#\nnatural\tplay in F\n\
                   like\t❤️\ncode\t7731\nfirst\tgo to room 1\nsecond\tgo to room 2\n";
    let cases = [
        ("Play blorvana!", "b"),
        ("play in F#", "sharp"),
        ("play in f", "natural"),
        ("❤", "like"),
        ("7731", "code"),
        ("please go to room two", "second"),
    ];
    assert_answers(actions, None, &cases);
}

#[test]
fn slots_are_filled_for_each_command() {
    let cases = [
        ("switch on the living-room lights", "lights_on room=lounge"),
        ("stop the heaters in the hallway", "power_off device=heater room=hall"),
        ("set the heat to twenty one point five", "set_heat number=21.5"),
        ("set the heat to twenty and a half degrees", "set_heat number=20.5"),
        ("set the heat to -4 degrees", "set_heat number=-4"),
        ("change the heat by 2 degrees", "unexplained"),
        ("turn off the gloop", "unexplained"),
        (
            "turn off the fan and the radio and the kettle and the heater and the stove",
            "unexplained",
        ),
        ("the radio is on, turn it off", "power_off device=radio"),
        ("turn on the light in the gloop", "lights_on room=?"),
        ("turn on the light in the dining room", "unexplained"),
        ("turn on the air conditioner", "unexplained"),
        ("lights off, and put the kettle on", "lights_off, power_on device=kettle"),
        ("turn off the fan and the radio", "power_off device=fan, power_off device=radio"),
        ("turn on the fan, not the radio", "power_on device=fan"),
    ];
    assert_answers(ACTIONS, Some(THINGS), &cases);
    assert_answers(ACTIONS, None, &[("turn the kitchen light off", "lights_off room=kitchen")]);
}

#[test]
fn things_that_come_after_a_request_change_nothing_else() {
    let space = &Space::built_in().unwrap();
    let lexicon = &Lexicon::new(space);
    let labels = || parsed(space, ACTIONS);
    let answer = |labels: Labels| {
        let things = Examples::new([("device:lamp", "torch"), ("room:den", "den")]);
        labels.with_things(things).unwrap().match_request(lexicon, "den lights on").unwrap()
    };
    let used = labels();
    used.match_request(lexicon, "den lights on").unwrap();
    let [used, fresh] = [used, labels()].map(answer);
    assert_eq!(written(&used), "lights_on room=den");
    assert_eq!(used.labels, fresh.labels);
}

#[test]
fn the_guides_remote_asks_is_taught_and_obeys() {
    let folder = folder();
    folder.write("actions.tsv", ACTIONS);
    folder.write("things.tsv", THINGS);
    let request = "turn on the light in the gloop";
    let files = ["--labels", "actions.tsv", "--things", "things.tsv", "--lexicon", "home.lex"];
    let matching = &[&["match", request][..], &files].concat();

    folder.text(&["listen", request, "--lexicon", "home.lex"]);
    let slot = &folder.json(matching)["slots"][0];
    assert_eq!(
        [&slot["slot"], &slot["value"], &slot["text"]],
        [&json!("room"), &Value::Null, &json!("gloop")]
    );
    assert_eq!(slot["likeliest"].as_array().unwrap().len(), 3);
    assert!(folder.text(matching).contains("Which room is \"gloop\"?"));

    folder.text(&["teach", "gloop", "lounge", "--lexicon", "home.lex"]);
    let answer = folder.json(matching);
    let slots = json!([{"slot": "room", "value": "lounge", "text": "gloop", "span": [25, 30]}]);
    assert_eq!(answer["commands"], json!([{"label": "lights_on", "slots": slots}]));
    assert_eq!(
        [&answer["label"], &answer["slots"], &answer["reason"]],
        [&json!("lights_on"), &slots, &Value::Null]
    );

    folder.text(&["compile", "--match", "actions.tsv", "--things", "things.tsv", "-o", "home.wug"]);
    assert_eq!(
        folder.json(&["match", request, "--space", "home.wug", "--lexicon", "home.lex"]),
        answer
    );
}

#[test]
fn a_label_with_one_example_takes_a_taught_word_for_its_object() {
    for space in &spaces() {
        let lexicon = &mut Lexicon::new(space);
        lexicon.teach(space, "gloop", "heater").unwrap();
        let examples = [("on", "switch the lamp on"), ("off", "switch the lamp off")];
        let labels = Labels::new(&learner(space), Task::Match, lexicon, examples).unwrap();
        assert_eq!(written(&labels.match_request(lexicon, "switch the gloop off").unwrap()), "off");
    }
}

#[test]
fn any_text_gets_an_answer() {
    let space = &Space::built_in().unwrap();
    let lexicon = &Lexicon::new(space);
    let labels = parsed(space, ACTIONS);
    let pieces: Vec<&str> =
        "and not don't turn on off of un the it , ? ' 's - 1 1,000 hundred one point \
        kitchen light fan if no wait É ___ [a](b) 👍 instead can you is zorp I"
            .split(' ')
            .collect();
    let random = &mut wug_core::Random::new(1);
    for length in (1..2000).map(|count| count % 14 + 1).chain([5000]) {
        let mut draw = |_| {
            format!(
                "{}{}",
                pieces[random.below(pieces.len() as u32) as usize],
                &" "[random.below(9) as usize / 8..]
            )
        };
        let request: String = (0..length).map(&mut draw).collect();
        match labels.match_request(lexicon, &request) {
            Ok(matched) => {
                assert_ne!(matched.label.is_some(), matched.reason.is_some(), "{request}")
            }
            Err(cause) => assert!(cause.to_string().contains("no words"), "{request}: {cause}"),
        }
    }
}

/// Examples as a chip once stored them, without their text.
struct Records(Vec<(u16, Vec<u8>)>);

impl LabelStore for Records {
    fn examples(&self, _: bool, visit: &mut dyn FnMut(Example<'_>)) {
        self.0
            .iter()
            .for_each(|(label, record)| visit(Example { label: *label, text: "", record }));
    }

    fn name(&self, _: u16, take: &mut dyn FnMut(&str)) {
        take("");
    }

    fn things(&self, _: &mut dyn FnMut(&str, &str)) {}
}

#[test]
fn examples_that_were_stored_without_their_text_still_answer() {
    let [_, space] = &spaces();
    let labeller = Labeller::new(space.view(), Task::Match, wug::Arithmetic::Integer);
    let scratch = &mut vec![0.0; labeller.request_scratch_len(20)];
    let tokens = |text| MeantTokens::new(space.view(), &NoLexicon, "", text).collect::<Vec<_>>();
    let examples =
        [(0, "turn on the lamp"), (0, "lights on"), (1, "turn off the lamp"), (1, "lights off")];
    let records = examples.map(|(label, text)| {
        let mut record = vec![0; labeller.record_len()];
        labeller
            .describe_request(&NoLexicon, text, &mut tokens(text), scratch, &mut record)
            .unwrap();
        (label, record)
    });

    let store = &Records(records.into());
    let matcher =
        Matcher { labeller, lexicon: &NoLexicon, store, weights: Weights::FITTED, threshold: 0.5 };
    for (request, expected) in [
        ("turn the lamp on", Ok(0)),
        ("please turn off the lights", Ok(1)),
        ("don't turn on the lamp", Err(NoLabel::Negated)),
        ("is the lamp on", Err(NoLabel::Question)),
    ] {
        let chances = &mut [0.0; 2];
        let reason = matcher.answer(request, &mut tokens(request), scratch, chances, &mut |_| ());
        assert_eq!(
            reason.unwrap().map_or(Ok(u16::from(chances[1] > chances[0])), Err),
            expected,
            "{request}"
        );
    }
}

#[test]
fn a_users_own_device_is_scored() {
    let folder = folder();
    folder.write("actions.tsv", ACTIONS);
    folder.write("things.tsv", THINGS);
    let requests = "plain\tlights_on\troom=lounge\tturn on the light in the living room\n\
                    plain\tlights_on\troom=hall\tturn on the light in the kitchen\n\
                    plain\tlights_on\t-\tput the lights out\nplain\tpower_on\t-\twho wrote Hamlet\n\
                    other\t-\t-\tturn on the radio\nother\t-\t-\tdon't turn on the radio\n";
    folder.write("requests.tsv", requests);
    let score = folder.json(&["eval", "devices", "."]);
    let counts =
        ["commands", "right", "wrong", "with_slots", "slots_right", "others", "false_actions"];
    assert_eq!(counts.map(|key| score[key].as_u64().unwrap()), [4, 2, 1, 2, 1, 2, 1]);
    assert_eq!(score["mistakes"][1]["request"], "turn on the radio");

    folder.write("requests.tsv", "plain\tdance\t-\tturn around\n");
    folder.fails(&["eval", "devices", "."], "line 1: actions.tsv has no label \"dance\"");
}

#[test]
fn devices_that_no_weight_was_fitted_on_do_what_was_meant() {
    let Some(devices) = data("devices") else { return };
    for (space, least_right) in spaces().iter().zip([0.65, 0.6]) {
        let score = wug::eval::devices(&learner(space), &devices).unwrap();
        let share = |part: usize, whole: usize| part as f64 / whole as f64;
        let all = score.all;
        let negated = score.categories["negated"];
        println!("{all}");
        assert!(
            share(all.right, all.commands) >= least_right && share(all.wrong, all.commands) <= 0.06
        );
        assert!(
            share(all.false_actions, all.others) <= 0.12
                && share(all.slots_right, all.with_slots) >= 0.85
        );
        assert!(share(negated.false_actions, negated.others) <= 0.03);
    }
}

/// The reported devices have too few false actions to tell two spaces apart.
#[test]
fn the_small_space_is_no_less_safe_on_the_training_devices() {
    let Some(devices) = data("devices-training") else { return };
    let [large, small] =
        spaces().map(|space| wug::eval::devices(&learner(&space), &devices).unwrap().all);
    assert!(small.false_actions <= large.false_actions && small.wrong <= large.wrong);
    assert!(20 * large.right.saturating_sub(small.right) <= large.commands);
}
