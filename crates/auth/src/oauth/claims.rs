//! What an access token says of its holder.

use serde::Deserialize;
use serde_json::Value;
use wikismith_wiki::{Person, Scope};

use crate::identity::{Identity, Role};

/// The widest first. Each takes in those after it.
const SCOPES: [(Role, &str); 3] =
    [(Role::Write, "wiki:write"), (Role::Propose, "wiki:propose"), (Role::Read, "wiki:read")];

/// The OAuth scope that gives a role. None gives that of a reviewer.
pub fn scope_of(role: Role) -> Option<&'static str> {
    SCOPES.into_iter().find(|(own, _)| *own == role).map(|(_, scope)| scope)
}

/// Issuers differ in the types that they give some of these.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Claims {
    pub exp: f64,
    pub iat: f64,
    /// It binds the token to a key or a certificate of its client.
    pub cnf: Option<Value>,
    preferred_username: Value,
    email: Value,
    email_verified: Value,
    sub: Value,
    scope: Value,
    scp: Value,
}

impl Claims {
    pub fn person(&self) -> Option<Person> {
        // A git host would show the commit as that of whoever owns the address.
        let email = self.email.as_str().filter(|_| self.email_verified == true);
        let names = [&self.preferred_username, &self.email, &self.sub];
        names.into_iter().find_map(|name| Person::new(name.as_str()?, email).ok())
    }

    /// `None` without any of our scopes.
    pub fn identity(&self, person: Person) -> Option<Identity> {
        let lists = [&self.scope, &self.scp].into_iter();
        let texts = lists
            .flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice));
        let granted: Vec<&str> =
            texts.filter_map(Value::as_str).flat_map(str::split_whitespace).collect();
        let (role, _) = SCOPES.into_iter().find(|(_, scope)| granted.contains(scope))?;
        let who = format!("oauth:{}", person.name());
        Some(Identity { who, person: Some(person), role, scope: Scope::default() })
    }
}
