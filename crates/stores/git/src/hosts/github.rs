//! A GitHub wiki. It ignores folders, and keeps no list of its pages.

use wikismith_markup::markdown::HostSyntax;

use super::rules::{OTHER_MARKUPS, Rules};

pub(super) const RULES: Rules = Rules {
    markdown: HostSyntax::None,
    has_folders: false,
    ignores_case: true,
    // A `.txt` file is no page here.
    other_markups: OTHER_MARKUPS.split_at(OTHER_MARKUPS.len() - 1).0,
    forbidden: "/\\",
    spellings: &[('-', "\u{2010}")],
    takes_title_from_front_matter: false,
    has_wiki_links: true,
    has_picture_options: true,
    bare_links_start_at_top: true,
    attachment_folder: "attachments",
    outside_files: None,
    routes: &[["/", "/wiki/"]],
    folder_listing: None,
    update_listings: |_, _| Ok(Vec::new()),
};
