//! A change to code, as the words and names that it touches.

use foldhash::{HashMap, HashSet};

use crate::files::{ChangedFile, is_prose, is_test, spellings, topic};
use crate::hunks::{self, Hunk};
use crate::lines::{changed_value, declared, defined};
use crate::words::{Term, Token, tokens, words};

const SEARCHED_NAMES: usize = 30;
/// How many old values are kept for one name.
const MOST_VALUES: usize = 8;

/// Words, each with its weight in a query.
pub(crate) type Query = Vec<(Term, f32)>;

#[derive(Default)]
pub struct Change<'a> {
    pub(crate) files: Vec<FileQueries>,
    /// Each word of the changed lines, as it is first written and with the path of its file.
    pub(crate) words: HashMap<Term, (&'a str, &'a str)>,
    /// The words of the lines around those.
    pub(crate) around: HashSet<Term>,
    /// The words of the changed source lines, of the lines that enclose them, and of the paths.
    pub(crate) subject: HashSet<Term>,
    pub(crate) path_words: HashSet<Term>,
    pub(crate) names: HashMap<Term, Name<'a>>,
    /// Each way to name a file that is gone, with its path.
    pub(crate) deleted: Vec<(String, &'a str)>,
}

#[derive(Default)]
pub(crate) struct FileQueries {
    pub changed: Query,
    pub removed: Query,
    pub around: Query,
}

/// A name that the change touches.
pub(crate) struct Name<'a> {
    pub spelling: &'a str,
    pub file: &'a str,
    pub is_compound: bool,
    pub is_removed: bool,
    pub is_added: bool,
    /// Whether a changed line of source has it.
    pub is_in_source: bool,
    /// Whether a changed line of a test has it, or one that encloses such a line.
    pub is_in_tests: bool,
    /// Whether it names a block of source that holds a changed line.
    pub encloses: bool,
    /// Whether a removed line has declared it, or had it as a string.
    pub was_defined: bool,
    /// Whether the changed source had this spelling, and no longer has.
    pub is_lost: bool,
    /// Whether the changed source now has it in some spelling.
    pub is_present: bool,
    /// Whether the changed source had it before.
    pub was_present: bool,
    /// The words of each number or string that it was given, and no longer is.
    pub old_values: Vec<Vec<Term>>,
}

impl<'a> Change<'a> {
    pub fn new(files: &'a [ChangedFile]) -> Self {
        let mut change = Self::default();
        let deleted = files.iter().filter(|file| file.new.is_none());
        change
            .deleted
            .extend(deleted.flat_map(|file| {
                spellings(&file.path).into_iter().map(|name| (name, &*file.path))
            }));
        // Source comes first, so that a name is reported with the file that defines it.
        let mut code: Vec<&ChangedFile> =
            files.iter().filter(|file| !is_prose(&file.path)).collect();
        code.sort_by_key(|file| is_test(&file.path));
        for (file, hunks) in
            code.iter().zip(hunks::of(&code)).filter(|(_, hunks)| !hunks.is_empty())
        {
            change.add_words(file, &hunks);
            hunks.iter().for_each(|hunk| change.add_names(&file.path, hunk));
        }
        code.retain(|file| !is_test(&file.path));
        change.find_lost_names(&code);
        change
    }

    /// Two searches for the pages to look at: for what it takes away, and for what it is about.
    pub fn searches(&self) -> [String; 2] {
        let mut names: Vec<&Name<'a>> = self.names.values().collect();
        names.sort_unstable_by_key(|name| {
            (!name.is_in_source && !name.encloses, !name.is_compound, name.spelling)
        });
        let lost = names.iter().filter(|name| name.is_lost || !name.old_values.is_empty());
        let lost = self
            .deleted
            .iter()
            .map(|(name, _)| &**name)
            .take(SEARCHED_NAMES)
            .chain(lost.map(|name| name.spelling).take(SEARCHED_NAMES));
        let all = names.iter().map(|name| name.spelling).take(2 * SEARCHED_NAMES);
        [Vec::from_iter(lost).join(" "), Vec::from_iter(all).join(" ")]
    }

    /// A change to tests alone makes nothing untrue.
    pub(crate) fn has_source(&self) -> bool {
        self.names.values().any(|name| name.is_in_source || name.encloses)
    }

