//! The names that one `import` or `export` statement defines.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::tokens::Token;

pub(super) struct Binding {
    pub name: String,
    /// The same for two statements that give the name the same meaning.
    pub value: String,
    /// A statement for this name only, where the statement is a list of names.
    pub alone: Option<String>,
}

/// There are none if the tokens are no statement, as in a sentence that starts with "import".
pub(super) fn bindings(page: &str, tokens: &[Token<'_>]) -> Vec<Binding> {
    let tokens =
        tokens.split_last().filter(|(last, _)| last.text == ";").map_or(tokens, |(_, rest)| rest);
    let found = match tokens {
        [first, rest @ ..] if first.text == "import" => imported(rest),
        [_, rest @ ..] => exported(page, rest),
        [] => None,
    };
    found.unwrap_or_default()
}

/// Whether the names in a statement are those of another file, and so no uses of this page's.
pub(super) fn names_another_file(tokens: &[Token<'_>]) -> bool {
    match tokens {
        [first, ..] if first.text == "import" => true,
        [_, second, ..] => {
            ["{", "*"].contains(&second.text) && tokens.iter().any(|token| token.string().is_some())
        }
        _ => false,
    }
}

fn imported(tokens: &[Token<'_>]) -> Option<Vec<Binding>> {
    let place = tokens.iter().position(|token| token.depth == 0 && token.string().is_some())?;
    let file = tokens[place].string()?;
    let Some((from, clause)) = tokens[..place].split_last() else {
        return Some(vec![Binding {
            name: format!("import {file}"),
            value: String::new(),
            alone: None,
        }]);
    };
    (from.text == "from").then_some(())?;
    let origin = spaced(&tokens[place..]);
    let items = clause.split(|token| [",", "{", "}"].contains(&token.text));
    let binding = |item: &[Token<'_>]| {
        let (theirs, ours) = match item {
            [name] if name.depth == 0 => ("default", name),
            [name] => (name.text, name),
            [theirs, word, ours] if word.text == "as" => (theirs.text, ours),
            _ => return None,
        };
        let written = if ours.depth > 0 { format!("{{{}}}", spaced(item)) } else { spaced(item) };
        Some(Binding {
            name: ours.text.to_owned(),
            value: format!("{theirs} from {file}"),
            alone: Some(format!("import {written} from {origin};")),
        })
    };
    items.filter(|item| !item.is_empty()).map(binding).collect()
}

fn exported(page: &str, tokens: &[Token<'_>]) -> Option<Vec<Binding>> {
    let (first, rest) = tokens.split_first()?;
    let names = match first.text {
        "default" => vec!["export default".to_owned()],
        "{" | "*" => listed(tokens),
        "const" | "let" | "var" => variables(rest),
        "function" | "async" | "class" => {
            let name = rest.iter().find(|token| token.is_name() && token.text != "function")?;
            vec![name.text.to_owned()]
        }
        _ => return None,
    };
    // Each name holds the value, so a digest keeps a long statement from being copied for each.
    let mut hasher = DefaultHasher::new();
    page[first.start..tokens.last()?.end()]
        .split_whitespace()
        .for_each(|word| word.hash(&mut hasher));
    let value = hasher.finish().to_string();
    Some(
        names.into_iter().map(|name| Binding { name, value: value.clone(), alone: None }).collect(),
    )
}

/// The names in `export {a, b as c} from 'file'` and `export * as a from 'file'`.
fn listed(tokens: &[Token<'_>]) -> Vec<String> {
    let ends_item = |token: &Token<'_>| [",", "}", "from"].contains(&token.text);
    let mut names: Vec<String> = tokens
        .windows(2)
        .filter(|pair| pair[0].is_name() && ends_item(&pair[1]))
        .map(|pair| pair[0].text.to_owned())
        .collect();
    if !tokens.iter().any(|token| token.string().is_some()) {
        // These names are defined by other statements of the page.
        names = names.iter().map(|name| format!("export {name}")).collect();
    } else if names.is_empty() {
        names.push(format!("export {}", spaced(tokens)));
    }
    names
}

/// The names in `a = 1, {b, c: d} = e`.
fn variables(tokens: &[Token<'_>]) -> Vec<String> {
    let mut names = Vec::new();
    for declaration in tokens.split(|token| token.depth == 0 && token.text == ",") {
        let equals = declaration.iter().position(|token| token.depth == 0 && token.text == "=");
        // A comma in the text of a JSX element starts no declaration.
        let Some(equals) =
            equals.filter(|at| *at == 1 || ["{", "["].contains(&declaration[0].text))
        else {
            continue;
        };
        let is_bound = |at: &usize| {
            let is_default = *at > 0 && declaration[at - 1].text == "=";
            declaration[*at].is_name() && declaration[at + 1].text != ":" && !is_default
        };
        names.extend((0..equals).filter(is_bound).map(|at| declaration[at].text.to_owned()));
    }
    names
}

fn spaced(tokens: &[Token<'_>]) -> String {
    tokens.iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
}
