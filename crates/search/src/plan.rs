//! A query in the terms of one index.

use crate::forms::Spelling;
use crate::ids::{Slot, Term};
use crate::languages::Languages;
use crate::matcher::Matcher;
use crate::query::{Phrase, Query, QueryWord};
use crate::substitutes::{Candidate, Substitution, completions, guesses, relatives};
use crate::texts::Texts;
use crate::vocabulary::{Label, Vocabulary};
use crate::words::Shape;

/// What a word that differs in its accents is worth, beside the exact form.
const OTHER_ACCENTS: f32 = 0.5;
/// The same in Vietnamese, where those make it another word.
const OTHER_TONE: f32 = 0.1;
/// What another form of a word is worth, in a language that the index does not stem.
const OTHER_FORM: f32 = 0.75;
/// The share of a word's weight that the stems which are like its own can earn too.
const RELATIVES: f32 = 1.0 / 3.0;
/// What a word that is matched in place of another is worth.
const GUESSED: f32 = 0.9;
/// Each guess walks the dictionary, so a long query gets no more than these.
const MOST_GUESSES: usize = 12;
const MOST_NAMED: usize = 5;

/// One thing that a page can match: any of some terms, each worth a share of an occurrence.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Clause {
    pub terms: Vec<(Term, f32)>,
    pub weight: f32,
}

pub(crate) struct PlannedPhrase {
    pub stems: Vec<Term>,
    /// One for each word.
    pub clauses: Vec<Clause>,
    pub is_identifier: bool,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub clauses: Vec<Clause>,
    /// Only those whose words are all known.
    pub phrases: Vec<PlannedPhrase>,
    pub tags: Vec<Term>,
    /// The stems of the loose words in order, for a page in which they stand close together.
    pub stems: Vec<Term>,
    /// Whether neighbours are likely to be the syllables of one word.
    pub has_syllables: bool,
    /// For a query of one word that also matches look-alikes, the word's own terms. A page with one
    /// of them comes before any without, however long it is.
    pub leading_terms: Vec<Term>,
    pub substitutions: Vec<Substitution>,
    pub matcher: Matcher,
}

