//! Wikismith beside oh-my-codex and IWE, each on its own copy of one wiki.

use std::array::from_fn;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use wikismith_testkit::generated::Generator;
use wikismith_testkit::mcp::Client;

use crate::{PROGRAM, baseline, figure, floors, median, serve, settle, timed};

const PAGES: usize = 10_000;
const MANY_PAGES: usize = 100_000;
const STARTS: usize = 3;
const ROUNDS: usize = 15;
/// Longer than any server puts off its work.
const PAUSE: Duration = Duration::from_millis(700);
const MOST_PAUSES: usize = 30;
const ROWS: [&str; 7] = [
    "Query, ms",
    "Add a page, ms",
    "Add, then find it, ms",
    "Start to handshake, ms",
    "Start to first answer, index on disk, ms",
    "The same, first time ever, ms",
    "Peak memory, index on disk, MB",
];

const LEAST_ADDS: [&str; 2] =
    ["An add that is refused at once, ms", "An add of a page with one letter, ms"];

#[derive(Clone, Copy, PartialEq)]
enum Server<'a> {
    /// With the path of its program.
    Wikismith(&'a str),
    OhMyCodex,
    Iwe,
}

/// Outside the source tree, and kept between runs.
fn peers_folder() -> PathBuf {
    dirs::cache_dir().unwrap().join("wikismith-peers")
}

impl Server<'_> {
    fn program(self) -> PathBuf {
        peers_folder().join(if self == Self::Iwe {
            "bin/iwec"
        } else {
            "node_modules/oh-my-codex/dist/mcp/wiki-server.js"
        })
    }

    fn install(self) {
        let words = match self {
            Self::Wikismith(_) => return,
            Self::OhMyCodex => {
                ["npm", "install", "--ignore-scripts", "oh-my-codex@0.18.11", "--prefix"]
            }
            Self::Iwe => ["cargo", "install", "--quiet", "iwec@0.29.3", "--root"],
        };
        if !self.program().exists() {
            assert!(
                Command::new(words[0])
                    .args(&words[1..])
                    .arg(peers_folder())
                    .status()
                    .unwrap()
                    .success()
            );
        }
    }

    /// The peers' rounds take long, and their figures are too far off to need many.
    fn takes_part_in(self, round: usize) -> bool {
        match self {
            Self::Wikismith(_) => true,
            Self::OhMyCodex => round.is_multiple_of(5),
            Self::Iwe => round == 0,
        }
    }

    fn wiki(self, root: &Path) -> PathBuf {
        root.join(match self {
            Self::Wikismith(_) => ".rcs/wiki",
            Self::OhMyCodex => "omx_wiki",
            Self::Iwe => "",
        })
    }

    fn start(self, root: &Path) -> Client {
        let mut command = match self {
            Self::Wikismith(program) => serve(program, root),
            Self::OhMyCodex => Command::new("node"),
            Self::Iwe => Command::new(self.program()),
        };
        command.args((self == Self::OhMyCodex).then(|| self.program()));
        Client::start(command.current_dir(root).env("HOME", root).stderr(Stdio::null()))
    }

    fn query(self, client: &mut Client, words: &str) -> String {
        match self {
            Self::Iwe => call(client, "iwe_find", json!({"lexical": words, "limit": 10})),
            _ => call(client, "wiki_query", json!({"query": words, "limit": 10})),
        }
    }

    fn add(self, client: &mut Client, name: &str, content: &str) {
        match self {
            Self::Iwe => call(
                client,
                "iwe_create",
                json!({"key": name, "content": format!("# {name}\n\n{content}")}),
            ),
            _ => call(client, "wiki_add", json!({"title": name, "content": content})),
        };
    }

    /// The figures of [`ROWS`], each a median.
    fn measure(self, scratch: &Path, pages: usize) -> [f64; 7] {
        let (root, mut generator) = (&folder_in(scratch).join("project"), Generator::default());
        generator.write_wiki(&self.wiki(root), pages);
        let mut start = |is_first: bool| {
            let state = self.wiki(root).join(".wikismith");
            if is_first && state.exists() {
                std::fs::remove_dir_all(state).unwrap();
            }
            settle();
            let (handshake, mut client) = timed(|| self.start(root));
            let words = generator.words(5);
            (handshake, handshake + timed(|| self.query(&mut client, &words)).0)
        };
        let first_ever = median([true; STARTS].map(|is_first| start(is_first).1));
        let later = [false; STARTS].map(start);

        let mut client = self.start(root);
        let calls = if matches!(self, Self::Wikismith(_)) { 101 } else { 7 };
        let query = median(
            (0..calls)
                .map(|_| generator.words(5))
                .map(|words| timed(|| self.query(&mut client, &words)).0),
        );
        let adds: Vec<(f64, f64)> = (0..calls)
            .map(|n| {
                let (name, word) = (format!("added-{n}-page"), format!("zqx{n}j"));
                let content = format!("{word}\n\n{}", generator.content(pages));
                let add = timed(|| self.add(&mut client, &name, &content)).0;
                let (find, found) = timed(|| self.query(&mut client, &word));
                assert!(found.contains(&name), "the page just added was not found: {found}");
                (add, add + find)
            })
            .collect();
        let (add, add_and_find) =
            (median(adds.iter().map(|times| times.0)), median(adds.iter().map(|times| times.1)));
        let (handshake, first_answer) =
            (median(later.map(|times| times.0)), median(later.map(|times| times.1)));
        wait_until_idle(&client);
        [query, add, add_and_find, handshake, first_answer, first_ever, client.peak_memory() / 1e6]
    }
}

