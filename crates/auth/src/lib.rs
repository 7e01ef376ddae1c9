//! Who calls a shared server. A token from the environment, a named token and an OAuth access token
//! each come to one [`Identity`].
//!
//! Internal to Wikismith.

mod identity;
mod keyring;
pub mod oauth;
mod secret;
mod token_file;

pub use identity::{Identity, Role};
pub use keyring::Keyring;
pub use secret::{Pass, new_token};
pub use token_file::{NamedToken, TokenFile};
