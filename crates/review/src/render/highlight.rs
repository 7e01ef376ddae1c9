//! Colours for code, as a few classes.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use askama::filters::{Html, escape};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

/// Once a view has spent this long on colours, the rest of its code is plain.
const PATIENCE: Duration = Duration::from_secs(2);
/// A grammar can take very long over one minified line.
const LONGEST_LINE: usize = 2_000;
/// Scopes of TextMate's grammars, each with its class. Of those that fit, the first counts.
const SCOPES: [(&str, &str); 11] = [
    ("comment", "code-comment"),
    ("entity.name.tag", "code-name"),
    ("meta.mapping.key", "code-name"),
    ("string", "code-string"),
    ("markup.inserted", "code-string"),
    ("markup.deleted", "code-keyword"),
    ("keyword", "code-keyword"),
    ("storage", "code-keyword"),
    ("constant", "code-constant"),
    ("entity", "code-name"),
    ("support", "code-name"),
];

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    SCOPES.iter().filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, *class))).collect()
});

pub fn classes() -> impl Iterator<Item = &'static str> {
    SCOPES.iter().map(|(_, class)| *class)
}

#[derive(Default)]
pub struct Highlighter {
    spent: Cell<Duration>,
}

impl Highlighter {
    /// `None` for a language without a grammar, and for code that its grammar fails on.
    pub fn html(&self, language: &str, code: &str) -> Option<String> {
        let token = match &*language.to_lowercase() {
            "" => return None,
            "shell" | "console" | "shell-session" => "sh".to_owned(),
            "jsx" | "mjs" | "cjs" => "tsx".to_owned(),
            "jsonc" | "json5" => "json".to_owned(),
            "pycon" | "python3" => "py".to_owned(),
            other => other.to_owned(),
        };
        let (started, grammar) = (Instant::now(), GRAMMARS.find_syntax_by_token(&token)?);
        let (mut state, mut stack, mut html) =
            (ParseState::new(grammar), ScopeStack::new(), String::new());
        let done = code.split_inclusive('\n').try_for_each(|line| {
            let is_affordable =
                line.len() <= LONGEST_LINE && self.spent.get() + started.elapsed() < PATIENCE;
            let steps = is_affordable.then(|| state.parse_line(line, &GRAMMARS).ok())??;
            for (text, step) in ScopeRegionIterator::new(&steps, line) {
                stack.apply(step).ok()?;
                let Ok(escaped) = escape(text, Html);
                let fits = |(scope, _): &&(Scope, &str)| {
                    stack.as_slice().iter().any(|own| scope.is_prefix_of(*own))
                };
                html += &match CLASSES.iter().find(fits).filter(|_| !text.trim().is_empty()) {
                    Some((_, class)) => format!("<span class=\"{class}\">{escaped}</span>"),
                    None => escaped.to_string(),
                };
            }
            Some(())
        });
        self.spent.set(self.spent.get() + started.elapsed());
        done.map(|()| html)
    }
}