pub(crate) struct Planner<'a> {
    vocabulary: &'a Vocabulary,
    texts: Texts<'a>,
    /// Pages that are not searched neither keep a word from being guessed, nor supply a guess.
    is_searched: &'a dyn Fn(Slot) -> bool,
    languages: Languages,
    is_one_word: bool,
    guesses: usize,
    plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn plan(
        query: &Query,
        vocabulary: &'a Vocabulary,
        texts: Texts<'a>,
        page_count: usize,
        is_searched: &'a dyn Fn(Slot) -> bool,
    ) -> Plan {
        let plan = Plan { matcher: Matcher::new(query), ..Plan::default() };
        let languages = Languages::of(vocabulary, texts, page_count);
        let mut planner = Self {
            vocabulary,
            texts,
            is_searched,
            languages,
            is_one_word: query.is_one_word(),
            guesses: 0,
            plan,
        };
        for (part, word) in query.words.iter().enumerate() {
            planner.add_word(part, word, word.weight);
        }
        for (part, phrase) in (query.words.len()..).zip(&query.phrases) {
            planner.add_phrase(part, phrase);
        }
        let known = |Label(label): &Label| vocabulary.labels.get(label);
        query.title.iter().filter_map(known).for_each(|term| planner.add(vec![(term, 1.0)], 1.0));
        Plan { tags: query.tags.iter().filter_map(known).collect(), ..planner.plan }
    }

    fn add(&mut self, mut terms: Vec<(Term, f32)>, weight: f32) {
        terms.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        terms.dedup_by_key(|(term, _)| *term);
        match self.plan.clauses.iter_mut().find(|clause| clause.terms == terms) {
            Some(clause) => clause.weight += weight,
            None if terms.is_empty() => {}
            None => self.plan.clauses.push(Clause { terms, weight }),
        }
    }

    /// The term for the word's stem, if a page that is searched has that.
    fn present_stem(&self, word: &QueryWord) -> Option<Term> {
        let stem = match word.shape {
            Shape::Word => self.vocabulary.stems.get(&word.stem),
            Shape::Character | Shape::Pair => self.vocabulary.labels.get(&word.stem),
        }?;
        let mut pages = self.vocabulary.spellings(stem).flat_map(|term| self.texts.holding(term));
        pages.any(|(slot, _)| (self.is_searched)(slot)).then_some(stem)
    }

    /// Every spelling of the stem of `term`, each worth `share`.
    fn spellings(&self, term: Term, share: f32) -> impl Iterator<Item = (Term, f32)> {
        self.vocabulary.spellings(term).map(move |term| (term, share))
    }

    fn add_word(&mut self, part: usize, word: &QueryWord, weight: f32) {
        let stem = self.present_stem(word);
        match (word.shape, stem) {
            (Shape::Word, _) if word.is_prefix => self.add_prefix(part, word, stem, weight),
            (Shape::Word, Some(stem)) => {
                self.plan.stems.push(stem);
                match self.vietnamese_syllable(word) {
                    Some(exact) => self.add_syllable(exact, weight),
                    None => self.add_known(part, word, stem, weight),
                }
            }
            (Shape::Word, None) => self.add_unknown(part, word, weight * GUESSED),
            (_, term) => self.add(Vec::from_iter(term.map(|term| (term, 1.0))), weight),
        }
    }

    /// One that is typed without its accents is matched like any other word.
    fn vietnamese_syllable(&self, word: &QueryWord) -> Option<Term> {
        let is_syllable = self.languages.has_vietnamese && word.spelling.marked.is_some();
        is_syllable.then(|| self.vocabulary.words.get(&word.spelling.key()))?
    }

    fn add_syllable(&mut self, exact: Term, weight: f32) {
        self.plan.has_syllables = true;
        self.add(vec![(exact, 1.0)], weight * (1.0 - OTHER_TONE));
        self.add(self.spellings(exact, 1.0).collect(), weight * OTHER_TONE);
    }

    fn add_known(&mut self, part: usize, word: &QueryWord, stem: Term, weight: f32) {
        let own = weight * (1.0 - RELATIVES);
        let mut terms: Vec<(Term, f32)> = self.spellings(stem, 1.0).collect();
        for form in self.languages.forms_of(self.vocabulary, &word.spelling) {
            terms.push((form.term, OTHER_FORM));
            self.plan.matcher.add_stem(&form.spelling.stem(), part, 1.0);
        }
        if word.spelling.marked.is_some() {
            let exact = self.vocabulary.words.get(&word.spelling.key());
            let share = if exact.is_some() { 1.0 - OTHER_ACCENTS } else { 0.0 };
            self.add(Vec::from_iter(exact.map(|exact| (exact, 1.0))), own * share);
            self.add(terms.clone(), own * (1.0 - share));
        } else {
            let marked = terms.iter_mut().filter(|(term, _)| self.vocabulary.is_marked(*term));
            marked.for_each(|(_, share)| *share = OTHER_ACCENTS);
            self.add(terms.clone(), own);
        }
        let relatives = self.relatives(part, &word.stem);
        if self.is_one_word {
            let signed = word.spelling.has_sign().then(|| word.spelling.key());
            self.plan.leading_terms = match signed.and_then(|key| self.vocabulary.words.get(&key)) {
                Some(term) => vec![term],
                None if relatives.is_empty() => Vec::new(),
                None => terms.iter().map(|(term, _)| *term).collect(),
            };
        }
        terms.extend(relatives);
        self.add(terms, weight * RELATIVES);
    }

    /// The spellings of the stems that are like this one.
    fn relatives(&mut self, part: usize, stem: &str) -> Vec<(Term, f32)> {
        let mut terms = Vec::new();
        for (stem, term, likeness) in relatives(self.vocabulary, stem) {
            terms.extend(self.spellings(term, likeness));
            self.plan.matcher.add_stem(&stem, part, likeness / 2.0);
        }
        terms
    }

    fn add_prefix(&mut self, part: usize, word: &QueryWord, stem: Option<Term>, weight: f32) {
        let longer = completions(self.vocabulary, &word.spelling.plain);
        let mut terms: Vec<_> = longer.iter().map(|candidate| (candidate.term, 1.0)).collect();
        terms.extend(stem.into_iter().flat_map(|stem| self.spellings(stem, 1.0)));
        self.add(terms, weight);
        longer
            .iter()
            .for_each(|found| self.plan.matcher.add_stem(&found.spelling.stem(), part, 1.0));
    }

    /// Matches a word that no page has by the words that it may stand for, or else by its parts.
    fn add_unknown(&mut self, part: usize, word: &QueryWord, weight: f32) {
        let guesses = self.guesses_for(word);
        let Some(best) = guesses.first() else { return self.add_parts(part, word, weight) };
        self.plan.stems.push(self.vocabulary.stem_of(best.term));
        let spellings = |guess: &Candidate| self.spellings(guess.term, guess.share);
        let mut terms: Vec<(Term, f32)> = guesses.iter().flat_map(spellings).collect();
        self.add(terms.clone(), weight * (1.0 - RELATIVES));
        terms.extend(self.relatives(part, &best.spelling.stem()));
        self.add(terms, weight * RELATIVES);
        for guess in &guesses {
            self.plan.matcher.add_stem(&guess.spelling.stem(), part, guess.share);
        }
        self.note(word, guesses.iter().map(|guess| &guess.spelling));
    }

    fn guesses_for(&mut self, word: &QueryWord) -> Vec<Candidate> {
        if self.guesses == MOST_GUESSES {
            return Vec::new();
        }
        self.guesses += 1;
        let pages_with =
            |term| self.texts.holding(term).filter(|(slot, _)| (self.is_searched)(*slot)).count();
        guesses(self.vocabulary, word, &pages_with)
    }

    fn add_parts(&mut self, part: usize, word: &QueryWord, weight: f32) {
        let mut matched = Vec::new();
        for piece in &word.parts {
            let Some(stem) = self.present_stem(piece) else { continue };
            self.plan.stems.push(stem);
            self.add(self.spellings(stem, 1.0).collect(), weight);
            self.plan.matcher.add_stem(&piece.stem, part, 1.0);
            matched.push(&piece.spelling);
        }
        self.note(word, matched.into_iter());
    }

    fn note<'s>(&mut self, word: &QueryWord, spellings: impl Iterator<Item = &'s Spelling>) {
        let mut matched: Vec<String> = Vec::new();
        for spelling in spellings.map(Spelling::exact) {
            if matched.len() < MOST_NAMED && !matched.iter().any(|named| named == spelling) {
                matched.push(spelling.to_owned());
            }
        }
        let substitution = Substitution { word: word.spelling.exact().to_owned(), matched };
        if !substitution.matched.is_empty() && !self.plan.substitutions.contains(&substitution) {
            self.plan.substitutions.push(substitution);
        }
    }

    fn add_phrase(&mut self, part: usize, phrase: &Phrase) {
        let (mut stems, mut texts) = (Vec::new(), Vec::new());
        for word in &phrase.words {
            if let Some(stem) = self.present_stem(word) {
                stems.push(stem);
                texts.push(word.stem.clone());
                continue;
            }
            let Some(guess) = self.guesses_for(word).into_iter().next() else { return };
            stems.push(self.vocabulary.stem_of(guess.term));
            texts.push(guess.spelling.stem());
            self.note(word, [&guess.spelling].into_iter());
        }
        self.plan.matcher.add_phrase(part, texts.iter().map(String::as_str));
        let clause =
            |stem: &Term| Clause { terms: self.spellings(*stem, 1.0).collect(), weight: 1.0 };
        let clauses = stems.iter().map(clause).collect();
        self.plan.phrases.push(PlannedPhrase {
            stems,
            clauses,
            is_identifier: phrase.is_identifier,
        });
    }
}
