//! HTML: the text that a browser shows, without code, formulas and navigation.

use std::io::Read;

use html5gum::{IoReader, StartTag, Token, Tokenizer, naive_next_state};

use crate::fault::Fault;
use crate::input::{Input, Meter};
use crate::prose::Prose;

pub(super) fn convert(input: Input, prose: &mut Prose<'_>) -> Result<(), Fault> {
    let meter = input.meter.clone();
    Page::default().read(input, &meter, prose)
}

/// Whether `text` has an end tag or a line break, as a mere "<" in a sentence does not make.
pub(super) fn has_tags(text: &str) -> bool {
    text.split('<').skip(1).any(|tag| {
        let name = tag.split_once('>').map_or("", |(name, _)| name.trim_end_matches([' ', '/']));
        let ended = name.strip_prefix('/').filter(|name| name.chars().all(char::is_alphanumeric));
        ended.is_some() || name.eq_ignore_ascii_case("br") || name.eq_ignore_ascii_case("p")
    })
}

pub(super) fn write_fragment(html: &str, prose: &mut Prose<'_>) {
    // Only reading can fail, and a string is always read.
    let _ = Page::default().read(html.as_bytes(), &Meter::default(), prose);
}

/// Where in a page the reading is.
#[derive(Default)]
pub(super) struct Page {
    /// The element whose content is being left out, and how many of that name are open.
    skipped: Vec<u8>,
    depth: usize,
}

impl Page {
    pub fn read(
        &mut self,
        html: impl Read,
        meter: &Meter,
        prose: &mut Prose<'_>,
    ) -> Result<(), Fault> {
        let mut tokens = Tokenizer::new(IoReader::new(html));
        while let Some(token) = tokens.next() {
            match token? {
                Token::StartTag(tag) => {
                    // XHTML's `<title/>` and `<script/>` have no raw text after them.
                    if let Some(state) = naive_next_state(&tag.name).filter(|_| !tag.self_closing) {
                        tokens.set_state(state);
                    }
                    self.open(&tag, prose);
                }
                Token::EndTag(tag) => self.close(&tag.name, prose),
                Token::String(text) if self.depth == 0 => {
                    prose.text(&String::from_utf8_lossy(&text));
                }
                Token::Error(_) => continue,
                _ => {}
            }
            meter.reset();
        }
        Ok(())
    }

    fn open(&mut self, tag: &StartTag<()>, prose: &mut Prose<'_>) {
        let name = tag.name.as_slice();
        if self.depth > 0 {
            self.depth += usize::from(name == self.skipped && !tag.self_closing);
            return;
        }
        separate(name, prose);
        if !tag.self_closing && is_not_prose(tag) {
            self.skipped = name.into();
            self.depth = 1;
        }
    }

    fn close(&mut self, name: &[u8], prose: &mut Prose<'_>) {
        self.depth -= usize::from(self.depth > 0 && name == self.skipped);
        if self.depth == 0 {
            separate(name, prose);
        }
    }
}

/// The elements that end a paragraph. As in a browser, any other lies within one.
const BLOCKS: &str = "address article aside blockquote body caption center dd details dialog div dl \
    dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol \
    option p pre section summary table td th title tr ul";

/// Those that part two words.
const SPACED: &str = "br button iframe img input label math script select style sup svg textarea";

/// Marks the edge of an element, which may be within a word, between words or between paragraphs.
fn separate(name: &[u8], prose: &mut Prose<'_>) {
    let is_among =
        |names: &str| names.as_bytes().split(|&byte| byte == b' ').any(|one| one == name);
    if is_among(BLOCKS) {
        prose.end_paragraph();
    } else if is_among(SPACED) {
        prose.text(" ");
    }
}

fn is_not_prose(tag: &StartTag<()>) -> bool {
    let attribute = |name: &str| tag.attributes.get(name.as_bytes());
    let lists = |name: &str, values: &[&str]| {
        let listed = attribute(name).map(|value| String::from_utf8_lossy(value));
        listed.is_some_and(|listed| listed.split_whitespace().any(|one| values.contains(&one)))
    };
    match str::from_utf8(&tag.name).unwrap_or_default() {
        "button" | "iframe" | "math" | "nav" | "noscript" | "pre" | "script" | "select"
        | "style" | "svg" | "template" | "textarea" => true,
        // Sphinx's signatures of functions.
        "dt" => lists("class", &["sig"]),
        // Only elements that must be closed, or the rest of the page could be lost.
        "a" | "aside" | "div" | "footer" | "form" | "header" | "section" | "span" | "table"
        | "ul" => {
            attribute("hidden").is_some()
                || lists("role", &["navigation", "search"])
                || lists("class", &["math", "headerlink"])
        }
        _ => false,
    }
}
