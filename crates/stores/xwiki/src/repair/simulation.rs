//! The planner against a model: a server that keeps every save, and writers whose requests reach it
//! in a random order. Each edit adds a mark of its own to one line of the page.

use super::ledger::{Ledger, OwnSave};
use super::merge::State;
use super::plan::{Repair, Verdict, plan};
use super::replay::{Missing, Texts};
use crate::model::{HistoryEntry, Number};
use crate::stamp::{Origin, Stamp};

const LINES: usize = 6;

struct Server {
    /// Oldest first.
    saves: Vec<(HistoryEntry, State)>,
}

impl Server {
    fn new() -> Self {
        let content = (0..LINES).map(|line| format!("= {line} =\nline{line}:\n\n")).collect();
        let state = State { content, title: None, syntax: String::new(), hidden: false };
        let mut server = Self { saves: Vec::new() };
        server.save(state, None);
        server
    }

    fn page(&self) -> (Number, State) {
        let (entry, state) = self.saves.last().unwrap();
        (entry.version, state.clone())
    }

    fn save(&mut self, state: State, origin: Option<Origin>) -> Number {
        let version = self.saves.last().map_or(Number::FIRST, |last| last.0.version.next_minor());
        let comment = origin.map_or(String::new(), |origin| format!("M {}", Stamp::new(origin)));
        let entry = HistoryEntry { version, modified: 0, modifier: String::new(), comment };
        self.saves.push((entry, state));
        version
    }

    /// Plans as a writer does, handing over only the versions that the planner asks for.
    fn verdict(&self, edit: OwnSave) -> Verdict {
        let history: Vec<_> = self.saves.iter().rev().map(|(entry, _)| entry.clone()).collect();
        let ledger = Ledger::new(&history, true, edit).unwrap();
        let mut texts = Texts::default();
        loop {
            let Missing(versions) = match plan(&ledger, edit, &[], &texts) {
                Ok(verdict) => return verdict,
                Err(missing) => missing,
            };
            for (entry, state) in self.saves.iter().filter(|s| versions.contains(&s.0.version)) {
                texts.insert(entry.version, state.clone());
            }
        }
    }
}

fn marked(state: &State, line: usize, mark: &str) -> State {
    let start = format!("line{line}:");
    State { content: state.content.replace(&start, &format!("{start}{mark}")), ..state.clone() }
}

/// A writer, by the request that it makes next.
enum Writer {
    Read,
    Save(Number, State),
    Check(OwnSave),
    Repair(OwnSave, Repair),
    Done { is_dropped: bool },
}

impl Writer {
    fn step(self, server: &mut Server, line: usize, mark: &str) -> Self {
        match self {
            Self::Read => {
                let (base, state) = server.page();
                Self::Save(base, marked(&state, line, mark))
            }
            Self::Save(base, state) => {
                let origin = Origin::Edit(base);
                Self::Check(OwnSave { version: server.save(state, Some(origin)), origin })
            }
            Self::Check(edit) => match server.verdict(edit) {
                Verdict::Settled(settled) => Self::Done { is_dropped: settled.is_dropped },
                Verdict::Repair(repair) => Self::Repair(edit, repair),
                Verdict::TooLate => panic!("no pause and no long run closes a collision here"),
            },
            Self::Repair(edit, repair) => {
                server.save(repair.wanted, Some(Origin::Repair(repair.base)));
                Self::Check(edit)
            }
            done @ Self::Done { .. } => done,
        }
    }
}

/// Runs one writer for each of `lines`, and a foreign save of the last line among them. Checks the
/// page against what each writer was told, and returns the numbers of repairs and dropped edits.
fn race(random: &mut fastrand::Rng, lines: &[usize]) -> (usize, usize) {
    let mut server = Server::new();
    let mark = |writer: usize| format!("<{writer}>");
    let mut busy: Vec<_> = (0..lines.len()).map(|writer| (writer, Writer::Read)).collect();
    let (mut told, mut repairs) = (Vec::new(), 0);
    let foreign_step = random.usize(..3 * lines.len());
    for step in 0.. {
        assert!(step < 1_000, "the repairs go on for ever");
        if step == foreign_step {
            server.save(marked(&server.page().1, LINES - 1, "<foreign>"), None);
        }
        if busy.is_empty() {
            break;
        }
        let (writer, state) = busy.swap_remove(random.usize(..busy.len()));
        repairs += usize::from(matches!(state, Writer::Repair(..)));
        match state.step(&mut server, lines[writer], &mark(writer)) {
            Writer::Done { is_dropped } => told.push((writer, is_dropped)),
            next => busy.push((writer, next)),
        }
    }
    let page = server.page().1.content;
    assert_eq!(page.matches("<foreign>").count(), 1, "{page}");
    for (writer, is_dropped) in &told {
        assert_eq!(page.matches(&mark(*writer)).count(), usize::from(!is_dropped), "{page}");
    }
    (repairs, told.iter().filter(|(_, is_dropped)| *is_dropped).count())
}

#[test]
fn edits_to_different_lines_all_stay_in_any_order_of_requests() {
    let (mut random, mut all_repairs) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..500 {
        let lines: Vec<usize> = (0..random.usize(1..LINES)).collect();
        let (repairs, dropped) = race(&mut random, &lines);
        assert_eq!(dropped, 0);
        all_repairs += repairs;
    }
    assert!(all_repairs > 500, "{all_repairs}");
}

#[test]
fn of_edits_to_one_line_exactly_those_stay_whose_writers_are_told_so() {
    let (mut random, mut all_dropped) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..500 {
        let lines: Vec<usize> = (0..random.usize(2..6)).map(|_| random.usize(..2)).collect();
        let (_, dropped) = race(&mut random, &lines);
        assert!(dropped < lines.len());
        all_dropped += dropped;
    }
    assert!(all_dropped > 200, "{all_dropped}");
}
