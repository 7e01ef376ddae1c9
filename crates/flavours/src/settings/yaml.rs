//! YAML, with any tags.

use std::collections::HashMap;
use std::sync::Arc;

use granit_parser::{Event, Parser, ScalarStyle, StructureStyle, Tag};
use wikismith_markup::lines::bom_len;

use super::node::{DEEPEST, Fault, Node, Value};

/// A list or a map whose end has not come yet.
struct Open {
    start: usize,
    is_flow: bool,
    anchor: usize,
    tag: String,
    children: Vec<Node>,
}

/// The first document of the text.
pub(super) fn parse(text: &str) -> Result<Node, Fault> {
    let (mut open, mut anchors) = (Vec::<Open>::new(), HashMap::<usize, Arc<Node>>::new());
    let (bom, mut last_end) = (bom_len(text), 0);
    let tag_of = |tag: Option<&Tag>| tag.map(Tag::original).unwrap_or_default();
    for event in Parser::new_from_str(&text[bom..]) {
        let (event, span) = event.map_err(|fault| Fault {
            at: fault.marker().byte_offset().map_or(last_end, |at| bom + at),
            cause: fault.info().to_string(),
        })?;
        let span =
            span.byte_range().map_or(last_end..last_end, |span| bom + span.start..bom + span.end);
        let (node, anchor) = match event {
            Event::SequenceStart { style, anchor_id, tag, .. }
            | Event::MappingStart { style, anchor_id, tag, .. } => {
                if open.len() == DEEPEST {
                    return Err(Fault {
                        at: span.start,
                        cause: "it is nested too deeply".to_owned(),
                    });
                }
                let (is_flow, tag) = (style == StructureStyle::Flow, tag_of(tag.as_deref()));
                open.push(Open {
                    start: span.start,
                    is_flow,
                    anchor: anchor_id,
                    tag,
                    children: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { start, is_flow, anchor, tag, children }) = open.pop() else {
                    continue;
                };
                // A block ends with its last value, though the parser learns that only later.
                let has_bracket = is_flow && text[start..].starts_with(['[', '{']);
                let end = if has_bracket { span.start + 1 } else { last_end.max(start) };
                let is_map = matches!(event, Event::MappingEnd { .. });
                let value =
                    if is_map { Value::Map(paired(children)) } else { Value::List(children) };
                (Node { span: start..end, value, tag }, anchor)
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let source = text.get(span.clone()).unwrap_or_default().trim_end();
                let is_null = matches!(style, ScalarStyle::Plain { .. })
                    && ["", "~", "null"].contains(&&*value);
                let is_absent = is_null && source != value || source.is_empty();
                let span = if is_absent {
                    last_end..last_end
                } else {
                    span.start..span.start + source.len()
                };
                let value = if is_null { Value::Null } else { Value::Text(value.into_owned()) };
                (Node { span, value, tag: tag_of(tag.as_deref()) }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let value = anchors.get(&anchor_id).cloned().map_or(Value::Null, Value::Alias);
                (Node::new(span, value), 0)
            }
            _ => continue,
        };
        last_end = node.span.end;
        if anchor > 0 {
            anchors.insert(anchor, Arc::new(node.clone()));
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => return Ok(node),
        }
    }
    Ok(Node::new(0..0, Value::Null))
}

fn paired(children: Vec<Node>) -> Vec<(Node, Node)> {
    let mut children = children.into_iter();
    std::iter::from_fn(|| children.next().zip(children.next())).collect()
}
