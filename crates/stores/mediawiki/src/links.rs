//! MediaWiki's links, for the anchors that lint checks and for repairs.

use wikismith_markup::wikitext::{anchor_id, old_anchor_id};
use wikismith_markup::{Link, LinkStyle, Splice, Syntax};
use wikismith_wiki::{
    Authoring, Doubt, NewTarget, Page, PageId, Queries, Result, ServedLink, ServedLinks, Sources,
    paths,
};

use crate::site::{Site, Title};
use crate::store::MediaWikiStore;

impl MediaWikiStore {
    fn served_links(&self, page: &Page, from: &PageId) -> Result<Vec<ServedLink>> {
        let (site, survey) = (self.client.site()?, page.syntax.survey(&page.text));
        let templated = survey.templated.into_iter().map(|link| ServedLink {
            link,
            pages: Vec::new(),
            file: None,
            anchor: None,
            is_include: false,
            doubt: Some(Doubt::Template),
        });
        let plain = survey.links.into_iter().filter_map(|link| self.served_link(site, link, from));
        let mut links: Vec<ServedLink> = plain.chain(templated).collect();
        links.sort_by_key(|one| one.link.span.start);
        Ok(links)
    }

    /// `None` for what shows a file, files the page under a heading, or leads to another site.
    fn served_link(&self, site: &Site, link: Link, from: &PageId) -> Option<ServedLink> {
        let target = html_escape::decode_html_entities(&paths::decode(&link.target)).into_owned();
        let (title, anchor) = target.split_once('#').unwrap_or((&target, ""));
        let Title::Page(title) = site.title_in_link(title, from) else { return None };
        let anchor = Some(self.anchor_key(anchor)).filter(|anchor| !anchor.is_empty());
        let pages = vec![PageId::new(title).ok()?];
        Some(ServedLink { link, pages, file: None, anchor, is_include: false, doubt: None })
    }

    /// A link without a label shows its target, so one that gets another page keeps that as a label.
    fn respelled(&self, link: &Link, new: NewTarget<'_>, is_redirect: bool) -> Splice {
        let (title, old_anchor) = link.target.split_once('#').unwrap_or((&link.target, ""));
        let has_spaces = !old_anchor.contains('_');
        let anchor = new.anchor.map(|id| {
            let id =
                id.replace('%', "%25").replace('[', "%5B").replace(']', "%5D").replace('|', "%7C");
            let id =
                id.replace('{', "%7B").replace('}', "%7D").replace('<', "%3C").replace('>', "%3E");
            format!("#{}", if has_spaces { id.replace('_', " ") } else { id })
        });
        let keeps_label = new.page.is_some() && link.style == LinkStyle::Wiki && !is_redirect;
        let label = keeps_label.then(|| format!("|{}", link.target.trim_start_matches([' ', ':'])));
        let title = new.page.map_or_else(|| title.to_owned(), |page| self.link_to(page, None));
        let text = [title, anchor.unwrap_or_default(), label.unwrap_or_default()].concat();
        Splice { span: link.target_span.clone(), text }
    }
}

impl ServedLinks for MediaWikiStore {
    fn links(&self, page: &Page, from: &PageId) -> Result<Option<Vec<ServedLink>>> {
        (page.syntax != Syntax::Other).then(|| self.served_links(page, from)).transpose()
    }

    fn respell(
        &self,
        page: &Page,
        changes: &[(usize, NewTarget<'_>)],
    ) -> Result<Vec<Option<Vec<Splice>>>> {
        let links = self.served_links(page, &page.id)?;
        let respell = |(position, new): &(usize, NewTarget<'_>)| {
            let is_redirect = *position == 0 && page.facts.redirects_to.is_some();
            Some(vec![self.respelled(&links.get(*position)?.link, *new, is_redirect)])
        };
        Ok(changes.iter().map(respell).collect())
    }

    fn anchor_key(&self, anchor: &str) -> String {
        old_anchor_id(&anchor_id(anchor))
    }

    fn may_generate_anchor(&self, key: &str) -> bool {
        ["top", "toc", "footer", "content"].contains(&key) || key.starts_with("mw-")
    }

    fn short_name(&self, id: &PageId) -> String {
        id.to_string()
    }

    fn sources(&self, ids: &[PageId]) -> Result<Sources> {
        let all = ids.iter().map(|id| self.backlinks(id)).collect::<Result<Vec<_>>>()?;
        let mut linking = all.concat();
        linking.sort_unstable();
        Ok(Sources { linking, ..Sources::default() })
    }
}
