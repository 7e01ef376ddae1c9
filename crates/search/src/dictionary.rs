//! Texts in order, each with a term: the saved ones in an automaton, and newer ones beside it.

use std::sync::Arc;

use foldhash::HashMap;
use fst::automaton::Str;
use fst::{Automaton, IntoStreamer, Map, MapBuilder, Streamer};
use levenshtein_automata::{DFA, Distance};
use xxhash_rust::xxh3::xxh3_64;

use crate::ids::Term;

#[derive(Clone, Default)]
pub(crate) struct Dictionary {
    saved: Arc<Map<Vec<u8>>>,
    recent: Recent,
}

/// Keys in the order of their coming. Building an index asks only for single ones, and a query
/// reads through a few thousand in less time than it would take to keep them sorted.
#[derive(Clone, Default)]
struct Recent {
    by_hash: HashMap<u64, Term>,
    text: String,
    /// Where each key ends in `text`.
    ends: Vec<(usize, Term)>,
}

impl Recent {
    fn insert(&mut self, key: &str, term: Term) {
        self.by_hash.insert(xxh3_64(key.as_bytes()), term);
        self.text.push_str(key);
        self.ends.push((self.text.len(), term));
    }

    fn iter(&self) -> impl Iterator<Item = (&str, Term)> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&(end, term)| (&self.text[std::mem::replace(&mut start, end)..end], term))
    }
}

impl Dictionary {
    pub fn from_bytes(bytes: Vec<u8>) -> fst::Result<Self> {
        Ok(Self { saved: Arc::new(Map::new(bytes)?), recent: Recent::default() })
    }

    pub fn get(&self, key: &str) -> Option<Term> {
        let recent = self.recent.by_hash.get(&xxh3_64(key.as_bytes())).copied();
        let saved = || self.saved.get(key).map(|term| Term(term as u32));
        recent.or_else(|| (!self.saved.is_empty()).then(saved)?)
    }

    /// The key must be new.
    pub fn insert(&mut self, key: &str, term: Term) {
        self.recent.insert(key, term);
    }

    /// Up to `limit` keys that begin with `start`, which is not empty, in order.
    pub fn starting_with(&self, start: &str, limit: usize) -> Vec<(String, Term)> {
        let mut found = self.saved_matches(Str::new(start).starts_with(), limit);
        // The first byte rules out most keys, and comparing it needs no call.
        let first = start.bytes().next();
        let alike = self.recent.iter().filter(|(key, _)| key.bytes().next() == first);
        let recent = alike.filter(|(key, _)| key.starts_with(start));
        found.extend(recent.map(|(key, term)| (key.to_owned(), term)));
        found.sort_unstable();
        found.truncate(limit);
        found
    }

    /// The keys that `automaton` accepts up to their end or a NUL, in order.
    pub fn near(&self, automaton: &DFA) -> Vec<(String, Term)> {
        let automaton = UpToNul(automaton);
        let mut found = self.saved_matches(&automaton, usize::MAX);
        let recent = self.recent.iter().filter(|(key, _)| automaton.accepts(key));
        found.extend(recent.map(|(key, term)| (key.to_owned(), term)));
        found.sort_unstable();
        found
    }

    fn saved_matches(&self, automaton: impl Automaton, limit: usize) -> Vec<(String, Term)> {
        let (mut stream, mut found) = (self.saved.search(automaton).into_stream(), Vec::new());
        while let Some((key, term)) = stream.next().filter(|_| found.len() < limit) {
            found.push((String::from_utf8_lossy(key).into_owned(), Term(term as u32)));
        }
        found
    }

    /// All keys as one automaton.
    pub fn to_bytes(&self) -> fst::Result<Vec<u8>> {
        if self.recent.ends.is_empty() {
            return Ok(self.saved.as_fst().to_vec());
        }
        let (mut builder, mut saved) = (MapBuilder::memory(), self.saved.stream());
        let mut recent: Vec<_> = self.recent.iter().collect();
        recent.sort_unstable();
        let mut recent = recent.into_iter().peekable();
        while let Some((key, term)) = saved.next() {
            while let Some((earlier, term)) = recent.next_if(|(other, _)| other.as_bytes() < key) {
                builder.insert(earlier.as_bytes(), term.0.into())?;
            }
            builder.insert(key, term)?;
        }
        builder.extend_iter(recent.map(|(key, term)| (key.as_bytes(), term.0.into())))?;
        builder.into_inner()
    }

    /// Takes over the automaton that was built from a copy of this dictionary.
    pub fn adopt(&mut self, built: &Self, first_newer: Term) {
        self.saved = Arc::clone(&built.saved);
        let recent = std::mem::take(&mut self.recent);
        let newer = recent.iter().filter(|(_, term)| *term >= first_newer);
        newer.for_each(|(key, term)| self.recent.insert(key, term));
    }
}

/// A Levenshtein automaton that ignores what follows a NUL.
struct UpToNul<'a>(&'a DFA);

#[derive(Clone, Copy)]
enum State {
    Reading(u32),
    Accepted,
    Refused,
}

impl UpToNul<'_> {
    fn accepts(&self, key: &str) -> bool {
        let step =
            |state, byte| Some(self.accept(&state, byte)).filter(|next| self.can_match(next));
        key.bytes().try_fold(self.start(), step).is_some_and(|state| self.is_match(&state))
    }
}

impl Automaton for UpToNul<'_> {
    type State = State;

    fn start(&self) -> State {
        State::Reading(self.0.initial_state())
    }

    fn is_match(&self, state: &State) -> bool {
        match state {
            State::Reading(state) => matches!(self.0.distance(*state), Distance::Exact(_)),
            State::Accepted => true,
            State::Refused => false,
        }
    }

    fn can_match(&self, state: &State) -> bool {
        !matches!(state, State::Refused | State::Reading(levenshtein_automata::SINK_STATE))
    }

    fn accept(&self, state: &State, byte: u8) -> State {
        match *state {
            State::Reading(_) if byte == 0 && self.is_match(state) => State::Accepted,
            State::Reading(_) if byte == 0 => State::Refused,
            State::Reading(state) => State::Reading(self.0.transition(state, byte)),
            settled => settled,
        }
    }
}
