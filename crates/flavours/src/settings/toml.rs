//! TOML.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike};

use super::node::{Fault, Node, Value};

pub(super) fn parse(text: &str) -> Result<Node, Fault> {
    let document = Document::parse(text).map_err(|fault| Fault {
        at: fault.span().map_or(0, |span| span.start),
        cause: fault.message().to_owned(),
    })?;
    Ok(item(text, document.as_item()))
}

fn item(text: &str, item: &Item) -> Node {
    match item {
        Item::None => Node::new(0..0, Value::Null),
        Item::Value(inner) => value(text, inner),
        Item::Table(inner) => table(text, inner, inner.span()),
        Item::ArrayOfTables(tables) => {
            let items: Vec<Node> = tables.iter().map(|one| table(text, one, one.span())).collect();
            Node::new(around(None, items.iter()), Value::List(items))
        }
    }
}

fn value(text: &str, own: &toml_edit::Value) -> Node {
    let span = own.span().unwrap_or_default();
    let value = match own {
        toml_edit::Value::InlineTable(inner) => return table(text, inner, own.span()),
        toml_edit::Value::Array(items) => {
            Value::List(items.iter().map(|one| value(text, one)).collect())
        }
        _ => Value::Text(own.as_str().or(text.get(span.clone())).unwrap_or_default().to_owned()),
    };
    Node::new(span, value)
}

/// `span` is that of its header, or of its braces. A table that a dotted key implies has none.
fn table(text: &str, table: &dyn TableLike, span: Option<Range<usize>>) -> Node {
    let pair = |(name, inner): (&str, &Item)| {
        let span = table.key(name).and_then(|key| key.span()).unwrap_or_default();
        (Node::new(span, Value::Text(name.to_owned())), item(text, inner))
    };
    let pairs: Vec<(Node, Node)> = table.iter().map(pair).collect();
    Node::new(around(span, pairs.iter().map(|(_, value)| value)), Value::Map(pairs))
}

fn around<'a>(own: Option<Range<usize>>, nodes: impl Iterator<Item = &'a Node>) -> Range<usize> {
    let spans = own.into_iter().chain(nodes.map(|node| node.span.clone()));
    spans.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or_default()
}
