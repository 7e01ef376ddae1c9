//! Tells a new conversation that the wiki is there.

use std::path::Path;

use wikismith_markup::lines::one_line;
use wikismith_rcs::{Config, file_name};
use wikismith_tools::local::FeedProjectMemory;
use wikismith_tools::{Address, App};
use wikismith_wiki::{Result, StaleSource, WikiName};

use crate::cli::output::counted;

/// Claude Code takes 10,000 characters, and Codex about 2,500 tokens.
const CONTEXT_BYTES: usize = 8_000;
const MOST_PAGES: usize = 200;
const TITLE_CHARS: usize = 80;
const STALE_CHARS: usize = 120;
/// The most named wikis that get a line.
const MOST_WIKIS: usize = 8;

pub fn context(app: &App, mut config: Config, has_local: bool) -> Result<Option<String>> {
    let named: Vec<String> = named_wikis(app).into_iter().take(config.max_context_lines).collect();
    config.max_context_lines -= named.len();
    let local = if has_local { local_wiki(app, config)? } else { None };
    Ok(Some(named.into_iter().chain(local).collect::<Vec<_>>().join("\n"))
        .filter(|text| !text.is_empty()))
}

/// A line for each. A remote one is not asked anything, since a hook cannot wait for a server.
fn named_wikis(app: &App) -> Vec<String> {
    let config = &app.settings.config;
    let line = |name: &WikiName| {
        let mut about = String::new();
        if let Some((_, folder)) = config.folders().find(|(own, _)| *own == name) {
            let ids = app.look_at("hook", name.as_str(), |call| call.wiki()?.pages().ids());
            let count = ids.ok().filter(|ids| !ids.is_empty())?.len();
            let path = folder.path.as_ref().ok()?;
            let place = path
                .strip_prefix(&app.settings.root)
                .map_or(path.clone(), |inside| Path::new(".").join(inside));
            let place = one_line(&place.to_string_lossy(), TITLE_CHARS);
            about = format!(": {} at {place}", counted(count, "page"));
        }
        let name = one_line(name.as_str(), TITLE_CHARS);
        Some(format!(
            "[Wiki {name}{about}] Pass wiki={name:?} to search_pages, get_page and apply_edit, which keep its links whole."
        ))
    };
    config.wikis.iter().take(MOST_WIKIS).filter_map(|wiki| line(&wiki.name)).collect()
}

fn local_wiki(app: &App, config: Config) -> Result<Option<String>> {
    if config.feed_project_memory_on_start
        && let Err(error) =
            app.run(&app.local_client("hook"), &Address::default(), FeedProjectMemory)
    {
        tracing::warn!("environment.md was not updated: {error}");
    }
    let most = config.max_context_lines.saturating_sub(1).min(MOST_PAGES);
    let overview = app.look_at("hook", wikismith_rcs::NAME, |call| call.local()?.overview(most))?;
    let about = if overview.is_estimate { "about " } else { "" };
    let count = overview.page_count;
    let head = format!(
        "[Project wiki: {about}{} at .rcs/wiki/] Search it with wiki_query before you work something out again, read a \
        section with wiki_read, and record or correct what you learn with wiki_ingest.{}",
        counted(count, "page"),
        overview
            .notice
            .as_ref()
            .map(|notice| format!(" {}", one_line(notice, STALE_CHARS)))
            .unwrap_or_default()
    );
    let pages = overview.pages.iter().map(|page| {
        let file = one_line(&file_name(page.id.as_str()), usize::MAX);
        let title = one_line(&page.title, TITLE_CHARS);
        let colon = if page.summary.is_empty() { "" } else { ": " };
        let stale = (!page.stale_sources.is_empty()).then(|| {
            format!(
                " [may be out of date: {}]",
                one_line(&StaleSource::describe(&page.stale_sources), STALE_CHARS)
            )
        });
        format!("- {title} ({file}){colon}{}{}", page.summary, stale.unwrap_or_default())
    });
    let mut bytes = 0;
    let lines =
        std::iter::once(head).chain(pages).take(config.max_context_lines).take_while(|line| {
            bytes += line.len() + 1;
            bytes <= CONTEXT_BYTES
        });
    Ok(Some(lines.collect::<Vec<_>>().join("\n"))
        .filter(|context| count > 0 && !context.is_empty()))
}
