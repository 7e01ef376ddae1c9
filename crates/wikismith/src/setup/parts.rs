//! What we own in a client's files: the servers, the hooks and the skill. Each function gives a
//! file's new text, which is empty where nothing is left of it.

use clap::ValueEnum;
use serde_json::{Map, Value};

use super::clients::{Client, Launcher};
use super::json::{Json, Parsed};
use super::toml::Toml;
use crate::hooks::event::Hook;

pub const REMOTE_SERVER: &str = "wikismith";
const OUR_MARK: &str = "Installed by `wikismith setup`";
const HOOK_SECONDS: u32 = 3;

pub type ServerEntry = Map<String, Value>;

/// Whether a server's entry, or a hook's handler, runs Wikismith.
pub fn is_ours(entry: &Value) -> bool {
    let words = entry["args"].as_array().into_iter().flatten().chain([&entry["command"]]);
    words.filter_map(Value::as_str).any(names_wikismith)
}

pub fn names_wikismith(word: &str) -> bool {
    word.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("wikismith"))
}

/// What the user added to a list or a table of ours stays.
fn satisfies(current: &Value, wanted: &Value) -> bool {
    match (current, wanted) {
        (Value::Array(current), Value::Array(wanted)) => current.starts_with(wanted),
        (Value::Object(current), Value::Object(wanted)) => {
            wanted.keys().all(|key| current.contains_key(key))
        }
        _ => current == wanted,
    }
}

/// A client's entry for a server, or null.
pub fn server(client: Client, text: &str, name: &str) -> Parsed<Value> {
    match client {
        Client::Codex => Toml::parse(text)?.get(client.servers_key(), name),
        _ => Json::parse(text)?.get(&[client.servers_key(), name]),
    }
}

pub fn with_server(client: Client, text: &str, name: &str, entry: &ServerEntry) -> Parsed<String> {
    let (table, current) = (client.servers_key(), server(client, text, name)?);
    let mut missing = entry.clone();
    missing.retain(|key, wanted| !satisfies(&current[key], wanted));
    if client == Client::Codex {
        let mut toml = Toml::parse(text)?;
        return toml.set(table, name, &missing).map(|()| toml.text);
    }
    let mut json = Json::parse(text)?;
    for (key, wanted) in &missing {
        match wanted.as_object() {
            Some(names) => {
                let mut names = names.iter().filter(|(inner, _)| current[key].get(inner).is_none());
                names.try_for_each(|(inner, value)| json.set(&[table, name, key, inner], value))?;
            }
            None => json.set(&[table, name, key], wanted)?,
        }
    }
    Ok(json.text)
}

pub fn without_server(client: Client, text: &str, name: &str) -> Parsed<String> {
    if !is_ours(&server(client, text, name)?) {
        Ok(text.to_owned())
    } else if client == Client::Codex {
        let mut toml = Toml::parse(text)?;
        toml.remove(client.servers_key(), name).map(|()| toml.text)
    } else {
        let mut json = Json::parse(text)?;
        json.remove(&[client.servers_key(), name]).map(|()| unless_empty(json))
    }
}

fn unless_empty(json: Json) -> String {
    if json.text.trim() == "{}" { String::new() } else { json.text }
}

fn hook_words(hook: Hook) -> String {
    format!(" hook {}", hook.to_possible_value().as_ref().map_or("", |value| value.get_name()))
}

/// Whether a command is Wikismith's hook and nothing else. One that also does more is the user's.
fn is_only_our_hook(command: &str, hook: Hook) -> bool {
    let Some((launcher, _)) = command.split_once(&hook_words(hook)) else { return false };
    // Within single quotes, which is how we write a pattern, nothing means anything to a shell.
    let mut unquoted = command.split('\'').step_by(2);
    let runs_us =
        shlex::split(launcher).is_some_and(|words| words.iter().any(|word| names_wikismith(word)));
    runs_us && !unquoted.any(|part| part.contains(['&', '|', ';', '<', '>', '`', '\n', '(']))
}

