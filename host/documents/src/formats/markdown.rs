//! Markdown, by way of HTML, which it may also hold.

use pulldown_cmark::{Event, Options, Parser, html};

use super::html::Page;
use crate::fault::Fault;
use crate::input::{Input, Meter, PIECE_BYTES};
use crate::prose::Prose;

/// The parser needs its text in memory, so a longer document is cut between its blocks.
const PART_BYTES: usize = 1 << 20;

pub(super) fn convert(input: Input, prose: &mut Prose<'_>) -> Result<(), Fault> {
    let mut page = Page::default();
    let mut part = String::new();
    let mut in_fence = false;
    let mut is_first = true;
    input.for_each_line(|line| {
        part.extend([line, "\n"]);
        in_fence ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        let between_blocks = line.trim().is_empty() && !in_fence;
        if part.len() > if between_blocks { PART_BYTES } else { PIECE_BYTES } {
            render(&std::mem::take(&mut part), std::mem::take(&mut is_first), &mut page, prose)?;
        }
        Ok(())
    })?;
    render(&part, is_first, &mut page, prose)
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
fn unless_formula(event: Event<'_>) -> Event<'_> {
    match event {
        Event::InlineMath(text) | Event::DisplayMath(text)
            if !text.contains(['\\', '^', '{', '=']) && text.split_whitespace().any(is_word) =>
        {
            Event::Text(format!("${text}$").into())
        }
        other => other,
    }
}

fn is_word(part: &str) -> bool {
    part.chars().take_while(|c| c.is_alphabetic()).count() > 2
}

fn render(
    markdown: &str,
    is_first: bool,
    page: &mut Page,
    prose: &mut Prose<'_>,
) -> Result<(), Fault> {
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_MATH
        | Options::ENABLE_GFM;
    let mut rendered = String::new();
    let markdown = after_front_matter(markdown).filter(|_| is_first).unwrap_or(markdown);
    html::push_html(&mut rendered, Parser::new_ext(markdown, extensions).map(unless_formula));
    page.read(rendered.as_bytes(), &Meter::default(), prose)
}
