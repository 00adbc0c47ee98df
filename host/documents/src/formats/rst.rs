//! reStructuredText, line by line. No crate parses Sphinx's dialect, and prose needs little of it.

use std::io;

use crate::input::Input;
use crate::prose::Prose;

/// A paragraph is held until its end, because inline markup may run over lines.
const PARAGRAPH_BYTES: usize = 1 << 16;

/// The directives whose argument is prose. Most have a signature or a version, and then prose.
const REMARKS: &str =
    "attention caution danger hint impl-detail important note seealso tip warning";

/// Those whose body is not.
const LITERAL: &str = "code code-block comment doctest graphviz image index literalinclude math \
    parsed-literal productionlist raw sourcecode testcleanup testcode testoutput testsetup toctree";

pub(super) fn convert(input: Input, prose: &mut Prose) -> io::Result<()> {
    let mut paragraph = String::new();
    // A literal block, a comment or a directive's body is whatever is indented by more than this.
    let mut outer = None;
    let mut in_session = false;
    input.for_each_line(|line| {
        let text = line.trim();
        let margin = line.chars().take_while(|c| c.is_whitespace());
        let indent = margin.fold(0, |at, c| if c == '\t' { at / 8 * 8 + 8 } else { at + 1 });
        outer = outer.filter(|&outer| text.is_empty() || indent > outer);
        in_session = text.starts_with(">>>") && outer.is_none() || in_session && !text.is_empty();
        if in_session || outer.is_some() {
            end_paragraph(&mut paragraph, prose);
        } else if text == ".." || text.starts_with(".. ") {
            end_paragraph(&mut paragraph, prose);
            let (name, argument) = text[2..].split_once("::").unwrap_or(("comment", ""));
            let is_among = |names: &str| names.split(' ').any(|one| one == name.trim());
            paragraph.extend([argument, " "].into_iter().filter(|_| is_among(REMARKS)));
            outer = is_among(LITERAL).then_some(indent);
        } else {
            let item = ["* ", "- ", "+ ", "#. ", "| "].iter().find_map(|it| text.strip_prefix(it));
            let body = item.or_else(|| field_body(text));
            let words = body.unwrap_or(text);
            let is_rule = !words.contains(char::is_alphanumeric);
            if body.is_some() || is_rule || paragraph.len() > PARAGRAPH_BYTES {
                end_paragraph(&mut paragraph, prose);
            }
            if !is_rule {
                paragraph.extend([words.strip_suffix("::").unwrap_or(words), " "]);
            }
            if text.ends_with("::") {
                end_paragraph(&mut paragraph, prose);
                outer = Some(indent + item.map_or(0, |_| 2));
            }
        }
    })?;
    end_paragraph(&mut paragraph, prose);
    Ok(())
}

/// What follows the name of a field or an option, as in `:param size: how many`.
fn field_body(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(':')?;
    let (name, body) = rest.split_once(": ").or_else(|| Some((rest.strip_suffix(':')?, "")))?;
    (!name.contains('`')).then_some(body)
}

/// Writes it without its emphasis, backquotes, roles and link targets.
fn end_paragraph(paragraph: &mut String, prose: &mut Prose) {
    let mut text = &*std::mem::take(paragraph);
    let mut write = |text: &str| text.split(['*', '\\']).for_each(|part| prose.text(part));
    while let Some(start) = text.find('`') {
        let (before, quoted) = text.split_at(start);
        let quote = if quoted.starts_with("``") { "``" } else { "`" };
        let Some((inner, after)) = quoted[quote.len()..].split_once(quote) else { break };
        let outside = before.trim_end_matches(|c: char| c.is_alphanumeric() || ":-".contains(c));
        let role = &before[outside.len()..];
        let has_role = role.len() > 2 && role.starts_with(':') && role.ends_with(':');

        write(if has_role { outside } else { before });
        if role != ":math:" {
            write(if quote == "``" { inner } else { shown(inner) });
        }
        text = after.trim_start_matches('_');
    }
    write(text);
    prose.end_paragraph();
}

/// What Sphinx shows of a reference: `title <target>` by its title, and `~a.b` by its last name.
fn shown(reference: &str) -> &str {
    if let Some((title, _)) = reference.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')) {
        return title.trim_end();
    }
    match reference.strip_prefix('~') {
        Some(path) => path.rsplit('.').next().unwrap_or(path),
        None => reference.trim_start_matches(['!', '.']),
    }
}
