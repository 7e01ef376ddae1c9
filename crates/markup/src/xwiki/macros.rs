//! Finds macro calls wherever XWiki may run them.

use std::ops::Range;

use super::parameters::parameters;
use super::plain::LinkParts;
use super::tokens::{Kind, MOST_NESTING, Tokens};

/// A macro call in a page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MacroCall {
    /// In lower case.
    pub name: String,
    /// Its tags and body, as XWiki gets them.
    pub source: String,
    /// What it stands in, outermost first: the names of macros, and `[[` for a link's label.
    pub parents: Vec<String>,
    /// The call in the page, or the outermost of its parents.
    pub span: Range<usize>,
}

/// The calls whose lower-case name `is_wanted` accepts, also those in link labels and in the
/// parameters and bodies of other macros, which may be parsed as wiki text. The body of `code` never
/// is. What is nested too deeply to look into is returned as if it were wanted.
pub fn macro_calls(text: &str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<MacroCall> {
    let mut search = Search { is_wanted, parents: Vec::new(), span: 0..0, calls: Vec::new() };
    search.scan(text);
    search.calls
}

struct Search<'a> {
    is_wanted: &'a dyn Fn(&str) -> bool,
    parents: Vec<String>,
    span: Range<usize>,
    calls: Vec<MacroCall>,
}

impl Search<'_> {
    fn scan(&mut self, text: &str) {
        if !text.contains('{') {
            return;
        }
        for token in Tokens::new(text) {
            let source = &text[token.span.clone()];
            let name = match &token.kind {
                Kind::Macro(call) => text[call.name.clone()].to_lowercase(),
                Kind::Link => "[[".to_owned(),
                _ => continue,
            };
            if self.parents.is_empty() {
                self.span = token.span.clone();
            }
            if (self.is_wanted)(&name) || self.parents.len() >= MOST_NESTING {
                let (parents, span) = (self.parents.clone(), self.span.clone());
                self.calls.push(MacroCall { name, source: source.to_owned(), parents, span });
                continue;
            }
            let is_code = name == "code";
            self.parents.push(name);
            if let Kind::Macro(call) = &token.kind {
                // Each value is parsed alone, so an opener in one hides nothing in the next.
                for parameter in parameters(text, call.parameters.clone()) {
                    self.scan(&parameter.value);
                }
                if !is_code {
                    self.scan(&text[call.body.clone()]);
                }
            } else {
                self.scan(&LinkParts::of(source).label);
            }
            self.parents.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<String> {
        let calls = macro_calls(text, &|name| name == "groovy");
        calls.iter().map(|call| format!("{}:{}", call.parents.join(">"), call.source)).collect()
    }

    #[test]
    fn calls_are_found_wherever_they_can_run() {
        assert_eq!(found("a {{Groovy}}x{{/Groovy}} b"), [":{{Groovy}}x{{/Groovy}}"]);
        assert_eq!(found("{{box}}{{info}}{{groovy}}x{{/info}}{{/box}}"), ["box>info:{{groovy}}x"]);
        assert_eq!(found("[[~{~{groovy}}x>>Page]]"), ["[[:{{groovy}}x"]);
        assert_eq!(found("{{code a='{{{' title=\"~{{groovy/}}\"}}"), ["code:{{groovy/}}"]);
    }

    #[test]
    fn quoted_calls_are_not_calls() {
        assert!(found("{{code}}{{groovy/}}{{/code}} {{{ {{groovy/}} }}} ~{{groovy/}}").is_empty());
    }

    #[test]
    fn what_is_too_deep_to_look_into_counts() {
        let text: String = (0..10_000).map(|n| format!("{{{{m{n}}}}}")).collect();
        let calls = macro_calls(&text, &|_| false);
        assert_eq!((calls.len(), calls[0].span.clone()), (1, 0..text.len()));
    }
}
