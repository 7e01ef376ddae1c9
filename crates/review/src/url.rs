//! The address of a view. All views lie side by side, so each is relative to any other.

use std::fmt;

/// The folder of all views.
pub const PATH: &str = "/review";
pub const FIRST_VIEW: &str = "changes";

#[derive(Debug, Clone)]
pub struct Url(String);

impl Url {
    pub fn of(view: &str) -> Self {
        Self(view.to_owned())
    }

    /// An empty value is left out.
    #[must_use]
    pub fn with(&self, name: &str, value: impl fmt::Display) -> Self {
        self.with_each(name, [value])
    }

    /// The same name once for each value.
    #[must_use]
    pub fn with_each(
        &self,
        name: &str,
        values: impl IntoIterator<Item = impl fmt::Display>,
    ) -> Self {
        let values =
            values.into_iter().map(|value| value.to_string()).filter(|value| !value.is_empty());
        let pairs = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(values.map(|value| (name, value)))
            .finish();
        match &*pairs {
            "" => self.clone(),
            _ => Self(format!("{}{}{pairs}", self.0, if self.0.contains('?') { '&' } else { '?' })),
        }
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
