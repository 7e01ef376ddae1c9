//! The address of a view. All views lie side by side, so each is relative to any other.

use std::fmt;

/// The folder of all views.
pub const PATH: &str = "/review";

#[derive(Debug, Clone)]
pub struct Url(String);

impl Url {
    pub fn of(view: &str) -> Self {
        Self(view.to_owned())
    }

    /// An empty value is left out.
    #[must_use]
    pub fn with(&self, name: &str, value: impl fmt::Display) -> Self {
        let value: String = form_urlencoded::byte_serialize(value.to_string().as_bytes()).collect();
        if value.is_empty() {
            return self.clone();
        }
        Self(format!("{}{}{name}={value}", self.0, if self.0.contains('?') { '&' } else { '?' }))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