    fn add_words(&mut self, file: &'a ChangedFile, hunks: &[Hunk<'a>]) {
        let lines = |side: for<'h> fn(&'h Hunk<'a>) -> [&'h [&'a str]; 2]| -> Vec<&'a str> {
            hunks.iter().flat_map(|hunk| side(hunk).concat()).collect()
        };
        let changed = lines(|hunk| [&hunk.removed, &hunk.added]);
        let around = lines(|hunk| [&hunk.nearby, &hunk.enclosing]);
        self.around.extend(words_of(&around));
        for token in changed.iter().flat_map(|line| tokens(line)) {
            for (word, part) in token.words().zip(token.parts()) {
                self.words.entry(word).or_insert((part, &file.path));
            }
        }
        self.path_words.extend(words(topic(&file.path)));
        self.subject.extend(words(topic(&file.path)));
        if !is_test(&file.path) {
            self.subject.extend(words_of(&changed));
            self.subject.extend(words_of(&lines(|hunk| [&hunk.enclosing, &[]])));
        }
        // A word that is all over the file, as its language's own words are, says little of the change.
        let in_file =
            counts(words(file.old.as_ref().or(file.new.as_ref()).map_or("", |text| text)));
        let query = |lines: &[&str], usual: &HashMap<Term, f32>| {
            let weighted = counts(words_of(lines)).into_iter().map(|(word, count)| {
                let share = count / (count + usual.get(&word).unwrap_or(&0.0));
                (word, (share * (1.0 + count.ln())).sqrt())
            });
            let mut query: Query = weighted.collect();
            // Sums of floats depend on their order, and equal calls must rank alike.
            query.sort_unstable_by_key(|(word, _)| *word);
            query
        };
        self.files.push(FileQueries {
            changed: query(&changed, &HashMap::default()),
            removed: query(&lines(|hunk| [&hunk.removed, &[]]), &in_file),
            around: query(&around, &in_file),
        });
    }

    fn add_names(&mut self, file: &'a str, hunk: &Hunk<'a>) {
        let is_test = is_test(file);
        let all = |lines: &[&'a str]| -> Vec<Token<'a>> {
            lines.iter().flat_map(|line| tokens(line)).collect()
        };
        for (lines, is_removed) in [(&hunk.removed, true), (&hunk.added, false)] {
            self.note(file, all(lines), |name| {
                *if is_removed { &mut name.is_removed } else { &mut name.is_added } = true;
                *if is_test { &mut name.is_in_tests } else { &mut name.is_in_source } = true;
            });
        }
        if is_test {
            return self.note(file, all(&hunk.enclosing), |name| name.is_in_tests = true);
        }
        let declared: Vec<Token<'a>> =
            hunk.enclosing.iter().filter_map(|line| declared(line)).collect();
        self.note(file, declared.clone(), |name| name.encloses = true);
        self.note(file, hunk.removed.iter().flat_map(|line| defined(line)), |name| {
            name.was_defined = true
        });
        let values =
            hunk.removed.iter().zip(&hunk.added).filter_map(|(old, new)| changed_value(old, new));
        for (owners, value) in values {
            // In `default: 3`, the name is that of the block.
            let owners = owners.iter().map(|owner| {
                *declared.first().filter(|_| owner.text == "default").unwrap_or(owner)
            });
            // `1_000` may be written `1000`.
            let spellings = [value.text, &value.text.replace('_', "")]
                .map(|value| Vec::from_iter(words(value)));
            self.note(file, owners, |name| {
                name.old_values.extend(spellings.iter().filter(|value| !value.is_empty()).cloned());
                name.old_values.dedup();
                name.old_values.truncate(MOST_VALUES);
            });
        }
    }

    fn note(
        &mut self,
        file: &'a str,
        tokens: impl IntoIterator<Item = Token<'a>>,
        mark: impl Fn(&mut Name<'a>),
    ) {
        for (key, token) in tokens.into_iter().filter_map(|token| Some((token.name()?, token))) {
            mark(self.names.entry(key).or_insert_with(|| Name {
                spelling: token.text,
                file,
                is_compound: token.is_compound(),
                is_removed: false,
                is_added: false,
                is_in_source: false,
                is_in_tests: false,
                encloses: false,
                was_defined: false,
                is_lost: false,
                is_present: false,
                was_present: false,
                old_values: Vec::new(),
            }));
        }
    }

    fn find_lost_names(&mut self, source: &[&ChangedFile]) {
        self.names
            .values_mut()
            .for_each(|name| name.is_lost = name.is_in_source && name.is_removed);
        for (text, is_new) in source.iter().flat_map(|file| [(&file.old, false), (&file.new, true)])
        {
            for token in text.iter().flat_map(|text| tokens(text)) {
                let Some(name) = token.name().and_then(|key| self.names.get_mut(&key)) else {
                    continue;
                };
                *if is_new { &mut name.is_present } else { &mut name.was_present } = true;
                name.is_lost &= !is_new || token.text != name.spelling;
            }
        }
        self.names.values_mut().for_each(|name| name.is_lost &= name.was_present);
    }
}

fn words_of(lines: &[&str]) -> Vec<Term> {
    lines.iter().flat_map(|line| words(line)).collect()
}

fn counts(words: impl IntoIterator<Item = Term>) -> HashMap<Term, f32> {
    let mut counts = HashMap::default();
    words.into_iter().for_each(|word| *counts.entry(word).or_default() += 1.0);
    counts
}
