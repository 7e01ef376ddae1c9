//! A reply or an error as one JSON object within the budget.

use serde::Serialize;
use serde_json::Value;
use wikismith_wiki::{Detail, Error, ErrorKind, Notice, Written};

use crate::budget::Budget;
use crate::cut::cut;
use crate::measure::size;
use crate::tree::Node;

#[derive(Serialize)]
struct Success<'a, R> {
    wiki: Option<&'a str>,
    #[serde(flatten)]
    reply: &'a R,
}

#[derive(Serialize)]
struct Failure<'a> {
    error: &'a str,
    kind: ErrorKind,
    hint: String,
    written: Option<Written>,
    #[serde(flatten, serialize_with = "each_as_a_key")]
    details: Vec<&'a Detail>,
}

fn each_as_a_key<S: serde::Serializer>(
    details: &[&Detail],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let nodes: serde_json::Result<Vec<Node>> = details.iter().map(Node::of).collect();
    let members =
        nodes.map_err(serde::ser::Error::custom)?.into_iter().flat_map(|node| match node {
            Node::Object(members) => members,
            _ => Vec::new(),
        });
    serializer.collect_map(members)
}

/// `wiki` is the name that the reply is to carry, if any. `notice` goes before the reply's own.
pub fn success(
    wiki: Option<&str>,
    reply: &impl Serialize,
    notice: &Notice,
    budget: Budget,
) -> String {
    let mut node = Node::of(&Success { wiki, reply });
    if let (Ok(Node::Object(members)), Some(text)) = (&mut node, notice.text()) {
        match members.iter_mut().find(|(key, _)| key == "notice").map(|(_, own)| own) {
            Some(Node::Text(own) | Node::Fixed(Value::String(own))) => {
                *own = format!("{text} {own}")
            }
            Some(own) => *own = Node::Text(text),
            None => members.push(("notice".to_owned(), Node::Text(text))),
        }
    }
    let text = node.and_then(|mut node| {
        let whole = serde_json::to_string(&node)?;
        if whole.len() <= budget.bytes {
            return Ok(whole);
        }
        cut(&mut node, budget.bytes);
        serde_json::to_string(&node)
    });
    text.unwrap_or_else(|cause| unwritable(&cause, budget).to_string())
}

pub fn failure(error: &Error, budget: Budget) -> Value {
    let mut failure = Failure {
        error: &error.message,
        kind: error.kind,
        hint: error.hint.to_string(),
        written: Some(error.written).filter(|written| !written.is_nothing()),
        details: error.details.iter().collect(),
    };
    let is_cut = size(&failure) > budget.bytes;
    if is_cut && error.details.iter().any(|detail| matches!(detail, Detail::CurrentText(_))) {
        // A version comes only with text that was read whole.
        let is_of_page =
            error.details.iter().any(|detail| matches!(detail, Detail::CurrentCommitSha(_)));
        failure.details.retain(|detail| !matches!(detail, Detail::SectionVersion(_)));
        failure.hint = match is_of_page {
            true => "Nothing was written. `current_text` is cut: read all of the page with get_wiki_page, and make the change on that.",
            false => "Nothing was written. Read the section again, then retry with its `section_version`.",
        }
        .into();
    } else if is_cut && error.details.iter().any(|detail| matches!(detail, Detail::Sections(_))) {
        failure.hint =
            "Use an anchor from `sections`. Read the page with outline_only for the rest of them."
                .into();
    }
    let fitted = Node::of(&failure).map(|mut node| {
        cut(&mut node, budget.bytes);
        node.into_value()
    });
    fitted.unwrap_or_else(|cause| unwritable(&cause, budget))
}

/// The word that stands for a case of an enum in replies, such as `not_found`.
pub fn word(case: &impl Serialize) -> String {
    if let Ok(Node::Text(word)) = Node::of(case) { word } else { String::new() }
}

fn unwritable(cause: &serde_json::Error, budget: Budget) -> Value {
    let message = format!("The reply cannot be written as JSON: {cause}");
    failure(&Error::new(ErrorKind::Internal, message, "Please report this."), budget)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use wikismith_wiki::{ChangeId, PageId};

    use super::*;
    use crate::{Rows, Whole};

    fn fitted(reply: &impl Serialize, bytes: usize) -> Value {
        success(None, reply, &Notice::default(), Budget::of(bytes)).parse().unwrap()
    }

    #[derive(Serialize)]
    struct Reply {
        id: PageId,
        kept: Whole<String>,
        rows: Rows<String>,
        other: String,
        missing: Option<u8>,
    }

    #[test]
    fn a_changes_id_is_whole_or_absent() {
        #[derive(Serialize)]
        struct Written {
            change: ChangeId,
            diff: String,
        }
        let reply = Written { change: ChangeId::new("c".repeat(700)), diff: "d".repeat(700) };
        let within = |bytes| fitted(&reply, bytes);
        assert_eq!(within(1_000)["change"], "c".repeat(700));
        assert_eq!(within(800), json!({"diff": "d".repeat(700), "change_truncated": true}));
    }

    #[test]
    fn what_is_cut_follows_from_its_type() {
        let long = || "x".repeat(300);
        let reply = Reply {
            id: PageId::new(long()).unwrap(),
            kept: Whole(long()),
            rows: Rows(vec![long(), long()]),
            other: long(),
            missing: None,
        };
        let cut = "x".repeat(95) + "…";
        assert_eq!(
            fitted(&reply, 100),
            json!({"id": long(), "kept": long(), "rows": [long(), long()], "other": cut, "other_truncated": true})
        );
    }
}
