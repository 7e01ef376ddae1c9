//! The pages that tell what was once so. No change to the code makes them untrue.

use wikismith_markup::Outline;

/// A file or folder of such a name holds records.
const RECORDS: [&str; 12] = [
    "changelog",
    "changelogs",
    "releasenotes",
    "relnotes",
    "whatsnew",
    "adr",
    "adrs",
    "decisions",
    "decisionrecords",
    "architecturedecisions",
    "architecturedecisionrecords",
    "rfcs",
];
/// So does such a folder, whereas a page of that name may be about a feature.
const RECORD_FOLDERS: [&str; 6] = ["blog", "blogs", "changes", "releases", "news", "posts"];
const FEWEST_RELEASES: usize = 3;

/// Whether by its path the page is a changelog, release notes, a blog's post or the record of a decision.
pub fn is_record(path: &str) -> bool {
    let letters = |name: &str| {
        name.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphabetic(), "")
    };
    let mut names = path.rsplit('/');
    let file =
        names.next().and_then(|name| name.split('.').next()).map(letters).unwrap_or_default();
    RECORDS.contains(&&*file)
        || names
            .map(letters)
            .any(|folder| RECORDS.iter().chain(&RECORD_FOLDERS).any(|name| *name == folder))
}

/// Whether most headings of some level name a release or a day.
pub fn lists_releases(outline: &Outline<'_>) -> bool {
    (1..=3).any(|level| {
        let headings =
            || outline.ids().map(|id| outline.heading(id)).filter(|heading| heading.level == level);
        let releases = headings().filter(|heading| names_release(&heading.text)).count();
        releases >= FEWEST_RELEASES && 2 * releases > headings().count()
    })
}

/// As `1.2.0`, `[v1.2] - 2026-01-31` and `Version 1.2` do, but not `1.2 Installing`.
fn names_release(heading: &str) -> bool {
    let heading = heading.to_ascii_lowercase();
    let rest = ["version", "release"]
        .iter()
        .find_map(|word| heading.strip_prefix(word))
        .unwrap_or(&heading);
    let rest = rest.trim_start_matches([' ', '[', 'v']);
    let after = rest
        .trim_start_matches(|letter: char| letter.is_ascii_digit() || matches!(letter, '.' | '-'));
    let number = &rest[..rest.len() - after.len()];
    number.trim_matches(['.', '-']).contains(['.', '-'])
        && !after.trim_start().starts_with(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_named_blog_holds_posts_but_a_page_of_that_name_may_describe_a_feature() {
        assert!(is_record("blog/2026/hello.md") && is_record("CHANGELOG.md"));
        assert!(!is_record("plugins/blog.md"));
    }
}
