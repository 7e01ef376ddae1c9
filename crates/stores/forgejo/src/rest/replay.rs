//! What a page's commits add up to, where REST writes have overwritten one another.
//!
//! REST has no conditional write. So each of ours names the commit that it was made from, and the
//! commits are replayed in order, each as a three-way merge from its own base. The history alone
//! decides, so all writers reach the same text. Nothing here sends a request.

use jiff::{SignedDuration, Timestamp};
use wikismith_git::trailer_value;
use wikismith_markup::{OnOverlap, merge};
use wikismith_wiki::Result;

const BASE: &str = "Wikismith-Base: ";
const REPAIRS: &str = "Wikismith-Repairs: ";
/// After this long, the writer that overwrote an edit has given up, and has said so.
const PATIENCE: SignedDuration = SignedDuration::from_mins(2);

/// The line for the message of a REST write that was made from this commit.
pub(super) fn base_line(commit: &str) -> String {
    format!("{BASE}{commit}")
}

/// The line for the message of a push that gives a page what its commits up to this one add up to.
pub(super) fn repair_line(commit: &str) -> String {
    format!("{REPAIRS}{commit}")
}

/// A commit that changed the page.
pub(super) struct Save {
    pub commit: String,
    pub date: Timestamp,
    pub message: String,
}

impl Save {
    fn trailer(&self, key: &str) -> Option<&str> {
        trailer_value(&self.message, key)
    }
}

/// The saves of a page, newest first, and the place of our own among them.
pub(super) struct History {
    saves: Vec<Save>,
    own: usize,
}

pub(super) struct Replayed {
    pub text: String,
    /// Whether our own change is left out, since an earlier one changed the same lines.
    pub is_own_dropped: bool,
    /// Whether two changes of others to the same lines now both stand there.
    pub has_doubled_lines: bool,
}

impl History {
    /// `None` if no save has `mark` in its message.
    pub fn new(saves: Vec<Save>, mark: &str) -> Option<Self> {
        let own = saves.iter().position(|save| save.message.contains(mark))?;
        Some(Self { saves, own })
    }

    pub fn own_commit(&self) -> &str {
        &self.saves[self.own].commit
    }

    pub fn newest_commit(&self) -> &str {
        &self.saves[0].commit
    }

    /// The commits between our own and the one that it was made from.
    pub fn displaced(&self) -> impl Iterator<Item = &str> {
        let older = self.saves.iter().take(self.base_of(self.own).unwrap_or(0)).skip(self.own + 1);
        older.map(|save| save.commit.as_str())
    }

    /// The place of the commit that a save was made from, unless that is just the one before it.
    /// One that is not in the list counts as lying beyond its end.
    fn base_of(&self, at: usize) -> Option<usize> {
        let base = self.saves[at].trailer(BASE)?;
        let place = self.saves.iter().position(|save| save.commit == base);
        Some(place.unwrap_or(self.saves.len())).filter(|place| *place > at + 1)
    }

    /// The place of the newest text before our own that is known to lack nothing. `None` if that is
    /// the one that we read, so that there is nothing to repair. Whoever overwrites our own edit
    /// later has to bring it back.
    pub fn start(&self) -> Option<usize> {
        let mut start = None;
        for (at, save) in self.saves.iter().enumerate().skip(self.own) {
            let is_needed = start.is_some_and(|start| at < start);
            if save.trailer(REPAIRS).is_some() {
                return start.map(|start: usize| start.min(at));
            } else if !is_needed && self.saves[self.own].date.duration_since(save.date) > PATIENCE {
                break;
            }
            start = start.max(self.base_of(at));
        }
        start
    }

    /// `text_at` gives the page's text after a commit. `None` if the history does not reach back
    /// to a text to start from.
    pub fn replay(&self, text_at: impl Fn(&str) -> Result<String>) -> Result<Option<Replayed>> {
        let start = self.start().unwrap_or(self.own + 1);
        let Some(first) = self.saves.get(start) else { return Ok(None) };
        let mut previous = text_at(&first.commit)?;
        let mut all =
            Replayed { text: previous.clone(), is_own_dropped: false, has_doubled_lines: false };
        for (at, save) in self.saves[..start].iter().enumerate().rev() {
            let (text, base) =
                (text_at(&save.commit)?, save.trailer(BASE).map(&text_at).transpose()?);
            let merged = |on_overlap| {
                merge(base.as_ref().unwrap_or(&previous), &all.text, &text, on_overlap)
            };
            if save.trailer(REPAIRS).is_some() {
                all.text.clone_from(&text);
            } else if let Some(merged) = merged(OnOverlap::Fail) {
                all.text = merged;
            } else if base.is_some() {
                // Its writer comes to the same verdict, and acknowledges nothing.
                all.is_own_dropped |= at == self.own;
            } else {
                (all.text, all.has_doubled_lines) =
                    (merged(OnOverlap::KeepBoth).unwrap_or(text.clone()), true);
            }
            previous = text;
        }
        Ok(Some(all))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each save, oldest first, is a text and the number of its base. The last is ours.
    fn replayed(saves: &[(&str, Option<usize>)]) -> (String, bool) {
        let save = |(at, (_, base)): (usize, &(&str, Option<usize>))| Save {
            commit: at.to_string(),
            date: Timestamp::UNIX_EPOCH,
            message: format!(
                "<{at}>\n\n{}",
                base.map(|base| base_line(&base.to_string())).unwrap_or_default()
            ),
        };
        let all = saves.iter().enumerate().rev().map(save).collect();
        let history = History::new(all, &format!("<{}>", saves.len() - 1)).unwrap();
        let text_at =
            |commit: &str| Ok(saves[commit.parse::<usize>().unwrap()].0.replace(' ', "\n"));
        let all = history.replay(text_at).unwrap().unwrap();
        (all.text.replace('\n', " "), all.is_own_dropped)
    }

    #[test]
    fn an_edit_that_was_only_overwritten_is_not_taken_for_removed() {
        let saves = [
            ("a - b - c", None),
            ("A - b - c", Some(0)),
            ("a - B - c", Some(0)),
            ("A - b - C", Some(1)),
        ];
        assert_eq!(replayed(&saves), ("A - B - C".to_owned(), false));
    }

    #[test]
    fn of_two_changes_to_one_line_the_first_stays() {
        let saves = [("a - b", None), ("A - b", None), ("X - B", Some(0))];
        assert_eq!(replayed(&saves), ("A - b".to_owned(), true));
    }

    #[test]
    fn an_edit_of_a_text_that_awaits_its_repair_is_judged_with_what_that_lacks() {
        let saves = [("a - b", None), ("A - b", Some(0)), ("a - B", Some(0)), ("X - B", Some(2))];
        assert_eq!(replayed(&saves), ("A - B".to_owned(), true));
    }
}
