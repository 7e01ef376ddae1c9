//! What a destination with Liquid in it stands for.

use std::ops::Range;

use super::config::Config;

/// The filters that put the site's `baseurl` before an address.
const BASE_FILTERS: [&str; 4] =
    ["relative_url", "absolute_url", "prepend:site.baseurl", "prepend:site.url"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// `{% link path %}`
    Source,
    /// `{% post_url name %}`
    Post,
    /// An address below the site's `baseurl`.
    Address,
    /// An address as a browser gets it.
    Plain,
    OtherSite,
    Unknown,
}

pub(super) struct Destination<'a> {
    pub form: Form,
    /// Where the path stands in the destination, with any fragment that is joined to it.
    pub place: Range<usize>,
    /// What follows the tag.
    pub rest: &'a str,
}

/// What stands in the tag or variable at the start of `text`, and what follows that.
fn split_tag<'a>(text: &'a str, [open, close]: [&str; 2]) -> Option<(&'a str, &'a str)> {
    let (inside, rest) = text.strip_prefix(open)?.split_once(close)?;
    Some((inside.trim_matches('-').trim(), rest))
}

impl<'a> Destination<'a> {
    pub fn plain(target: &str) -> Self {
        Self { form: Form::Plain, place: 0..target.len(), rest: "" }
    }

    pub fn parse(target: &'a str, config: &Config) -> Self {
        let (mut text, mut form) = (target, Form::Plain);
        while let Some((name @ ("site.url" | "site.baseurl" | "site.github.url"), rest)) =
            split_tag(text, ["{{", "}}"])
        {
            (text, form) = (rest, if name == "site.url" { form } else { Form::Address });
        }
        let start = target.len() - text.len();
        let found = |form, path: &str, rest: &'a str| {
            let at = start + text[..text.len() - rest.len()].rfind(path)?;
            (!path.contains('{') && !rest.contains('{')).then_some(Self {
                form,
                place: at..at + path.len(),
                rest,
            })
        };
        let known = match (split_tag(text, ["{%", "%}"]), split_tag(text, ["{{", "}}"])) {
            (Some((tag, rest)), _) => tag.split_once(' ').and_then(|(name, path)| {
                found(if name == "link" { Form::Source } else { Form::Post }, path.trim(), rest)
            }),
            (_, Some((variable, _))) if config.is_other_site(variable) => {
                Some(Self { form: Form::OtherSite, place: 0..0, rest: "" })
            }
            (_, Some((variable, rest))) => {
                let mut parts = variable.split('|');
                let path = parts
                    .next()
                    .unwrap_or_default()
                    .trim()
                    .strip_prefix(['"', '\''])
                    .and_then(|rest| rest.strip_suffix(['"', '\'']));
                let filters: Vec<String> = parts.map(|filter| filter.replace(' ', "")).collect();
                let is_known = filters.iter().all(|filter| BASE_FILTERS.contains(&&**filter))
                    && (rest.is_empty() || rest.starts_with(['#', '?']));
                path.filter(|_| is_known).and_then(|path| {
                    found(if filters.is_empty() { form } else { Form::Address }, path, rest)
                })
            }
            _ if text.split('{').next().is_some_and(|start| start.contains(':')) => {
                Some(Self { form: Form::OtherSite, place: 0..0, rest: "" })
            }
            _ => found(form, text, ""),
        };
        known.unwrap_or(Self { form: Form::Unknown, place: 0..0, rest: "" })
    }
}