fn runs_hook(command: &str, hook: Hook) -> bool {
    command
        .split_once(&hook_words(hook))
        .is_some_and(|(launcher, _)| launcher.contains("wikismith"))
}

/// The positions of the first handler for `hook` that passes `test`: of its group, and within that.
fn find_hook(json: &Json, hook: Hook, test: fn(&str, Hook) -> bool) -> Parsed<Option<[String; 2]>> {
    let groups = json.get(&["hooks", hook.event()])?;
    let is_this =
        |handler: &Value| handler["command"].as_str().is_some_and(|command| test(command, hook));
    let place = |(at, group): (usize, &Value)| {
        Some([at, group["hooks"].as_array()?.iter().position(is_this)?].map(|at| at.to_string()))
    };
    Ok(groups.as_array().into_iter().flatten().enumerate().find_map(place))
}

pub fn count_hooks(text: &str) -> Parsed<usize> {
    let json = Json::parse(text)?;
    Hook::value_variants()
        .iter()
        .map(|hook| Ok(usize::from(find_hook(&json, *hook, runs_hook)?.is_some())))
        .sum()
}

/// Ours go last, since Codex asks for approval again when a hook changes its place.
pub fn with_hooks(text: &str, launcher: &Launcher) -> Parsed<String> {
    let mut json = Json::parse(text)?;
    for &hook in Hook::value_variants() {
        let words = hook_words(hook);
        let command =
            shlex::try_join(launcher.words(&words.split_whitespace().collect::<Vec<_>>()))
                .map_err(|cause| cause.to_string())?;
        let Some([group, handler]) = find_hook(&json, hook, is_only_our_hook)? else {
            if find_hook(&json, hook, runs_hook)?.is_some() {
                continue;
            }
            let keys = [
                ("type", Value::from("command")),
                ("command", command.into()),
                ("timeout", HOOK_SECONDS.into()),
            ];
            let group = Value::from_iter([("hooks", vec![Value::from_iter(keys)])]);
            json.push(&["hooks", hook.event()], &group)?;
            continue;
        };
        let path = ["hooks", hook.event(), &group, "hooks", &handler, "command"];
        if !json.get(&path)?.as_str().is_some_and(|current| current.contains(&command)) {
            json.set(&path, &command.into())?;
        }
    }
    Ok(json.text)
}

pub fn without_hooks(text: &str) -> Parsed<String> {
    if count_hooks(text)? == 0 {
        return Ok(text.to_owned());
    }
    let mut json = Json::parse(text)?;
    for &hook in Hook::value_variants().iter().rev() {
        while let Some([group, handler]) = find_hook(&json, hook, is_only_our_hook)? {
            let path = ["hooks", hook.event(), &group, "hooks", &handler];
            let is_alone =
                json.get(&path[..4])?.as_array().is_some_and(|handlers| handlers.len() == 1);
            json.remove(if is_alone { &path[..3] } else { &path })?;
        }
    }
    Ok(unless_empty(json))
}

/// The skill's files, by their paths in its folder.
pub fn skill_files(client: Client) -> impl Iterator<Item = (&'static str, &'static str)> {
    let policy = (client == Client::Codex)
        .then_some(("agents/openai.yaml", include_str!("skill/openai.yaml")));
    [("SKILL.md", include_str!("skill/SKILL.md"))].into_iter().chain(policy)
}

pub fn is_foreign(skill_file: &str) -> bool {
    !skill_file.is_empty() && !skill_file.contains(OUR_MARK)
}

/// For Gemini CLI, where our entry has another name and so does not take the old one's place.
pub fn without_rcs_server(text: &str) -> Parsed<String> {
    let (mut json, path) = (Json::parse(text)?, [Client::Gemini.servers_key(), "rcs_wiki"]);
    if json.get(&path)?["args"].to_string().contains("wiki-server.js") {
        json.remove(&path)?;
    }
    Ok(json.text)
}
