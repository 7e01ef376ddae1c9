//! Math blocks and comments, which can span several of CommonMark's blocks and hold no markup.

use memchr::memmem::find_iter;

use super::indentation::{fence_run, list_item_text};
use super::options::Extension;
use super::parser::Spans;
use crate::Splice;

/// A container's markers are never longer than this.
const LONGEST_LINE_PREFIX: usize = 200;

#[derive(Default)]
pub(super) struct Hidden {
    /// What takes the hidden text out, in page order.
    pub splices: Vec<Splice>,
    /// The openers that nothing closes, with their offsets.
    pub unclosed: Vec<(&'static str, usize)>,
}

struct Pair {
    open: &'static str,
    close: &'static str,
    /// What the parser sees in its place.
    stand_in: &'static str,
}

const MATH: Pair = Pair { open: "$$", close: "$$", stand_in: "$$ $$" };
const OBSIDIAN_COMMENT: Pair = Pair { open: "%%", close: "%%", stand_in: "" };
const MDX_COMMENT: Pair = Pair { open: "{/*", close: "*/}", stand_in: "" };

const LIQUID_CODE: Pair = Pair { open: "{% highlight ", close: "{% endhighlight %}", stand_in: "" };
const LIQUID_COMMENT: Pair =
    Pair { open: "{% comment %}", close: "{% endcomment %}", stand_in: "" };

/// In page order, and those in code too.
fn openers(text: &str, extension: Extension) -> Vec<(usize, &'static Pair)> {
    let pairs: &[Pair] = match extension {
        Extension::Obsidian => &[MATH, OBSIDIAN_COMMENT],
        Extension::Mdx => &[MATH, MDX_COMMENT],
        Extension::Liquid => &[MATH, LIQUID_CODE, LIQUID_COMMENT],
        _ => &[MATH],
    };
    let mut openers: Vec<(usize, &Pair)> = pairs
        .iter()
        .flat_map(|pair| find_iter(text.as_bytes(), pair.open).map(move |at| (at, pair)))
        .filter(|(at, pair)| pair.open != MATH.open || starts_a_block(text, *at))
        // `{/* #id */}` is a heading's id, and has to stay.
        .filter(|(at, _)| !text[*at..].starts_with("{/* #"))
        .collect();
    openers.sort_by_key(|(at, _)| *at);
    openers
}

/// The offsets at which hidden text may start. `None` if some most likely does, as a comment on a
/// line of its own.
pub(super) fn possible_starts(text: &str, extension: Extension) -> Option<Vec<usize>> {
    let start = |(at, pair): (usize, &Pair)| {
        (pair.open == MATH.open || !starts_a_block(text, at)).then_some(at)
    };
    openers(text, extension).into_iter().map(start).collect()
}

pub(super) fn find(text: &str, extension: Extension) -> Hidden {
    let (openers, mut hidden) = (openers(text, extension), Hidden::default());
    let Some(&(last, _)) = openers.last() else { return hidden };
    // What follows the next blank line cannot turn an opener into code, so it is not parsed.
    let end = text[last..].find("\n\n").map_or(text.len(), |length| last + length + 1);
    let code = Spans::of_code(&text[..end]);
    let (mut done, mut exhausted) = (0, Vec::new());
    for (at, pair) in openers {
        if at < done || code.contains(at) || exhausted.contains(&pair.open) {
            continue;
        }
        let inside = at + pair.open.len();
        let length = text[inside..].find(pair.close);
        let can_hold =
            |length: &usize| pair.open != MATH.open || is_math(&text[inside..][..*length]);
        if let Some(length) = length.filter(can_hold) {
            done = inside + length + pair.close.len();
            hidden.splices.push(Splice { span: at..done, text: pair.stand_in.to_owned() });
        } else {
            hidden.unclosed.push((pair.open, at));
            exhausted.extend(length.is_none().then_some(pair.open));
        }
    }
    hidden
}

/// Whether only the markers of quotes and lists stand before `at` on its line.
fn starts_a_block(text: &str, at: usize) -> bool {
    let mut earlier = text.as_bytes()[..at].iter().rev().take(LONGEST_LINE_PREFIX);
    let length = earlier.position(|byte| *byte == b'\n').unwrap_or(at);
    if length > LONGEST_LINE_PREFIX {
        return false;
    }
    let prefix = text[at - length..at].trim_start_matches([' ', '\t', '>']);
    prefix.is_empty() || list_item_text(prefix) == Some("")
}

/// A stray `$$` must not hide the sections and the code below it.
fn is_math(inside: &str) -> bool {
    let is_heading =
        |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    !inside.lines().skip(1).any(|line| is_heading(line) || fence_run(line).is_some())
}
