//! A value of any settings file, with its place in the text.

use std::ops::Range;
use std::sync::Arc;

use wikismith_markup::{Link, LinkRole, LinkStyle};

/// No real settings are nested deeper, and a walk through them must not run out of stack.
pub(super) const DEEPEST: usize = 100;
const MOST_USES: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// With its quotes or brackets.
    pub span: Range<usize>,
    pub value: Value,
    /// Its YAML tag, such as `!ENV`. It is empty for most.
    pub tag: String,
}

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Null,
    /// A string, a number or a switch.
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    /// A YAML alias or a JavaScript constant, and the value that it stands for.
    Alias(Arc<Node>),
    /// What only running it could tell, and the values that are written in it.
    Code(Vec<Node>),
}

/// Why a text does not parse, and at which offset.
pub(super) struct Fault {
    pub at: usize,
    pub cause: String,
}

impl Node {
    pub(super) fn new(span: Range<usize>, value: Value) -> Self {
        Self { span, value, tag: String::new() }
    }

    /// What it stands for. That is its default for MkDocs' `!ENV [NAME, default]`.
    fn meant(&self) -> &Value {
        match (&self.value, &*self.tag) {
            (Value::Alias(node), _) => node.meant(),
            (Value::List(items), "!ENV") if items.len() > 1 => items[items.len() - 1].meant(),
            (_, "!ENV") => &Value::Null,
            (value, _) => value,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = self.meant() { Some(text) } else { None }
    }

    /// `None` unless it is a switch.
    pub fn switch(&self) -> Option<bool> {
        match &*self.text()?.to_lowercase() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// It is empty for all but a list.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = self.meant() { items } else { &[] }
    }

    /// It is empty for all but a map.
    pub fn pairs(&self) -> &[(Node, Node)] {
        if let Value::Map(pairs) = self.meant() { pairs } else { &[] }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.pairs().iter().filter_map(|(key, _)| key.text())
    }

    /// The value of a key in any letter case, as Hugo has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let named = |key: &str| {
            let is_it = |own: &Node| own.text().is_some_and(|own| own.eq_ignore_ascii_case(key));
            self.pairs().iter().rev().find(|(own, _)| is_it(own)).map(|(_, value)| value)
        };
        // YAML's `<<` merges another map in, and so does JavaScript's `...`.
        named(key).or_else(|| named("<<")?.get(key))
    }

    pub fn at(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    /// Its text, the texts of a list, or the strings in a call such as `join('..', 'docs')`.
    pub fn texts(&self) -> Vec<&str> {
        match self.meant() {
            Value::List(items) | Value::Code(items) => {
                items.iter().filter_map(Node::text).collect()
            }
            _ => Vec::from_iter(self.text()),
        }
    }

    /// The values right in it, without following an alias.
    fn children(&self) -> Vec<&Node> {
        match &self.value {
            Value::List(items) | Value::Code(items) => items.iter().collect(),
            Value::Map(pairs) => pairs.iter().map(|(_, value)| value).collect(),
            Value::Null | Value::Text(_) | Value::Alias(_) => Vec::new(),
        }
    }

    /// The places of the values that the aliases in it stand for.
    pub fn aliased(&self) -> Vec<Range<usize>> {
        let (mut spans, mut open) = (Vec::new(), vec![self]);
        while let Some(node) = open.pop() {
            match &node.value {
                Value::Alias(meant) if !spans.contains(&meant.span) => {
                    spans.push(meant.span.clone());
                    open.push(meant);
                }
                _ => open.extend(node.children()),
            }
        }
        spans
    }

    /// Itself and all values in it, in the text's order.
    pub fn descendants(&self) -> Vec<&Node> {
        let below = self.children().into_iter().flat_map(Node::descendants);
        std::iter::once(self).chain(below).collect()
    }

    /// Every text that is written in it, keys too, in the text's order.
    pub fn leaves(&self) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        self.gather(&mut Vec::new(), &mut leaves, &mut None);
        leaves.sort_by_key(|leaf| leaf.node.span.start);
        leaves
    }

    /// The same, where a text that a constant holds has the way to the place that uses that.
    pub fn leaves_as_used(&self) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        self.gather(&mut Vec::new(), &mut leaves, &mut Some(Vec::new()));
        leaves.sort_by_key(|leaf| (leaf.node.span.start, std::cmp::Reverse(leaf.trail.len())));
        leaves.dedup_by_key(|leaf| leaf.node.span.start);
        leaves
    }

    /// With `followed`, aliases are followed. Each is a few times at most, since they can multiply.
    fn gather<'a>(
        &'a self,
        trail: &mut Vec<Step<'a>>,
        leaves: &mut Vec<Leaf<'a>>,
        followed: &mut Option<Vec<usize>>,
    ) {
        if let (Value::Alias(meant), Some(starts)) = (&self.value, followed.as_mut())
            && starts.iter().filter(|start| **start == meant.span.start).count() < MOST_USES
            && trail.len() < DEEPEST
        {
            starts.push(meant.span.start);
            meant.gather(trail, leaves, followed);
        }
        if let Value::Text(text) = &self.value {
            leaves.push(Leaf { node: self, text, trail: trail.clone(), is_key: false });
        }
        for (position, child) in self.children().into_iter().enumerate() {
            trail.push(Step { container: self, position });
            if let Value::Map(pairs) = &self.value
                && let node @ Node { value: Value::Text(text), .. } = &pairs[position].0
            {
                leaves.push(Leaf { node, text, trail: trail.clone(), is_key: true });
            }
            child.gather(trail, leaves, followed);
            trail.pop();
        }
    }
}

/// One item of a list, or one pair of a map.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Step<'a> {
    pub container: &'a Node,
    pub position: usize,
}

impl<'a> Step<'a> {
    pub fn key(self) -> Option<&'a str> {
        let Value::Map(pairs) = &self.container.value else { return None };
        pairs[self.position].0.text()
    }

    pub fn is_in_list(self) -> bool {
        matches!(self.container.value, Value::List(_))
    }

    pub fn is_in_code(self) -> bool {
        matches!(self.container.value, Value::Code(_))
    }

    /// The item, or the pair's value.
    pub fn value(self) -> &'a Node {
        self.container.children()[self.position]
    }

    /// How many there are in its container.
    pub fn count(self) -> usize {
        self.container.children().len()
    }

    /// The item's, or that from the pair's key to the end of its value.
    pub(super) fn span(self) -> Range<usize> {
        match &self.container.value {
            Value::Map(pairs) => pairs[self.position].0.span.start..self.value().span.end,
            _ => self.value().span.clone(),
        }
    }
}

/// A text, and the way to it from the top of its file.
#[derive(Debug, Clone)]
pub(crate) struct Leaf<'a> {
    pub node: &'a Node,
    pub text: &'a str,
    pub trail: Vec<Step<'a>>,
    pub is_key: bool,
}

impl<'a> Leaf<'a> {
    /// The keys on the way to it. For a key, the last is that key.
    pub fn keys(&self) -> Vec<&'a str> {
        self.trail.iter().filter_map(|step| step.key()).collect()
    }

    /// The map or list that it is right in.
    pub fn parent(&self) -> Option<&'a Node> {
        self.trail.last().map(|step| step.container)
    }

    pub fn link(&self, style: LinkStyle, role: LinkRole) -> Link {
        let span = self.node.span.clone();
        Link { style, role, target: self.text.to_owned(), target_span: span.clone(), span }
    }
}
