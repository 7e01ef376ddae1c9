//! The tables that XWiki's web interface loads as JSON.

use std::ops::ControlFlow;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use wikismith_wiki::Result;

use crate::client::Client;
use crate::connection::{WebRequest, parse};
use crate::names::{SpacePath, segment};

const BATCH: usize = 100;
/// A table is asked for at the address of a page. One that exists might be a redirect.
const NO_PAGE: &str = "WikismithTable";

#[derive(Deserialize)]
struct Table<Row> {
    totalrows: usize,
    rows: Vec<Row>,
}

impl Client {
    /// Gives `visit` the first `most` rows, and returns how many there are in all. The account has
    /// to be allowed to view the space `near`.
    pub fn visit_table<Row: DeserializeOwned>(
        &self,
        near: &SpacePath,
        query: &[(&str, &str)],
        action: &str,
        most: usize,
        mut visit: impl FnMut(Row) -> ControlFlow<()>,
    ) -> Result<usize> {
        let names: Vec<String> =
            near.names().iter().map(|name| segment(name).to_string()).collect();
        let space = if near.is_top() { "Main".to_owned() } else { names.join("/") };
        let path = &format!("/get/{space}/{NO_PAGE}");
        let mut start = 0;
        loop {
            let range = [("offset", &*(start + 1).to_string()), ("limit", &BATCH.to_string())];
            let query = &[query, &[("outputSyntax", "plain")], &range].concat();
            let answer =
                self.connection.send_to_web(&WebRequest { path, query, form: &[], action })?;
            if !answer.status.is_success() || !answer.is_json() {
                return Err(self.connection.web_refusal(action, &answer));
            }
            let Table { totalrows, rows } = parse(&answer, action)?;
            start += BATCH;
            if rows.into_iter().try_for_each(&mut visit).is_break() || start >= totalrows.min(most)
            {
                return Ok(totalrows);
            }
        }
    }
}
