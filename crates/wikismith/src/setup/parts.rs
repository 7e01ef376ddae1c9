//! What we own in a client's files: the servers and the skill. Each function gives a
//! file's new text, which is empty where nothing is left of it.

use serde_json::{Map, Value};

use super::clients::Client;
use super::json::{Json, Parsed};
use super::toml::Toml;

pub const REMOTE_SERVER: &str = "wikismith";
const OUR_MARK: &str = "Installed by `wikismith setup`";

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

/// Without our references to these variables. A value that the user has written stays.
pub fn without_variables(
    client: Client,
    text: &str,
    name: &str,
    variables: &[String],
) -> Parsed<String> {
    // Codex passes variables on by name alone, and a missing one not at all.
    if client == Client::Codex {
        return Ok(text.to_owned());
    }
    let entry = server(client, text, name)?;
    let mut ours =
        variables.iter().filter(|variable| entry["env"][variable] == client.reference(variable));
    let mut json = Json::parse(text)?;
    ours.try_for_each(|variable| json.remove(&[client.servers_key(), name, "env", variable]))?;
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

pub fn unless_empty(json: Json) -> String {
    if json.text.trim() == "{}" { String::new() } else { json.text }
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
