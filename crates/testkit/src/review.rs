//! A visitor of the review page who has traded its secret for a cookie.

use reqwest::blocking::{Client, RequestBuilder, Response};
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

    /// Sends a form as the page itself does.
    pub fn send(&self, view: &str, fields: &[(&str, &str)]) -> Response {
        self.post(view).header("origin", &self.origin).form(fields).send().unwrap()
    }

    /// The HTML of a view that has to succeed.
    #[track_caller]
    pub fn page(&self, view: &str) -> String {
        let answer = self.get(view).send().unwrap();
        let (status, html) = (answer.status(), answer.text().unwrap());
        assert_eq!(status, 200, "{view}: {html}");
        html
    }

    /// The address of a view with one argument.
    pub fn address(&self, view: &str, name: &str, value: &str) -> String {
        let url = reqwest::Url::parse_with_params(&self.url(view), [(name, value)]).unwrap();
        format!("{view}?{}", url.query().unwrap())
    }

    /// Where the first link in `html` with this text leads.
    #[track_caller]
    pub fn link(html: &str, text: &str) -> String {
        let (before, _) = html
            .split_once(&format!(">{text}</a>"))
            .unwrap_or_else(|| panic!("no {text} in {html}"));
        value(&before[before.rfind("<a ").unwrap()..], "href")
    }

    /// The action and the hidden fields of the form in `html` whose button starts with this text.
    #[track_caller]
    pub fn form(html: &str, button: &str) -> (String, Vec<(String, String)>) {
        let mut forms = html.split("<form").skip(1).filter_map(|rest| rest.split("</form>").next());
        let form = forms
            .find(|form| form.contains(&format!(">{button}")))
            .unwrap_or_else(|| panic!("no {button} in {html}"));
        let fields = form
            .split("type=\"hidden\"")
            .skip(1)
            .map(|tag| (value(tag, "name"), value(tag, "value")));
        (value(form, "action"), fields.collect())
    }

    /// Presses a button in `html`, and returns the HTML of the view that this leads to.
    #[track_caller]
    pub fn submit(&self, html: &str, button: &str) -> String {
        let (action, fields) = Self::form(html, button);
        let answer =
            self.post(&action).header("origin", &self.origin).form(&fields).send().unwrap();
        match answer.headers().get("location") {
            Some(next) => self.page(next.to_str().unwrap()),
            None => answer.text().unwrap(),
        }
    }
}

/// That of the first attribute with this name.
fn value(html: &str, name: &str) -> String {
    let (_, rest) = html.split_once(&format!(" {name}=\"")).unwrap();
    html_escape::decode_html_entities(rest.split('"').next().unwrap()).into_owned()
}
