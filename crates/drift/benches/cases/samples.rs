//! The signals of each section in a case.

use wikismith_drift::{
    Change, ChangedFile, Profile, Signals, is_generated, is_generated_text, is_record,
    lists_releases, measure,
};
use wikismith_markup::{Outline, Syntax};

use crate::Result;
use crate::cases::{Case, git};

pub struct Sample {
    pub project: String,
    pub is_quiet: bool,
    pub signals: Vec<Signals>,
    pub is_true: Vec<bool>,
}

pub fn of(case: &Case) -> Result<Sample> {
    let (after, before) = (&case.commit.commit, &format!("{}^", case.commit.commit));
    let text = |commit: &str, path: &str| {
        git(&case.clone, &["cat-file", "blob", &format!("{commit}:{path}")]).ok()
    };
    let code = case.commit.code.iter().filter(|path| !is_generated(path) && !path.starts_with('.'));
    let files = code.map(|path| ChangedFile {
        path: path.clone(),
        old: text(before, path),
        new: text(after, path),
    });
    let files: Vec<_> = files
        .filter(|file| !file.new.iter().chain(&file.old).any(|text| is_generated_text(text)))
        .collect();
    let (change, mut profiles, mut is_true) = (Change::new(&files), Vec::new(), Vec::new());
    let pages = git(&case.clone, &["ls-tree", "-r", "--name-only", before, &case.docs])?;
    for path in pages.lines().filter(|path| path.ends_with(".md")) {
        let outline = Outline::parse(text(before, path).unwrap_or_default(), Syntax::Markdown);
        if is_record(&path[case.docs.len()..]) || lists_releases(&outline) {
            continue;
        }
        for profile in Profile::of_page(&change, &path[case.docs.len()..], &outline) {
            is_true.push(case.truth_at(path, outline.line(profile.section)).is_some());
            profiles.push(profile);
        }
    }
    let is_quiet = case.commit.sections.is_empty();
    Ok(Sample {
        project: case.project.clone(),
        is_quiet,
        signals: measure(&change, &profiles),
        is_true,
    })
}
