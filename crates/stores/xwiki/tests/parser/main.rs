//! Our reading and respelling of references, judged by XWiki's own parser. `scripts/check-xwiki`
//! installs that, and runs this.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod generator;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use wikismith_markup::xwiki::{ReferenceKind, WIKI_TEXT_MACROS, references};
use wikismith_markup::{Syntax, splice};
use wikismith_testkit::skip::{data_folder, show_skip};
use wikismith_wiki::{NewTarget, Page, PageId, PageRef, ServedLinks};
use wikismith_xwiki::{Config, Scripts, XWikiStore};

/// A page's id, and the same in the three notations that a reference can have for it.
const NEW_PLACES: [[&str; 3]; 2] = [
    ["New.Place.WebHome", "New.Place", "New/Place"],
    [
        r#"v1\.2 [a].b>>c||d~e "f" g.WebHome"#,
        r#"v1\.2 [a].b>>c||d~e "f" g"#,
        r#"v1.2 [a]/b>>c||d~e "f" g"#,
    ],
];

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
struct Reference {
    kind: String,
    #[serde(rename = "type")]
    notation: String,
    typed: bool,
    name: String,
    anchor: Option<String>,
}

#[derive(Deserialize)]
struct Parsed {
    references: Vec<Reference>,
    rest: String,
}

struct Parser {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Parser {
    fn start() -> Option<Self> {
        let Some(classes) = std::env::var_os("WIKISMITH_TEST_XWIKI_PARSER") else {
            show_skip("it needs XWiki's parser, which scripts/check-xwiki installs");
            return None;
        };
        let mut java = Command::new("java");
        java.arg("-cp").arg(classes).arg("References").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = java.spawn().unwrap();
        Some(Self { answers: BufReader::new(process.stdout.take().unwrap()), process })
    }

