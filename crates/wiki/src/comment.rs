//! A server's history has only an account and a comment for each save. So the comment has to say
//! which person was at work, and what an undo took back: `[by ann via codex] Message [undoes 12]`.

use wikismith_markup::lines::one_line;

use crate::{Author, ChangeId, Commit};

const BY: &str = "[by ";
const UNDOES: &str = " [undoes ";
/// Together, these fit into any server's comment.
const MESSAGE_CHARS: usize = 300;
const UNDOES_BYTES: usize = 160;

#[derive(Debug, PartialEq, Eq)]
pub struct Comment {
    /// The author that it names, or else the account.
    pub author: String,
    pub message: String,
    pub undoes: Vec<ChangeId>,
}

impl Comment {
    /// A message that reads like one of the other parts gets an empty one beside it, and so stays text.
    pub fn text_for(commit: &Commit<'_>) -> String {
        Self::text_with_ids(commit, commit.note.undoes())
    }

    /// The same, with the ids of the changes that it undoes spelled as these.
    pub fn text_with_ids(Commit { note, author, .. }: &Commit<'_>, undoes: &[ChangeId]) -> String {
        let start = match author.person() {
            Some(_) => byline(author),
            None if note.message().starts_with(BY) => format!("{BY}] "),
            None => String::new(),
        };
        let text = one_line(&(start + note.message()), MESSAGE_CHARS);
        let mut bytes = 0;
        let fitting = undoes.iter().map(ChangeId::as_str).take_while(|id| {
            bytes += id.len() + 1;
            bytes <= UNDOES_BYTES
        });
        match Vec::from_iter(fitting).join(" ") {
            ids if ids.is_empty() && !text.contains(UNDOES) => text,
            ids => format!("{text}{UNDOES}{ids}]"),
        }
    }

    /// A proposal's `message` with its reviewer's name, so short that no wiki cuts that off.
    pub fn with_reviewer(message: &str, author: &Author, reviewer: &str) -> String {
        let end = format!(" (approved by {})", as_text(reviewer));
        let start = byline(author);
        let room = MESSAGE_CHARS.saturating_sub(start.chars().count() + end.chars().count());
        one_line(message, room) + &end
    }

    /// Anyone can write any comment, so only one by our own account names a person.
    pub fn parse(text: &str, account: String, is_own_account: bool) -> Self {
        let parts = text.strip_suffix(']').and_then(|rest| rest.rsplit_once(UNDOES));
        let (text, ids) = parts.unwrap_or((text, ""));
        let named = text.strip_prefix(BY).and_then(|rest| rest.split_once("] "));
        let (author, message) = named.filter(|_| is_own_account).unwrap_or(("", text));
        Self {
            author: if author.is_empty() { account } else { author.to_owned() },
            message: message.to_owned(),
            undoes: ids.split_whitespace().map(ChangeId::new).collect(),
        }
    }
}

fn byline(author: &Author) -> String {
    format!("{BY}{}] ", as_text(author.as_str()))
}

/// A wiki would make a link of `[[a]]` and of `/* a */`.
fn as_text(name: &str) -> String {
    name.replace('[', "(").replace(']', ")").replace("/*", "/ *")
}
