//! The behaviour suite on the git mirror.

use wikismith_forgejo::{Config, Forge, RepoName};
use wikismith_markup::Syntax;
use wikismith_testkit::behaviour::Subject;
use wikismith_testkit::gitea::{Gitea, OWNER};

fn subject() -> Option<Subject> {
    let gitea = Gitea::shared()?;
    let cache = tempfile::tempdir().unwrap();
    let (url, token) = (gitea.url().to_owned(), Some(gitea.token().into()));
    let forge =
        Forge::new(Config { url, token, cache: cache.path().to_owned(), ca_file: None }).unwrap();
    let backend = forge.backend(&RepoName::new(OWNER, &gitea.repo().name).unwrap());
    Some(Subject::new(backend, Syntax::Markdown, cache))
}

wikismith_testkit::behaviour_suite!(subject());