    /// With only the references that lead to a page or an attachment.
    fn parse(&mut self, page: &Page) -> Parsed {
        let request =
            json!({"syntax": page.syntax_name, "text": page.text, "wikiMacros": WIKI_TEXT_MACROS});
        writeln!(self.process.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let mut parsed: Parsed = serde_json::from_str(&line).unwrap();
        let inward = ["doc", "space", "page", "attach", "pageAttach"];
        parsed.references.retain(|one| inward.contains(&&*one.notation));
        parsed
    }
}

impl Drop for Parser {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}

/// It makes no request for any of this.
fn store() -> XWikiStore {
    let config = Config {
        url: "http://127.0.0.1/xwiki".into(),
        user: "none".into(),
        password: "none".into(),
        wiki: "xwiki".into(),
        scripts: Scripts::Refused,
        major_versions: false,
        ca_file: None,
        timeout: Duration::from_secs(1),
        lock_folder: None,
    };
    XWikiStore::new(config).unwrap()
}

fn page(syntax_name: &str, text: String) -> Page {
    let place = PageRef { id: PageId::new("Own.WebHome").unwrap(), title: String::new() };
    Page { syntax: Syntax::XWiki, syntax_name: syntax_name.into(), ..Page::unsaved(place, text) }
}

/// Returns the number of references, or what we have got wrong.
fn check(parser: &mut Parser, store: &XWikiStore, old: &Page) -> Result<usize, String> {
    let (theirs, all) = (parser.parse(old), store.links(old, &old.id).unwrap().unwrap());
    let ours: Vec<_> = all.iter().enumerate().filter(|(_, link)| link.doubt.is_none()).collect();
    let scanned = references(&old.text);
    let is_old_syntax = old.syntax_name == "xwiki/2.0";
    if ours.len() != theirs.references.len() {
        let ours: Vec<_> = ours.iter().map(|(_, one)| &one.link.target).collect();
        return Err(format!("we find {ours:?}, and XWiki {:?}", theirs.references));
    }
    for ((_, own), their) in ours.iter().zip(&theirs.references) {
        let kind = match scanned.iter().find(|one| one.link == own.link).unwrap().kind {
            ReferenceKind::Link => "link",
            ReferenceKind::Image => "image",
            ReferenceKind::Include { .. } => "include",
        };
        let prefix = if their.typed { format!("{}:", their.notation) } else { String::new() };
        let target = &own.link.target;
        let is_same_target = [format!("{prefix}{}", their.name), their.name.clone()]
            .contains(target)
            || is_old_syntax && target.starts_with(&their.name);
        let anchor =
            their.anchor.as_ref().filter(|anchor| !anchor.is_empty() && own.file.is_none());
        if kind != their.kind
            || !is_same_target
            || own.anchor.as_ref() != anchor
            || own.file.is_some() != their.notation.to_lowercase().ends_with("attach")
        {
            return Err(format!("we read {own:?}, and XWiki {their:?}"));
        }
    }

    for ([id, space, path], anchor) in NEW_PLACES.into_iter().zip([None, Some("HNew.1")]) {
        let page_id = PageId::new(id).unwrap();
        let changes: Vec<_> =
            ours.iter().map(|(at, _)| (*at, NewTarget { page: Some(&page_id), anchor })).collect();
        let mut splices: Vec<_> =
            store.respell(old, &changes).unwrap().into_iter().flatten().flatten().collect();
        splices.sort_by_key(|splice| splice.span.start);
        let new = page(&old.syntax_name, splice(&old.text, &splices));
        let now = parser.parse(&new);
        if now.rest != theirs.rest || now.references.len() != ours.len() {
            return Err(format!(
                "respelling has changed more than the references: {:?}",
                new.text.chars().take(400).collect::<String>()
            ));
        }
        for (((_, own), was), is) in ours.iter().zip(&theirs.references).zip(&now.references) {
            let is_right = match (&*is.notation, &own.file) {
                ("attach", Some(_)) => is.name.starts_with(&format!("{id}@")),
                ("pageAttach", Some(_)) => is.name.starts_with(&format!("{path}/")),
                ("space", None) => is.name == space,
                ("page", None) => is.name == path,
                _ => is.name == id || own.is_include && is.name == path,
            };
            let has_anchor = own.file.is_some() || is.anchor.as_deref() == anchor;
            if !is_right || !has_anchor || (&is.kind, &is.notation) != (&was.kind, &was.notation) {
                return Err(format!("{was:?} was to lead to {id}, and is now {is:?}"));
            }
        }
    }
    Ok(ours.len())
}

fn check_all(pages: impl Iterator<Item = (String, Page)>) {
    let Some(mut parser) = Parser::start() else { return };
    let (store, mut page_count, mut count, mut faults) = (store(), 0, 0, Vec::new());
    for (name, page) in pages {
        page_count += 1;
        match check(&mut parser, &store, &page) {
            Ok(found) => count += found,
            Err(fault) => faults.push(format!("{name}: {fault}")),
        }
    }
    println!("{page_count} pages with {count} references, and {} faults", faults.len());
    assert!(count > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn on_the_corpus() {
    #[derive(Deserialize)]
    struct Case {
        id: String,
        text: String,
    }
    let Some(folder) = data_folder() else { return };
    let corpus = std::fs::read_to_string(folder.join("sections/xwiki.jsonl")).unwrap();
    let cases =
        corpus.split_terminator('\n').map(|line| serde_json::from_str::<Case>(line).unwrap());
    check_all(cases.map(|case| (case.id, page("xwiki/2.1", case.text))));
}

#[test]
fn on_generated_pages() {
    let mut random = fastrand::Rng::with_seed(1);
    check_all((0..4_000).map(|number| {
        let syntax = if number % 4 == 0 { "xwiki/2.0" } else { "xwiki/2.1" };
        let text = generator::page(&mut random);
        (format!("{syntax} {text:?}"), page(syntax, text))
    }));
}
