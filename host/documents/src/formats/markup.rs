//! HTML, XML and Markdown: the text that a browser shows, without code, formulas and navigation.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use html5gum::{IoReader, StartTag, Token, Tokenizer, naive_next_state};
use pulldown_cmark::html::push_html;
use pulldown_cmark::{Options, Parser};
use quick_xml::events::Event;

use crate::input::{Input, PIECE_BYTES};
use crate::prose::Prose;

/// The elements that end a paragraph. As in a browser, any other lies within one.
const BLOCKS: &str = "address article aside blockquote body caption center dd details dialog div dl \
    dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol \
    option p pre section summary table td th title tr ul";

/// Those that part two words.
const SPACED: &str = "br button iframe img input label math script select style sup svg textarea";

const NOT_PROSE: &str =
    "button iframe math nav noscript pre script select style svg template textarea";

/// Those that an attribute may leave out. They must be closed, or the rest of a page could be lost.
const CLOSED: &str = "a aside div footer form header section span table ul";

const NOT_PROSE_IN_XML: &str = "math pre preformat programlisting screen script style svg tex-math";

/// Markdown's parser needs its text in memory, so a longer document is cut between its blocks.
const PART_BYTES: usize = 1 << 20;

/// Whether `text` has an end tag or a line break, as a mere "<" in a sentence does not make.
pub(super) fn has_tags(text: &str) -> bool {
    text.split('<').skip(1).any(|tag| {
        let name = tag.split_once('>').map_or("", |(name, _)| name.trim_end_matches([' ', '/']));
        let ended = name.strip_prefix('/').filter(|name| name.chars().all(char::is_alphanumeric));
        ended.is_some() || name.eq_ignore_ascii_case("br") || name.eq_ignore_ascii_case("p")
    })
}

/// Where in a page the reading is.
#[derive(Default)]
pub(super) struct Page {
    /// The element whose content is being left out, and how many of that name are open.
    skipped: Vec<u8>,
    depth: usize,
}

impl Page {
    pub fn write(&mut self, html: &str, prose: &mut Prose) {
        // Only reading can fail, and a string is always read.
        let _ = self.read(&Cell::default(), html.as_bytes(), prose);
    }

    pub fn read(&mut self, held: &Cell<usize>, html: impl Read, to: &mut Prose) -> io::Result<()> {
        let mut tokens = Tokenizer::new(IoReader::new(html));
        while let Some(token) = tokens.next() {
            match token? {
                Token::StartTag(tag) => {
                    // XHTML's `<title/>` and `<script/>` have no raw text after them.
                    if let Some(state) = naive_next_state(&tag.name).filter(|_| !tag.self_closing) {
                        tokens.set_state(state);
                    }
                    self.separate(&tag.name, to);
                    let is_inside = self.depth > 0 && *tag.name == self.skipped;
                    if (is_inside || self.depth == 0 && is_not_prose(&tag)) && !tag.self_closing {
                        self.skipped = tag.name.0;
                        self.depth += 1;
                    }
                }
                Token::EndTag(tag) => {
                    self.depth -= usize::from(self.depth > 0 && *tag.name == self.skipped);
                    self.separate(&tag.name, to);
                }
                Token::String(text) if self.depth == 0 => to.text(&String::from_utf8_lossy(&text)),
                Token::Error(_) => continue,
                _ => {}
            }
            held.set(0);
        }
        Ok(())
    }

    /// Marks the edge of an element, which may be within a word, between words or between paragraphs.
    fn separate(&self, name: &[u8], prose: &mut Prose) {
        if self.depth == 0 && lists(BLOCKS, name) {
            prose.end_paragraph();
        } else if self.depth == 0 && lists(SPACED, name) {
            prose.text(" ");
        }
    }
}

fn lists(names: impl AsRef<[u8]>, name: &[u8]) -> bool {
    names.as_ref().split(u8::is_ascii_whitespace).any(|one| one == name)
}

fn is_not_prose(StartTag { name, attributes, .. }: &StartTag<()>) -> bool {
    let has = |key: &[u8], value: &str| {
        attributes.get(key).is_some_and(|all| lists(all.as_slice(), value.as_bytes()))
    };
    let is_furniture = || {
        attributes.contains_key(&b"hidden"[..])
            || ["navigation", "search"].iter().any(|role| has(b"role", role))
            || ["math", "headerlink"].iter().any(|class| has(b"class", class))
    };
    // "sig" is Sphinx's signature of a function.
    lists(NOT_PROSE, name)
        || **name == b"dt" && has(b"class", "sig")
        || is_furniture() && lists(CLOSED, name)
}

