//! A visitor of the review page who has traded its secret for a cookie.

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::redirect::Policy;

pub struct Reviewer {
    pub origin: String,
    http: Client,
    cookie: String,
}

impl Reviewer {
    pub fn new(origin: &str, secret: &str) -> Self {
        let http = Client::builder().no_proxy().redirect(Policy::none()).build().unwrap();
        let answer = http.get(format!("{origin}/review?token={secret}")).send().unwrap();
        assert_eq!(answer.headers()["location"], "/review/changes");
        let cookie = answer.headers()["set-cookie"].to_str().unwrap();
        assert!(cookie.contains("HttpOnly") && !cookie.contains(secret));
        Self {
            origin: origin.to_owned(),
            cookie: cookie.split(';').next().unwrap().to_owned(),
            http,
        }
    }

    pub fn url(&self, view: &str) -> String {
        format!("{}/review/{view}", self.origin)
    }

    pub fn get(&self, view: &str) -> RequestBuilder {
        self.http.get(self.url(view)).header("cookie", &self.cookie)
    }

    /// It names no origin yet.
    pub fn post(&self, view: &str) -> RequestBuilder {
        self.http.post(self.url(view)).header("cookie", &self.cookie)
    }
}
