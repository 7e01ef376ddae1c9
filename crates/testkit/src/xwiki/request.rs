//! A request to the stand-in.

use std::collections::HashMap;

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde_json::Value;

pub struct Request<'a> {
    pub method: &'a str,
    pub uri: &'a Uri,
    pub headers: &'a HeaderMap,
    pub body: &'a [u8],
}

pub type Answer = Result<(StatusCode, Value), StatusCode>;

impl Request<'_> {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        Query::<HashMap<String, String>>::try_from_uri(self.uri).ok()?.0.remove(name)
    }

    /// The part of `items` that `start` and `number` ask for.
    pub fn batch<T>(
        &self,
        items: impl Iterator<Item = T>,
    ) -> Result<impl Iterator<Item = T>, StatusCode> {
        let number = |name, default| self.parameter(name).map_or(Some(default), |n| n.parse().ok());
        match (number("start", 0), number("number", 1_000)) {
            (Some(start), Some(most @ ..=1_000)) => Ok(items.skip(start).take(most)),
            _ => Err(StatusCode::BAD_REQUEST),
        }
    }
}
