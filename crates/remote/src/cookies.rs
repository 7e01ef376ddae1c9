//! The cookies of one session with a server.

use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{HeaderValue, SET_COOKIE};

use crate::address::Address;
use crate::answer::Answer;

/// They are kept in memory only.
#[derive(Default)]
pub struct Cookies(Jar);

impl Cookies {
    /// Takes in those that an answer from `address` sets.
    pub fn keep(&self, address: &Address, answer: &Answer) {
        self.0.set_cookies(&mut answer.headers.get_all(SET_COOKIE).iter(), &address.folder());
    }

    pub(crate) fn header(&self, address: &Address) -> Option<HeaderValue> {
        let mut value = self.0.cookies(&address.folder())?;
        value.set_sensitive(true);
        Some(value)
    }
}
