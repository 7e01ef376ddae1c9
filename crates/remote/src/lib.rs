//! The one way in which Wikismith speaks HTTP to a wiki.
//!
//! Internal to Wikismith. A [`Connection`] follows no redirect, so a [`Credential`] goes only to
//! the [`Address`] that the user set. It sends a write once, and says when the outcome is unknown.
//! What a status means is for each kind of wiki to say.

mod address;
mod answer;
mod connection;
mod cookies;
mod credential;
mod trust;

pub use address::{Address, AddressError};
pub use answer::{Answer, CERTIFICATE_HINT, Cause, NoAnswer};
pub use connection::{Connection, Limits, Request, USER_AGENT, Upload, client_builder};
pub use cookies::Cookies;
pub use credential::Credential;
pub use reqwest::{Method, StatusCode};
pub use trust::{CaFile, cryptography};
