//! Text may have been on its way from one page to another. If the first does not get it back, the
//! second keeps it.

use std::collections::HashSet;

use super::Unfinished;
use crate::item::Item;

/// What stays the same in a line that moves to another page, where it may get another heading level
/// and other link destinations.
fn gist(line: &str) -> String {
    let letters = |text: &str| -> String { text.chars().filter(|c| c.is_alphanumeric()).collect() };
    let parts = [line.split("](").next(), line.rsplit(['/', '(']).next()];
    let found = parts.into_iter().flatten().map(letters).find(|letters| !letters.is_empty());
    found.unwrap_or_else(|| line.trim().to_owned())
}

fn lines(text: &[u8]) -> HashSet<String> {
    String::from_utf8_lossy(text).lines().map(gist).filter(|line| !line.is_empty()).collect()
}

/// The places of the items that have to stay, of those that `can_go_back`. `old_text` gives an
/// item's text before the change, and `present_text` what its files hold now.
pub(super) fn holding_moved_text(
    change: &Unfinished,
    can_go_back: impl Fn(usize) -> bool,
    old_text: impl Fn(&Item) -> Vec<u8>,
    present_text: impl Fn(&Item) -> Vec<u8>,
) -> Vec<usize> {
    let items = &change.entry.items;
    let old_and_new = |at: usize| (lines(&old_text(&items[at])), lines(&change.texts[at]));
    let (mut going, mut staying): (Vec<_>, Vec<_>) =
        (0..items.len()).partition(|at| can_go_back(*at));
    let mut held = Vec::new();
    loop {
        let mut lost = HashSet::new();
        for at in staying {
            let (old, new) = old_and_new(at);
            lost.extend(&(&old - &new) - &lines(&present_text(&items[at])));
        }
        if lost.is_empty() {
            return held;
        }
        (staying, going) = going.into_iter().partition(|at| {
            let (old, new) = old_and_new(*at);
            new.difference(&old).any(|line| lost.contains(line))
        });
        held.extend(&staying);
    }
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn a_line_is_known_again_in_another_page() {
        for (old, new) in [
            ("## Part", "### Part"),
            ("See [a](#part).", "See [a](../x.md#part)."),
            ("![](one.png)", "![](../img/one.png)"),
            ("* * *", "* * *"),
        ] {
            assert!(gist(old) == gist(new) && !gist(old).is_empty(), "{old}");
        }
        assert_ne!(gist("![](one.png)"), gist("![](two.png)"));
    }
}