/// A new folder. It stays until `scratch` goes, since some disks are slow to create files after
/// many were deleted.
fn folder_in(scratch: &Path) -> PathBuf {
    tempfile::tempdir_in(scratch).unwrap().keep()
}

/// So that the peak of memory includes what a server does after its answers.
fn wait_until_idle(client: &Client) {
    let cpu_time = || {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", client.pid())).unwrap();
        status.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    for _ in 0..MOST_PAUSES {
        let before = cpu_time();
        std::thread::sleep(PAUSE);
        if cpu_time() == before {
            return;
        }
    }
}

fn call(client: &mut Client, tool: &str, arguments: Value) -> String {
    let mut result =
        client.request("tools/call", json!({"name": tool, "arguments": arguments})).unwrap();
    assert!(result["isError"] != true, "{result}");
    result["content"][0]["text"].take().as_str().unwrap().to_owned()
}

fn medians<const ROWS: usize>(runs: Vec<[f64; ROWS]>) -> [f64; ROWS] {
    from_fn(|row| median(runs.iter().map(|run| run[row])))
}

/// This build's time for an add that it refuses at once, and for one of a page with a single letter.
fn least_adds(scratch: &Path, program: &str) -> [f64; 2] {
    let (server, mut generator) = (Server::Wikismith(program), Generator::default());
    let root = &folder_in(scratch).join("project");
    generator.write_wiki(&server.wiki(root), PAGES);
    server.query(&mut server.start(root), "a");
    settle();
    let mut client = server.start(root);
    let untitled = json!({"content": generator.content(PAGES)});
    let times = Vec::from_iter((0..101).map(|n| {
        server.query(&mut client, &format!("zqx{n}j"));
        let refused = timed(|| client.fails("invalid_argument", "wiki_add", untitled.clone())).0;
        [refused, timed(|| server.add(&mut client, &format!("x{n}"), "x")).0]
    }));
    medians(times)
}

/// The medians of each server, and of the [floors]. They take turns, so that all meet the same machine.
fn in_turns(servers: &[Server<'_>], scratch: &Path, ours: &str) -> (Vec<[f64; 7]>, [f64; 4]) {
    let (mut runs, mut bare_runs) = (vec![Vec::new(); servers.len()], Vec::new());
    for round in 0..ROUNDS {
        let mut turns: Vec<_> = servers.iter().zip(&mut runs).collect();
        if round % 2 == 1 {
            turns.reverse();
        }
        for (server, runs) in turns.into_iter().filter(|(server, _)| server.takes_part_in(round)) {
            runs.push(server.measure(scratch, PAGES));
        }
        let wiki = folder_in(scratch);
        Generator::default().write_wiki(&wiki, PAGES);
        settle();
        let ([listing, writing], [refused, tiny]) =
            (floors::measure(&wiki), least_adds(scratch, ours));
        bare_runs.push([listing, writing, refused, tiny]);
    }
    (runs.into_iter().map(medians).collect(), medians(bare_runs))
}

/// How much of a program a process maps depends on how its file was written, so all are copied.
fn copy_of(program: &str, folder: &Path, name: &str) -> String {
    std::fs::copy(program, folder.join(name)).unwrap();
    folder.join(name).into_os_string().into_string().unwrap()
}

pub fn run() {
    let (scratch, wants_iwe) =
        (tempfile::tempdir().unwrap(), !std::env::args().any(|word| word == "without-iwe"));
    let new = copy_of(PROGRAM, scratch.path(), "new");
    let old = baseline().map(|program| copy_of(&program, scratch.path(), "old"));
    let mut servers = vec![Server::Wikismith(&new), Server::OhMyCodex];
    servers.extend(old.as_deref().map(Server::Wikismith));
    servers.extend(wants_iwe.then_some(Server::Iwe));
    servers.iter().copied().for_each(Server::install);
    let (figures, bare) = in_turns(&servers, scratch.path(), &new);
    let (ours, one) = (figures[0], figures[1]);
    let other = if wants_iwe { figures[servers.len() - 1] } else { [f64::NAN; 7] };
    println!(
        "| Work | Wikismith | oh-my-codex | IWE | Better peer ÷ Wikismith |\n|---|--:|--:|--:|--:|"
    );
    let mut bars = String::new();
    for (at, row) in ROWS.iter().enumerate() {
        let ratio = one[at].min(other[at]) / ours[at];
        println!("| {row} | {} |", [ours[at], one[at], other[at], ratio].map(figure).join(" | "));
        let (label, y, width) =
            (row.rsplit_once(',').unwrap().0, 36 + 28 * at, (ratio.log10() * 120.0).max(1.0));
        bars += &format!(
            "<text x=\"260\" y=\"{0}\" text-anchor=\"end\">{label}</text><rect x=\"270\" y=\"{y}\" width=\"{width:.0}\" height=\"20\" \
            fill=\"#3b7dd8\"/><text x=\"{1:.0}\" y=\"{0}\">{2}×</text>\n",
            y + 15,
            276.0 + width,
            figure(ratio)
        );
    }
    let chart = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed.svg");
    let head = "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"240\" font-family=\"sans-serif\" font-size=\"13\">\n\
        <rect width=\"720\" height=\"240\" fill=\"white\"/>\n\
        <text x=\"10\" y=\"20\" font-weight=\"bold\">Better peer ÷ Wikismith on 10,000 pages (logarithmic; bars start at 1×)</text>\n";
    std::fs::write(&chart, format!("{head}{bars}</svg>\n")).unwrap();
    println!("\nThe chart is in {}\n", chart.display());
    println!("| Floor | |\n|---|--:|");
    floors::ROWS
        .iter()
        .chain(&LEAST_ADDS)
        .zip(bare)
        .for_each(|(row, time)| println!("| {row} | {} |", figure(time)));
    if let Some(old) = &old {
        println!("\n| Work | This build | Baseline | Baseline ÷ this build |\n|---|--:|--:|--:|");
        let print = |row: &str, ours: f64, old: f64| {
            println!("| {row} | {} |", [ours, old, old / ours].map(figure).join(" | "))
        };
        (0..ROWS.len()).for_each(|at| print(ROWS[at], ours[at], figures[2][at]));
        let [ours, old] = [&new, old]
            .map(|program| Server::Wikismith(program).measure(scratch.path(), MANY_PAGES));
        print("First answer on 100,000 pages, index on disk, ms", ours[4], old[4]);
        print("Peak memory on 100,000 pages, MB", ours[6], old[6]);
    }
    println!();
    drop(scratch);
    settle();
}
