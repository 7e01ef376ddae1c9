//! The operations on headings: `rename` and `set_level`.

use super::error::EditError;
use super::operation::Edited;
use super::target::Target;
use super::verify::expect_headings;
use crate::{Heading, Reach, Syntax, splice};

impl Target<'_> {
    pub(super) fn rename(&self, given: &str) -> Result<Edited, EditError> {
        self.require_heading()?;
        let (own, syntax) = (self.page.heading(self.section), self.page.syntax());
        let given = given.trim();
        let title = match &syntax.dialect().headings(given, 0)[..] {
            [marked] if !marked.nested && marked.start == 0 => {
                if marked.level != own.level && syntax != Syntax::Rst || marked.end < given.len() {
                    return Err(EditError::BadHeadingText);
                }
                &given[marked.title.clone()]
            }
            _ => given,
        };
        if title.is_empty() || title.contains(['\n', '\r']) {
            return Err(EditError::BadHeadingText);
        }
        // Links rely on an explicit id, so it stays unless the new text brings its own.
        let (dialect, old) = (syntax.dialect(), &self.text[own.title.clone()]);
        let id = dialect.explicit_id(old).filter(|_| dialect.explicit_id(title).is_none());
        let id = id.map_or("", |(text, _)| &old[text.len()..]);
        self.write_title(own, &[title, id].concat())
            .or_else(|_| self.write_title(own, &(dialect.escape_markers(title) + id)))
    }

    fn write_title(&self, own: &Heading, title: &str) -> Result<Edited, EditError> {
        let lines = self.page.syntax().dialect().retitled(self.text, own, title);
        let spliced = self.splice(own.start..own.end, &lines)?;
        match spliced.fresh_headings() {
            [new] if new.level == own.level && spliced.page.text()[new.title.clone()] == *title => {
                Ok(spliced.edited(Some(self.section)))
            }
            _ => Err(EditError::BadHeadingText),
        }
    }

    pub(super) fn set_level(&self, level: usize) -> Result<Edited, EditError> {
        self.require_heading()?;
        let own = self.page.heading(self.section);
        if level == usize::from(own.level) {
            return Ok(self.unchanged());
        }
        let mut wanted = Vec::new();
        for heading in std::iter::once(own).chain(self.page.descendants(self.section)) {
            let Ok(level @ 1..=6) =
                u8::try_from(level.saturating_add(usize::from(heading.level - own.level)))
            else {
                return Err(EditError::LevelOutOfRange(heading.text.clone()));
            };
            wanted.push((heading, level));
        }
        let splices = self.page.syntax().dialect().at_levels(self.text, &wanted, self.text);
        let span = own.start..self.page.span(self.section, Reach::Subsections).end;
        let text = splice(&self.text[..span.end], &splices);
        let wanted = wanted.into_iter().map(|(heading, level)| (level, heading.text.as_str()));
        let spliced = self.splice(span.clone(), &text[span.start..]).and_then(|spliced| {
            expect_headings(spliced.fresh_headings(), wanted).map(|()| spliced)
        });
        match spliced {
            // There, a heading can have no level that would leave one out.
            Err(EditError::DamagesHeading(title)) if self.page.syntax() == Syntax::Rst => {
                Err(EditError::SkipsLevel(title))
            }
            spliced => Ok(spliced?.edited(Some(self.section))),
        }
    }
}
