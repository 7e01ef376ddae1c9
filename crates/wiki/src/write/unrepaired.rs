//! Naming what a write could not repair: the lines that still have an old path, address or anchor.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use wikismith_markup::lines::one_line;
use wikismith_markup::{LinkRole, Syntax};

use crate::links::mentions::{Finder, Gone, has_name};
use crate::links::overlay::ChangedPage;
use crate::links::paths;
use crate::links::referrers::Referrer;
use crate::links::relocations::Relocations;
use crate::{
    Change, ChangeSet, FileChange, FilePath, FoundLine, IndexedPage, LinkWarning, Loaded, Mention,
    Mentions, Notice, PageId, Result, Wiki,
};

/// What the reply names in another way, or what is meant to have the old address.
pub(super) struct Known<'a> {
    pub warnings: &'a [LinkWarning],
    /// The lines of the redirects that the write adds.
    pub redirects: &'a HashSet<String>,
}

/// `None` unless the write moves or deletes something that was looked for.
pub(super) fn find(
    wiki: &Wiki,
    (changes, moved): (&ChangeSet, &Relocations),
    known: &Known<'_>,
    notice: &mut Notice,
) -> Result<Option<Mentions>> {
    let around = &*wiki.conventions().surroundings;
    let has_moves =
        !moved.pages.is_empty() || !moved.files.is_empty() || !moved.anchors().is_empty();
    let deletes = changes.pages().iter().any(|change| change.new_text().is_none());
    if !around.is_project() {
        return in_unread_pages(wiki, changes, moved);
    } else if !has_moves && !deletes {
        return Ok(None);
    }
    let changed = ChangedPage::all(wiki.catalog()?, changes.pages());
    let files = changes.files().iter().filter(|file| file.leaves_its_place());
    let files = files.filter_map(|file| file.paths().into_iter().next());
    let left_files: Vec<&FilePath> =
        files.chain(changes.moved_folder().map(|(old, _)| old)).collect();
    let is_redirect = |line: &str| known.redirects.contains(line.trim());
    let gone = gone(wiki, &changed, &left_files);
    mentions(wiki, (&gone, &texts_after(changes, &changed)), known.warnings, &is_redirect, notice)
}

/// The same for a change that is saved already. `left_files` are those that it has moved or deleted.
pub(super) fn still_there(
    wiki: &Wiki,
    (changed, left_files): (&[ChangedPage], &[&FilePath]),
    warnings: &[LinkWarning],
    notice: &mut Notice,
) -> Result<Option<Mentions>> {
    if !wiki.conventions().surroundings.is_project() {
        return Ok(None);
    }
    let gone = gone(wiki, changed, left_files);
    if gone.is_empty() {
        return Ok(None);
    }
    // A redirect is meant to have the old address. In a builder's file, it is a reference of its own kind.
    let mut redirects = HashSet::new();
    for Referrer { file, entry, .. } in Referrer::all(wiki)? {
        let links = entry.links.iter().filter(|link| link.role == LinkRole::Redirected);
        redirects.extend(
            links.filter_map(|link| Some(file.text.lines().nth(link.line - 1)?.to_owned())),
        );
    }
    let moved = changed.iter().filter_map(|page| page.new.as_ref());
    let aliases: Vec<&str> = moved
        .flat_map(|page| page.properties.iter())
        .filter(|(key, _)| ["aliases", "redirect_from"].contains(key))
        .map(|(_, address)| address)
        .collect();
    let is_redirect = |line: &str| {
        let has_alias = |alias: &&str| line.to_lowercase().contains(*alias) && !line.contains("](");
        redirects.contains(line) || aliases.iter().any(has_alias)
    };
    mentions(wiki, (&gone, &Texts::new()), warnings, &is_redirect, notice)
}

