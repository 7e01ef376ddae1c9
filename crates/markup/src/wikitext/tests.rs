use super::Wikitext;
use crate::edit::{Operation, apply};
use crate::{Outline, Reach, Syntax};

const SYNTAX: Syntax = Syntax::Wikitext(Wikitext::COMMON);

fn outline(syntax: Syntax, text: &str) -> String {
    let headings = syntax.headings(text).into_iter();
    headings
        .map(|heading| format!("{}{}", heading.level, heading.anchor))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn sections_start_where_mediawiki_starts_them() {
    for (text, expected) in [
        ("= A =\n===B== <!-- c --> \n == no ==\n== no == x\n=====", "1A 2=B 2="),
        ("<!--\n== no ==\n-->\n<PRE>\n== no ==\n</pre >\n<ref>\n== A ==", "2A"),
        ("{{T|\n== no ==\n}}\n{{T|\n== A ==", "2A"),
        ("{{T|\n= no =\n[[a|\n== A ==\n}}", "2A"),
        ("== no {{ ==\n== A ==\n<includeonly>\n== no ==", "2A"),
    ] {
        assert_eq!(outline(SYNTAX, text), expected, "{text:?}");
    }
}

#[test]
fn an_id_is_made_from_the_text_as_shown() {
    let text = "== ''A'' [[b|c]]_<b>d</b> &amp; <nowiki>''</nowiki> ==\n== é ==\n== .C3.A9 ==\n==X==\n==x==";
    assert_eq!(outline(SYNTAX, text), "2A_c_d_&_'' 2é 2.C3.A9_2 2X 2x_2");
}

#[test]
fn which_tags_hide_headings_depends_on_the_wiki() {
    let (text, with_math) = ("<math>\n== A ==\n</math>", Wikitext { extension_tags: &["math"] });
    assert_eq!(outline(SYNTAX, text), "2A");
    assert_eq!(outline(Syntax::Wikitext(with_math), text), "");
}

#[test]
fn escaped_text_is_shown_as_it_is() {
    let text = "=[[a]] {{b}} ''c'' <b> &amp; ~~~~=";
    assert_eq!(SYNTAX.headings(&format!("=={}==", SYNTAX.escape(text)))[0].text, text);
}

#[test]
fn an_appended_item_stays_in_its_list() {
    let page = Outline::parse("== A ==\n\n#one", SYNTAX);
    let append = Operation::Append { text: "# two" };
    let edited = apply(&page, page.find("A").unwrap(), Reach::Body, append).unwrap();
    assert_eq!(edited.page.text(), "== A ==\n\n#one\n# two");
}
