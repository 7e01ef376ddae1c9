//! MyST's directives, roles, labels and comments.

use std::ops::Range;

use pulldown_cmark::Event;

use super::overlay::Overlays;
use super::parsed::Parsed;
use crate::lines::line_start;
use crate::markdown::indentation::lines;
use crate::markdown::myst;
use crate::render::sphinx::{Layout, directive, role};
use crate::rst;

/// `inner` renders a span of the page.
pub(super) fn add(
    overlays: &mut Overlays,
    parsed: &Parsed<'_>,
    inner: &dyn Fn(Range<usize>) -> String,
) {
    let (context, text) = (parsed.context, parsed.text);
    for (start, line) in lines(text) {
        let Some((call, is_code)) = myst::call(text, start..start + line.len(), &parsed.code)
        else {
            continue;
        };
        let fence = start + line.find(['`', '~', ':']).unwrap_or(0);
        let (end, call) = (call.content.end, call.placed(|at| parsed.source.offset(at)));
        let layout = match &*call.name {
            "eval-rst" => Layout::Whole(rst::render(context, call.content.clone())),
            _ => directive(context, &call),
        };
        // The line that ends a fence of colons closes a box, as it does for any other name.
        let whole = parsed.code.around(fence).filter(|_| is_code);
        match (layout, whole) {
            (Layout::Whole(html), Some(whole)) => overlays.block(whole, html),
            (Layout::Whole(html), None) => {
                overlays.block(fence..line_start(text, end).max(fence + 1), format!("<div>{html}"))
            }
            (Layout::Around { open, body_start }, Some(whole)) => {
                overlays.block(
                    whole,
                    format!(
                        "{open}{}</div>",
                        inner(body_start.min(call.content.end)..call.content.end)
                    ),
                );
            }
            (Layout::Around { open, body_start }, None) => {
                overlays.block(fence..parsed.source.position(body_start), open)
            }
        }
    }
    for (line, content) in parsed.lines() {
        if myst::label(content).is_some() || content.starts_with('%') || content == "+++" {
            overlays.hide(line);
        }
    }
    for (event, span) in &parsed.events {
        if let (Event::Code(source), Some((start, name))) =
            (event, myst::role_before(text, span.start))
        {
            overlays.inline(
                start..span.end,
                role(context, name, source, parsed.source.span(span.clone())),
            );
        }
    }
}
