//! Texts in order, each with a term: the saved ones in an automaton, and newer ones beside it.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use fst::automaton::Str;
use fst::{Automaton, IntoStreamer, Map, MapBuilder, Streamer};
use levenshtein_automata::{DFA, Distance};

use crate::ids::Term;

#[derive(Clone, Default)]
pub(crate) struct Dictionary {
    saved: Arc<Map<Vec<u8>>>,
    recent: BTreeMap<Box<str>, Term>,
}

impl Dictionary {
    pub fn from_bytes(bytes: Vec<u8>) -> fst::Result<Self> {
        Ok(Self { saved: Arc::new(Map::new(bytes)?), recent: BTreeMap::new() })
    }

    pub fn get(&self, key: &str) -> Option<Term> {
        let saved = self.saved.get(key).map(|term| Term(term as u32));
        saved.or_else(|| self.recent.get(key).copied())
    }

    /// The key must be new.
    pub fn insert(&mut self, key: &str, term: Term) {
        self.recent.insert(key.into(), term);
    }

    /// Up to `limit` keys that begin with `start`, in order.
    pub fn starting_with(&self, start: &str, limit: usize) -> Vec<(String, Term)> {
        let mut found = self.saved_matches(Str::new(start).starts_with(), limit);
        let recent = self.recent.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        let recent = recent.take_while(|(key, _)| key.starts_with(start)).take(limit);
        found.extend(recent.map(|(key, term)| (key.to_string(), *term)));
        found.sort_unstable();
        found.truncate(limit);
        found
    }

    /// The keys that `automaton` accepts up to their end or a NUL, in order.
    pub fn near(&self, automaton: &DFA) -> Vec<(String, Term)> {
        let automaton = UpToNul(automaton);
        let mut found = self.saved_matches(&automaton, usize::MAX);
        let recent = self.recent.iter().filter(|(key, _)| automaton.accepts(key));
        found.extend(recent.map(|(key, term)| (key.to_string(), *term)));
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
        if self.recent.is_empty() {
            return Ok(self.saved.as_fst().to_vec());
        }
        let (mut builder, mut saved) = (MapBuilder::memory(), self.saved.stream());
        let mut recent = self.recent.iter().peekable();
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
        self.recent.retain(|_, term| *term >= first_newer);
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
