//! MediaWiki changes the whole text as it saves: it signs `~~~~`, expands `subst:` and completes
//! `[[A (b)|]]`. We ask what it would do, refuse that outside the edit, and save its answer.

use serde::Deserialize;
use unicode_normalization::is_nfc;
use wikismith_markup::lines::{one_line, with_line_ending};
use wikismith_wiki::{Error, ErrorKind, PageId, Prepared, Result};

use crate::client::Client;

/// A text without any of these is changed only in its white space. Each language has its own word
/// for `subst:`, so any template call counts.
const TRIGGERS: [&str; 4] = ["~~~", "{{", "|]]", "[[|"];

/// `old` is the page's text before the edit, which is empty for a new page.
pub(crate) fn as_saved(client: &Client, id: &PageId, old: &str, new: &str) -> Result<Prepared> {
    let lines = with_line_ending(new, "\n").replace('\r', "\n");
    let tidy = lines.trim_end_matches([' ', '\t', '\n']);
    let is_odd = |c: char| c.is_control() && c != '\n' && c != '\t';
    let may_change =
        TRIGGERS.iter().any(|sign| tidy.contains(sign)) || tidy.contains(is_odd) || !is_nfc(tidy);
    let text = if may_change { transformed(client, id, tidy)? } else { tidy.to_owned() };
    if text == tidy {
        return Ok(Prepared { text, notice: None });
    }
    if let Some(line) = first_changed_line_outside_edit(old, tidy, &text) {
        let message = format!(
            "Saving would make MediaWiki change a line of {id} that this edit does not name: {}",
            one_line(line, 200)
        );
        let hint = "That line holds tildes, `subst:` or the like. Edit it first, to expand it or \
                    to put it in <nowiki>.";
        return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
    }
    let notice = "MediaWiki changes the new text as it saves, as it does for `~~~~` and `subst:`. \
                  To keep such text as it is, put it in <nowiki>.";
    Ok(Prepared { text, notice: Some(notice.to_owned()) })
}

fn transformed(client: &Client, id: &PageId, text: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Reply {
        parse: Parsed,
    }
    #[derive(Deserialize)]
    struct Parsed {
        text: String,
    }
    let parameters = [
        ("action", "parse"),
        ("onlypst", "1"),
        ("contentmodel", "wikitext"),
        ("title", id.as_str()),
        ("text", text),
    ];
    let reply: Reply = client.read(&parameters, &format!("prepare the text of {id}"))?;
    Ok(reply.parse.text)
}

/// A line that the edit left as it was in `old`, and that the wiki would not save as it is.
fn first_changed_line_outside_edit<'t>(old: &str, sent: &'t str, saved: &str) -> Option<&'t str> {
    let changed_by_us = wikismith_markup::changed_lines(sent, old);
    let changed_by_wiki = wikismith_markup::changed_lines(sent, saved);
    let is_ours = |line: &usize| changed_by_us.iter().any(|lines| lines.contains(line));
    sent.split('\n').nth(changed_by_wiki.into_iter().flatten().find(|line| !is_ours(line))?)
}