/// XML of any schema. An element that has text beside it lies within a paragraph.
pub(super) fn xml(input: Input, prose: &mut Prose) -> io::Result<()> {
    let held = input.held.clone();
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(input));
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().allow_unmatched_ends = true;
    reader.config_mut().check_end_names = false;

    let unreadable = |why| io::Error::other(format!("this cannot be read as XML: {why}"));
    let mut buffer = Vec::new();
    let mut text = String::new();
    let mut depth = 0;
    // The least depth at which the paragraph has text, and that of the element being left out.
    let mut text_depth = i64::MAX;
    let mut skipped = None;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(unreadable)?;
        match &event {
            Event::Text(part) => text += part,
            Event::CData(part) => text += part,
            Event::GeneralRef(name) => text += &entity(name),
            _ => {
                let text = &std::mem::take(&mut text);
                if skipped.is_none() && !text.trim().is_empty() {
                    text_depth = text_depth.min(depth);
                }
                match skipped {
                    // Feeds carry HTML as text.
                    None if has_tags(text) => Page::default().write(text, prose),
                    None => prose.text(text),
                    _ => {}
                }
                held.set(0);
            }
        }
        match event {
            Event::Start(tag) => {
                if depth < text_depth {
                    prose.end_paragraph();
                    text_depth = i64::MAX;
                }
                let name = tag.local_name().into_inner();
                prose.text(if name == "sub" { "" } else { " " });
                skipped = skipped.or(lists(NOT_PROSE_IN_XML, name.as_bytes()).then_some(depth));
                depth += 1;
            }
            Event::End(_) => {
                depth -= 1;
                skipped = skipped.filter(|&outer| outer < depth);
            }
            Event::Empty(_) => prose.text(" "),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// What an entity stands for, if HTML has it, as it has XML's own. Any other is dropped.
fn entity(name: &str) -> String {
    let written = format!("&{name};");
    let decoded = Tokenizer::new(written.as_str()).flatten().find_map(|token| match token {
        Token::String(text) => Some(String::from_utf8_lossy(&text).into_owned()),
        _ => None,
    });
    decoded.filter(|decoded| *decoded != written).unwrap_or_default()
}

/// Markdown, by way of HTML, which it may also hold.
pub(super) fn markdown(input: Input, prose: &mut Prose) -> io::Result<()> {
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_MATH
        | Options::ENABLE_GFM;
    let mut page = Page::default();
    let mut is_first = true;
    let mut render = |part: String| {
        let part = after_front_matter(&part).filter(|_| is_first).unwrap_or(&part);
        let mut html = String::new();
        push_html(&mut html, Parser::new_ext(part, extensions).map(unless_formula));
        page.write(&html, prose);
        is_first = false;
    };

    let mut part = String::new();
    let mut in_fence = false;
    input.for_each_line(|line| {
        part.extend([line, "\n"]);
        in_fence ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        let between_blocks = line.trim().is_empty() && !in_fence;
        if part.len() > if between_blocks { PART_BYTES } else { PIECE_BYTES } {
            render(std::mem::take(&mut part));
        }
    })?;
    render(part);
    Ok(())
}

/// What follows the settings that a document may start with, between two lines of `---` or `+++`.
fn after_front_matter(markdown: &str) -> Option<&str> {
    let (fence, rest) = markdown.trim_start().split_once('\n')?;
    let fence = Some(fence.trim_end()).filter(|fence| ["---", "+++"].contains(fence))?;
    let first = rest.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'))?;
    let is_setting = first.split_once([':', '=']).is_some_and(|(key, _)| !key.trim().contains(' '));
    let (_, after) = rest.split_once(&format!("\n{fence}")).or(rest.split_once("\n...\n"))?;
    is_setting.then_some(after)
}

/// Two prices in a sentence look like the ends of a formula, but have plain words between them.
fn unless_formula(event: pulldown_cmark::Event<'_>) -> pulldown_cmark::Event<'_> {
    use pulldown_cmark::Event::{DisplayMath, InlineMath, Text};
    let is_word = |part: &str| part.chars().take_while(|c| c.is_alphabetic()).count() > 2;
    match event {
        InlineMath(text) | DisplayMath(text)
            if !text.contains(['\\', '^', '{', '=']) && text.split_whitespace().any(is_word) =>
        {
            Text(format!("${text}$").into())
        }
        other => other,
    }
}
