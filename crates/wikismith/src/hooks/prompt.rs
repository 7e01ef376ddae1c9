//! Routes a prompt that asks for the wiki in so many words.

const VERBS: [&str; 6] = ["query", "add", "read", "delete", "ingest", "lint"];
const SKILL_PREFIXES: [&str; 3] = ["$", "$rcs:", "$roblox-ai-os-creator-skills:"];

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

/// A line of context that names the tools asked for.
pub fn route(prompt: &str) -> Option<String> {
    let prompt = prompt.to_lowercase();
    let (mut tools, mut names_skill) = (Vec::new(), false);
    for (at, word) in prompt.match_indices("wiki") {
        let (before, after) = (&prompt[..at], &prompt[at + word.len()..]);
        if before.ends_with(is_in_word) || after.starts_with(is_in_word) {
            continue;
        }
        names_skill |= SKILL_PREFIXES.iter().any(|prefix| {
            before.strip_suffix(prefix).is_some_and(|rest| !rest.ends_with(is_in_word))
        });
        let next = after.trim_start().split(|c| !is_in_word(c)).next().unwrap_or_default();
        let tool = format!("wiki_{next}");
        if VERBS.contains(&next) && !tools.contains(&tool) {
            tools.push(tool);
        }
    }
    if !tools.is_empty() {
        return Some(format!(
            "The user means the project wiki: use the MCP tool {}.",
            tools.join(" and ")
        ));
    }
    names_skill.then(|| "The user means the project wiki: start with the MCP tool wiki_query, then wiki_read or wiki_ingest.".to_owned())
}

#[cfg(test)]
mod tests {
    use super::route;

    #[test]
    fn only_an_explicit_request_is_routed() {
        for (prompt, tool) in [
            ("$wiki", "wiki_query"),
            ("use $WIKI, please", "wiki_query"),
            ("Wiki  Delete: old", "wiki_delete"),
            ("($wiki lint)", "wiki_lint"),
        ] {
            assert!(route(prompt).unwrap().contains(tool), "{prompt}");
        }
        for prompt in [
            "wiki",
            "$wikipedia",
            "our wiki reads well",
            "mediawiki query",
            "a wiki add-on",
            "the wiki. Add it",
            "$wiki_url",
        ] {
            assert_eq!(route(prompt), None, "{prompt}");
        }
    }
}
