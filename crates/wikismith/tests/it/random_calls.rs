//! Random tool calls from several processes and edits from outside, against a wiki in memory.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, files_in, strings};

const WORDS: [&str; 6] = ["okapi", "heron", "zebra", "lynx", "otter", "wren"];

/// A page is a list of headings, each with its lines.
type Sections = Vec<(String, Vec<&'static str>)>;

fn render(sections: &Sections) -> String {
    sections.iter().map(|(heading, lines)| format!("# {heading}\n{}\n", lines.join("\n"))).collect()
}

/// Without the front matter and the blank lines, which the model knows nothing of.
fn plain(text: &str) -> String {
    text.rsplit("---\n")
        .next()
        .unwrap()
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| format!("{line}\n"))
        .collect()
}

struct Run {
    project: Project,
    random: fastrand::Rng,
    pages: BTreeMap<String, Sections>,
    /// A page, a revision of it, and what that held.
    past: Vec<(String, Value, Sections)>,
}

impl Run {
    fn step(&mut self, client: &mut Client, name: String) {
        let (id, word) =
            (format!("p{}", self.random.usize(..6)), WORDS[self.random.usize(..WORDS.len())]);
        let version = client
            .call("get_page", json!({"page_id": id}))
            .map_or(Value::Null, |page| page["version"].clone());
        let (old, file, fresh) =
            (self.pages.get(&id).cloned(), format!("{id}.md"), vec![(name.clone(), vec![word])]);
        let mut arguments = json!({"page_id": id, "expected_version": version});
        let restorable = self.past.iter().rev().find(|(page, ..)| *page == id).cloned();
        let (reply, new) = match (self.random.usize(..12), old.clone(), restorable) {
            (0, ..) => {
                self.project.write(&file, render(&fresh));
                (Value::Null, Some(fresh))
            }
            (1, Some(_), _) => (
                std::fs::remove_file(self.project.path(&file)).map(|()| Value::Null).unwrap(),
                None,
            ),
            (2, Some(_), _) => (client.ok("delete_page", arguments), None),
            (3, _, Some((_, revision, sections))) => {
                arguments["revision"] = revision;
                (client.ok("restore_page", arguments), Some(sections))
            }
            (4, Some(old), _) => (
                client.fails("already_exists", "create_page", json!({"title": id, "content": "x"})),
                Some(old),
            ),
            (_, None, _) => (
                client.ok("create_page", json!({"title": id, "content": render(&fresh)})),
                Some(fresh),
            ),
            (_, Some(mut sections), _) => {
                self.edit(&mut sections, &mut arguments, name, word);
                (client.ok("apply_edit", arguments), Some(sections))
            }
        };
        self.past.extend(
            reply
                .get("previous_revision")
                .zip(old)
                .map(|(revision, old)| (id.clone(), revision.clone(), old)),
        );
        self.pages.remove(&id);
        self.pages.extend(new.map(|new| (id, new)));
    }

    fn edit(
        &mut self,
        sections: &mut Sections,
        arguments: &mut Value,
        name: String,
        word: &'static str,
    ) {
        let (at, last) = (self.random.usize(..sections.len()), sections.len() - 1);
        arguments["section"] = sections[at].0.clone().into();
        let (operation, text) = match self.random.usize(..6) {
            0 if last > 0 => ("delete", Some(sections.remove(at)).and(None)),
            1 if at < last => {
                arguments["target_anchor"] = sections[last].0.clone().into();
                sections[at..].rotate_left(1);
                ("move_after", None)
            }
            2 => {
                sections.insert(at, (name.clone(), vec![word]));
                ("insert_before", Some(format!("# {name}\n{word}")))
            }
            3 => {
                sections[at].0.clone_from(&name);
                ("rename", Some(name))
            }
            4 => {
                sections[at].1.push(word);
                ("append", Some(word.to_owned()))
            }
            _ => {
                sections[at].1 = vec![word];
                ("replace", Some(word.to_owned()))
            }
        };
        (arguments["operation"], arguments["new_text"]) = (operation.into(), text.into());
    }

    fn compare(&mut self, client: &mut Client) {
        let files = files_in(&self.project.path(""))
            .into_iter()
            .filter(|(path, _)| path.to_str().unwrap().starts_with('p'));
        let on_disk: Vec<_> = files
            .map(|(path, bytes)| {
                (path.display().to_string(), plain(&String::from_utf8(bytes).unwrap()))
            })
            .collect();
        assert_eq!(
            on_disk,
            self.pages
                .iter()
                .map(|(id, sections)| (format!("{id}.md"), render(sections)))
                .collect::<Vec<_>>()
        );
        assert!(
            strings(&client.ok("list_pages", json!({}))["pages"], "/page_id")
                .into_iter()
                .eq(self.pages.keys())
        );
        let word = WORDS[self.random.usize(..WORDS.len())];
        let found = client.ok("search_pages", json!({"query": word}));
        let mut found = strings(&found["results"], "/page_id");
        found.sort_unstable();
        assert!(
            found.into_iter().eq(self
                .pages
                .iter()
                .filter(|(_, sections)| render(sections).contains(word))
                .map(|(id, _)| id))
        );
    }
}

/// `WIKISMITH_MODEL_STEPS` sets the length of the run.
#[test]
fn the_wiki_equals_the_model_after_each_step() {
    let steps: usize =
        std::env::var("WIKISMITH_MODEL_STEPS").map_or(400, |steps| steps.parse().unwrap());
    let mut run = Run {
        project: Project::new(),
        random: fastrand::Rng::with_seed(3),
        pages: BTreeMap::new(),
        past: Vec::new(),
    };
    let mut clients = [0, 1, 2].map(|_| run.project.serve());
    for step in 0..steps {
        let [writer, reader] = [0, 1].map(|_| run.random.usize(..clients.len()));
        run.step(&mut clients[writer], format!("h{step}"));
        if step % 50 == 49 {
            clients[reader] = run.project.serve();
        }
        run.compare(&mut clients[reader]);
    }
}
