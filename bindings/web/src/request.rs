//! What JavaScript may ask, and the form of the reply.

use serde::{Deserialize, Serialize};
use serde_json::json;
use wug_runtime::{Error, Result, Task};

use crate::labels::{Examples, Source};
use crate::session::Session;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    Open,
    Learn { word: String, sentences: Vec<String>, dry_run: bool },
    Listen { utterances: Vec<String>, dry_run: bool },
    Teach { word: String, meaning: String },
    RuleOut { word: String, meaning: String },
    Unteach { word: String, meaning: Option<String> },
    Pick { word: String, sentences: Vec<String>, labels: Examples, threshold: Option<f32> },
    Match { sentence: String, labels: Examples, things: Option<Examples>, threshold: Option<f32> },
    Words,
    Show { word: String },
    Near { word: String, count: usize },
    Forget { word: String },
    ForgetSentence { word: String, sentence: String },
    Clear,
    Save,
    Adopt,
}

impl Request {
    fn leaves_lexicon(&self) -> bool {
        use Request::{Learn, Listen, Match, Near, Pick, Save, Show, Words};
        match self {
            Learn { dry_run, .. } | Listen { dry_run, .. } => *dry_run,
            Pick { .. } | Match { .. } | Words | Show { .. } | Near { .. } | Save => true,
            _ => false,
        }
    }
}

pub struct Reply {
    /// `{"value": ...}`, or `{"error": {"kind": ..., "message": ...}}`.
    pub json: String,
    pub file: Vec<u8>,
}

pub fn serve(session: &mut Option<Session>, json: &[u8], file: &[u8]) -> Reply {
    let request = serde_json::from_slice(json).map_err(|cause| Error::BadOption(cause.to_string()));
    request.and_then(|request| answer(session, request, file)).unwrap_or_else(|error| {
        let json = json!({"error": {"kind": kind(&error), "message": error.to_string()}});
        Reply { json: json.to_string(), file: Vec::new() }
    })
}

fn answer(session: &mut Option<Session>, request: Request, file: &[u8]) -> Result<Reply> {
    if let Request::Open = request {
        *session = Some(Session::open(file)?);
    }
    let session = session.as_mut().ok_or_else(|| Error::request("no space is open"))?;
    let Session { space, learner, lexicon, recent } = session;
    if !request.leaves_lexicon() {
        recent.clear();
    }
    match request {
        Request::Open => value(space.info()),
        Request::Learn { word, sentences, dry_run: true } => {
            value(learner.learn_into(&mut lexicon.clone(), &word, &sentences)?)
        }
        Request::Learn { word, sentences, .. } => {
            value(learner.learn_into(lexicon, &word, &sentences)?)
        }
        Request::Listen { utterances, dry_run: true } => {
            value(learner.listen(lexicon, &utterances)?)
        }
        Request::Listen { utterances, .. } => value(learner.listen_into(lexicon, &utterances)?),
        Request::Teach { word, meaning } => value(&lexicon.teach(space, &word, &meaning)?.word),
        Request::RuleOut { word, meaning } => {
            value(&lexicon.rule_out(space, &word, &meaning)?.word)
        }
        Request::Unteach { word, meaning } => {
            value(lexicon.unteach(space, &word, meaning.as_deref())?)
        }
        Request::Pick { word, sentences, labels, threshold } => {
            let source = Source { task: Task::Pick, labels, things: None };
            let labels = recent.labels(learner, lexicon, source, threshold)?;
            value(labels.pick(lexicon, &word, &sentences)?)
        }
        Request::Match { sentence, labels, things, threshold } => {
            let source = Source { task: Task::Match, labels, things };
            let labels = recent.labels(learner, lexicon, source, threshold)?;
            value(labels.match_request(lexicon, &sentence)?)
        }
        Request::Words => value(session.words()),
        Request::Show { word } => value(lexicon.show(space, &word)?),
        Request::Near { word, count } => value(space.near(lexicon, &word, count)?.neighbours),
        Request::Forget { word } => value(lexicon.forget(&word)),
        Request::ForgetSentence { word, sentence } => {
            value(lexicon.forget_sentence(space, &word, &sentence)?)
        }
        Request::Clear => {
            lexicon.retain(|_| false);
            value(())
        }
        Request::Save => Ok(Reply { file: lexicon.to_bytes()?, ..value(())? }),
        Request::Adopt => {
            let adoption = session.adopt(file)?;
            Ok(Reply { file: adoption.rest, ..value(adoption.left_behind)? })
        }
    }
}

fn value(value: impl Serialize) -> Result<Reply> {
    let value = serde_json::to_string(&value).map_err(Error::request)?;
    Ok(Reply { json: format!("{{\"value\":{value}}}"), file: Vec::new() })
}

fn kind(error: &Error) -> &'static str {
    match error {
        Error::UnknownWord { .. } => "unknown-word",
        Error::NoSlot(_) => "no-slot",
        Error::NoContext(_) => "no-context",
        Error::OverLimit(_) => "over-limit",
        Error::BadOption(_) => "bad-argument",
        _ => "other",
    }
}
