//! Which files of the wiki folder are pages.

use wikismith_markup::Syntax;
use wikismith_wiki::{Layout, LinkRules, PageId};

use crate::links::LocalLinks;
use crate::names::{ENVIRONMENT, file_name, id_of_file, is_markdown, is_reserved};

pub(crate) struct LocalLayout;

impl Layout for LocalLayout {
    fn page_of(&self, path: &str) -> Option<PageId> {
        let id = id_of_file(path);
        PageId::new(id).ok().filter(|_| is_markdown(path) && !is_reserved(id))
    }

    /// `environment.md` is never listed but can be read. `index.md` and `log.md` cannot even that.
    fn files_of(&self, id: &PageId) -> Vec<String> {
        let is_generated = is_reserved(id.as_str()) && id.as_str() != ENVIRONMENT;
        if is_generated { Vec::new() } else { vec![file_name(id.as_str())] }
    }

    fn is_first_file(&self, _path: &str) -> bool {
        true
    }

    fn syntax(&self, _path: &str) -> Syntax {
        Syntax::Markdown
    }

    fn title(&self, id: &PageId, _path: &str, text: &str) -> String {
        let metadata = Syntax::Markdown.metadata(text);
        let given = metadata.text("title");
        let heading = if given.is_none() { Syntax::Markdown.title(text) } else { None };
        LocalLinks.title(id, given, heading.as_deref())
    }
}
