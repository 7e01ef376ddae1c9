//! Tells a new conversation that the wiki is there.

use wikismith_markup::lines::one_line;
use wikismith_rcs::{Config, file_name};
use wikismith_service::tools::local::{FeedProjectMemory, GetOverview};
use wikismith_service::{Address, App};
use wikismith_wiki::Result;

/// Claude Code takes 10,000 characters, and Codex about 2,500 tokens.
const CONTEXT_BYTES: usize = 8_000;
const MOST_PAGES: usize = 200;
const TITLE_CHARS: usize = 80;

pub fn context(app: &App, config: Config) -> Result<Option<String>> {
    let (client, address) = (app.local_client("hook"), Address::default());
    if config.feed_project_memory_on_start
        && let Err(error) = app.run(&client, &address, FeedProjectMemory)
    {
        tracing::warn!("environment.md was not updated: {error}");
    }
    let most = config.max_context_lines.saturating_sub(1).min(MOST_PAGES);
    let overview = app.run(&client, &address, GetOverview { most })?;
    let about = if overview.is_estimate { "about " } else { "" };
    let count = overview.page_count;
    let head = format!(
        "[Project wiki: {about}{count} {} at .rcs/wiki/] Search it with wiki_query before you work something out again, read a \
        section with wiki_read, and record or correct what you learn with wiki_ingest.",
        if count == 1 { "page" } else { "pages" }
    );
    let pages = overview.pages.iter().map(|page| {
        let (file, title) = (
            one_line(&file_name(page.id.as_str()), usize::MAX),
            one_line(&page.title, TITLE_CHARS),
        );
        format!(
            "- {title} ({file}){}{}",
            if page.summary.is_empty() { "" } else { ": " },
            page.summary
        )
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