/// The lines that name what is `gone`, but for those that `warnings` name and those that redirect.
fn mentions(
    wiki: &Wiki,
    (gone, texts): (&[Gone], &Texts<'_>),
    warnings: &[LinkWarning],
    is_redirect: &dyn Fn(&str) -> bool,
    notice: &mut Notice,
) -> Result<Option<Mentions>> {
    if gone.is_empty() {
        return Ok(None);
    }
    let around = &*wiki.conventions().surroundings;
    let top = around.project_path("");
    let is_file = |whole: &str| {
        let path = paths::relative(&top, whole);
        texts.get(&*path).map_or_else(|| wiki.store().has_file(&path), Option::is_some)
    };
    let finder = Finder::new(gone, around.host(), &is_file)?;
    let mut lines = search(wiki, &finder, texts, notice)?;

    let warned: HashSet<_> = warnings.iter().map(|one| (one.page.as_str(), one.line)).collect();
    let name_of = |path: &str| around.page_at(path).map(|id| id.to_string());
    lines.retain(|FoundLine { path, number, text }| {
        let name = name_of(path).unwrap_or_else(|| around.project_path(path));
        !warned.contains(&(&*name, *number)) && !is_redirect(text)
    });
    let count = lines.len();
    lines
        .retain(|line| wiki.permissions().sees(name_of(&line.path).as_ref().unwrap_or(&line.path)));
    lines.sort_by_cached_key(|line| (around.project_path(&line.path), line.number));
    if lines.len() > Mentions::MOST_NAMED {
        notice.add("`unrepaired` has only the first lines. Search the project for the old path to see all.");
    }
    let as_mention = |FoundLine { path, number, text }| {
        let file = around.project_path(&path);
        let is_shown = !wiki.caller.is_remote || wiki.permissions().is_in_a_wiki(&path);
        let at = finder.find(&file, &text).unwrap_or(0);
        let start = text.floor_char_boundary(at.saturating_sub(Mentions::TEXT_CHARS / 2));
        Mention {
            file,
            line: number,
            text: is_shown.then(|| one_line(&text[start..], Mentions::TEXT_CHARS)),
        }
    };
    Ok(Some(Mentions {
        lines: lines.into_iter().take(Mentions::MOST_NAMED).map(as_mention).collect(),
        count,
    }))
}

/// The lines that name a moved page in a page whose links we cannot read, such as one in AsciiDoc.
fn in_unread_pages(
    wiki: &Wiki,
    changes: &ChangeSet,
    moved: &Relocations,
) -> Result<Option<Mentions>> {
    let Some(catalog) = wiki.catalog().ok().filter(|_| !moved.pages.is_empty()) else {
        return Ok(None);
    };
    // A wiki's links may have a space, a hyphen or `%20` for one another.
    let folded = |text: &str| paths::decode(text).to_lowercase().replace('-', " ");
    let names: Vec<String> =
        moved.pages.keys().map(|id| folded(paths::without_extension(id.as_str()))).collect();
    let names_one = |line: &str| {
        let line = folded(line);
        names.iter().any(|name| has_name(&line, name))
    };
    let is_unread = |id: &PageId| wiki.syntax_for(id).is_ok_and(|syntax| syntax == Syntax::Other);
    let (ids, mut found, mut mentions) = (catalog.pages()?.ids(), Vec::new(), Mentions::default());
    for id in ids.into_iter().filter(is_unread) {
        let Loaded::Text { text, .. } = catalog.feed().load(&id)? else { continue };
        let id = moved.pages.get(&id).unwrap_or(&id);
        let text = changes.of(id).and_then(Change::new_text).unwrap_or(&text);
        let lines = text.lines().zip(1..).filter(|(line, _)| names_one(line));
        found.extend(lines.map(|(line, number)| (id.clone(), number, line.to_owned())));
    }
    found.sort_unstable();
    for (id, number, line) in &found {
        mentions.add(wiki, id, *number, Some(line));
    }
    Ok(Some(mentions).filter(|mentions| mentions.count > 0))
}

fn gone(wiki: &Wiki, changed: &[ChangedPage], left_files: &[&FilePath]) -> Vec<Gone> {
    let around = &*wiki.conventions().surroundings;
    let both_paths = |path: &str| Some((around.project_path(path), path.to_owned()));
    let address = |page: &IndexedPage| around.addresses(page.node());
    let arrivals = || changed.iter().flat_map(|page| &page.new);
    let new_paths: HashSet<&str> = arrivals().map(|page| &*page.path).collect();
    let new_addresses: HashSet<String> = arrivals().flat_map(address).collect();
    let mut gone = Vec::new();
    for (old, new) in changed.iter().filter_map(|page| Some((page.old.as_ref()?, &page.new))) {
        let left = Gone {
            paths: both_paths(&old.path).filter(|_| !new_paths.contains(&*old.path)),
            addresses: address(old)
                .into_iter()
                .filter(|one| !new_addresses.contains(one))
                .collect(),
            anchors: HashSet::new(),
        };
        gone.extend((left.paths.is_some() || !left.addresses.is_empty()).then_some(left));
        let lost =
            old.anchors.iter().filter(|one| new.as_ref().is_some_and(|new| !new.has_anchor(one)));
        let anchors: HashSet<String> = lost.map(|anchor| anchor.to_lowercase()).collect();
        if !anchors.is_empty() {
            gone.push(Gone { paths: both_paths(&old.path), addresses: address(old), anchors });
        }
    }
    for path in left_files {
        gone.push(Gone {
            paths: both_paths(path.as_str()),
            addresses: Vec::new(),
            anchors: HashSet::new(),
        });
    }
    gone
}

/// By path, the text of each file that the write touches. `None` for one that is gone.
type Texts<'a> = HashMap<&'a str, Option<Text<'a>>>;

enum Text<'a> {
    New(&'a str),
    /// That of the stored file at this path.
    Of(&'a str),
}

fn texts_after<'a>(changes: &'a ChangeSet, changed: &'a [ChangedPage]) -> Texts<'a> {
    let mut texts: Texts<'_> =
        changed.iter().flat_map(|page| &page.old).map(|old| (&*old.path, None)).collect();
    for (change, page) in changes.pages().iter().zip(changed) {
        let new = change.new_text().map(Text::New);
        texts.extend(page.new.as_ref().map(|page| (&*page.path, new)));
        // The file behind a symbolic link is searched as its page.
        let behind = change.old().and_then(|old| old.file.as_ref()).map(|file| file.path.as_str());
        texts.extend(
            behind.filter(|path| paths::is_above_top(path)).map(|path| (path, Some(Text::New("")))),
        );
    }
    for file in changes.files() {
        match file {
            FileChange::Write { path, new, .. } => {
                let new = new.as_ref().map(|bytes| Text::New(str::from_utf8(bytes).unwrap_or("")));
                texts.insert(path.as_str(), new);
            }
            FileChange::Move { from, to } => {
                texts.extend([(from.as_str(), None), (to.as_str(), Some(Text::Of(from.as_str())))]);
            }
            FileChange::Symlink { .. } => {}
        }
    }
    texts
}

/// The mentions in the project as it will be, in any order.
fn search(
    wiki: &Wiki,
    finder: &Finder<'_>,
    texts: &Texts<'_>,
    notice: &mut Notice,
) -> Result<Vec<FoundLine>> {
    let (around, feed) = (&*wiki.conventions().surroundings, wiki.catalog()?.feed());
    let is_mention =
        |path: &str, line: &str| finder.find(&around.project_path(path), line).is_some();
    let lines = Mutex::new(Vec::new());
    let look_at = |path: &str, text: &str| {
        let found = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| finder.may_be_in(line) && is_mention(path, line));
        let found = found.map(|(line, number)| FoundLine {
            path: path.to_owned(),
            number,
            text: line.to_owned(),
        });
        let found: Vec<FoundLine> = found.collect();
        lines.lock().extend(found);
    };
    feed.scan(&|_| true, &|id, text| {
        if let Some(text) = text.filter(|text| finder.may_be_in(text)) {
            let path = feed.path_of(&id, None);
            if !texts.contains_key(&*path) {
                look_at(&path, text);
            }
        }
    })?;
    let mut new_places = HashMap::new();
    for (path, text) in texts {
        match text {
            Some(Text::New(text)) => look_at(path, text),
            Some(Text::Of(old)) => new_places.extend([(*old, *path)]),
            None => {}
        }
    }

    let mut files = wiki.store().list_files("")?;
    files.retain(|path| {
        let is_private = || {
            paths::name(path).starts_with('.')
                || wiki.store().is_ignored(path)
                || FilePath::new(&**path).is_ok_and(|file| wiki.store().read_link(&file).is_some())
        };
        around.page_at(path).is_none() && !crate::is_picture(path) && !is_private()
    });
    files.extend_from_slice(wiki.outside_files());
    files.extend(around.builder_files().into_iter().map(|file| file.path));
    files.retain(|path| !texts.contains_key(&**path) || new_places.contains_key(&**path));
    files.sort_unstable();
    files.dedup();
    let found = around.search(&files, finder.words(), &is_mention)?;
    if found.unsearched > 0 {
        let count = found.unsearched;
        notice
            .add(format!("{count} files of the project could not be searched for the old paths."));
    }
    let at_new_place = |line: FoundLine| match new_places.get(&*line.path) {
        Some(path) => FoundLine { path: (*path).to_owned(), ..line },
        None => line,
    };
    Ok(lines.into_inner().into_iter().chain(found.lines.into_iter().map(at_new_place)).collect())
}
