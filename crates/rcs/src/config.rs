//! The `wiki` object of `.rcs-config.json`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::{Map, Value};
use wikismith_wiki::{Error, Result, decode};

const FILE: &str = ".rcs-config.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Config {
    /// Whether the hooks do anything.
    pub enabled: bool,
    pub auto_capture: bool,
    pub max_context_lines: usize,
    pub feed_project_memory_on_start: bool,
    /// Lint reports a page that is older than this.
    pub(crate) stale_days: u32,
    /// Lint reports a page that is larger than this.
    pub(crate) max_page_bytes: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            enabled: true,
            auto_capture: true,
            max_context_lines: 30,
            feed_project_memory_on_start: false,
            stale_days: 30,
            max_page_bytes: 10_240,
        }
    }
}

impl Config {
    /// The project's settings, or else those in the Codex home, over the defaults.
    pub fn load(root: &Path) -> Result<Self> {
        let codex_home = std::env::var_os("CODEX_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::home_dir()?.join(".codex")));
        for folder in [root.to_owned()].into_iter().chain(codex_home) {
            let path = folder.join(FILE);
            let bytes = match std::fs::read(&path) {
                Ok(bytes) => bytes,
                Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => continue,
                Err(cause) => {
                    return Err(Error::io(format_args!("read {}", path.display()), &cause));
                }
            };
            let parsed = Self::parse(&decode(FILE, bytes)?).map_err(|cause| {
                let message = format!("{}: {cause}", path.display());
                Error::invalid(message, "Correct that file, then retry.")
            })?;
            if let Some(config) = parsed {
                return Ok(config);
            }
        }
        Ok(Self::default())
    }

    fn parse(text: &str) -> std::result::Result<Option<Self>, String> {
        let file: Option<Map<String, Value>> = jsonc_parser::parse_to_serde_value(
            text.trim_start_matches('\u{feff}'),
            &Default::default(),
        )
        .map_err(|cause| cause.to_string())?;
        let Some((_, wiki)) = file.into_iter().flatten().find(|(key, _)| plain(key) == "wiki")
        else {
            return Ok(None);
        };
        let mut config = Self::default();
        for (key, value) in wiki
            .as_object()
            .ok_or("`wiki` is not an object")?
            .iter()
            .filter(|(_, value)| !value.is_null())
        {
            match plain(key).as_str() {
                "enabled" => config.enabled = setting(key, value)?,
                "autocapture" => config.auto_capture = setting(key, value)?,
                "maxcontextlines" => config.max_context_lines = setting(key, value)?,
                "feedprojectmemoryonstart" => {
                    config.feed_project_memory_on_start = setting(key, value)?
                }
                "staledays" => config.stale_days = setting(key, value)?,
                "maxpagesize" => config.max_page_bytes = setting(key, value)?,
                _ => tracing::warn!("{FILE}: `wiki` has no setting {key:?}"),
            }
        }
        Ok(Some(config))
    }
}

fn plain(key: &str) -> String {
    key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Takes `"30"` and `30.0` for `30`, and `"False"` for `false`.
fn setting<T: FromStr<Err: std::fmt::Display>>(
    key: &str,
    value: &Value,
) -> std::result::Result<T, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    text.strip_suffix(".0")
        .unwrap_or(&text)
        .parse()
        .map_err(|cause| format!("`{key}` cannot be {value}: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_file_reads_like_a_clean_one() {
        let clean =
            Config::parse(r#"{"wiki": {"staleDays": 7, "enabled": false}}"#).unwrap().unwrap();
        assert_eq!((clean.stale_days, clean.enabled), (7, false));
        let typed =
            "\u{feff}{\r\n// mine\r\n\"Wiki\": {\"stale_days \": \" 7\", \"Enabled\": \"False\",}}";
        assert_eq!(Config::parse(typed), Ok(Some(clean)));
    }

    #[test]
    fn a_wrong_value_is_named() {
        assert!(
            Config::parse(r#"{"wiki": {"maxPageSize": "10,240"}}"#)
                .unwrap_err()
                .contains("maxPageSize")
        );
    }
}
