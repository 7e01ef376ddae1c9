//! Pages with references of every notation, in every place where one can stand.

use fastrand::Rng;

const PAGES: [&str; 13] = [
    "Name",
    "A.B",
    "A.B.WebHome",
    "xwiki:A.B",
    "other:A.B",
    ".Child",
    "My page",
    r"v1\.2.Notes",
    "Été.語",
    "a~]b",
    "A.B#HOld",
    " A.B ",
    "",
];
const LINK_TYPES: [&str; 10] =
    ["", "", "", "doc:", " doc:", " image:", "space:", "page:", "mailto:", "https://"];
const FILES: [&str; 7] = [
    "a.png",
    "A.B@a.png",
    "attach:a.png",
    "pageAttach:A/B/a.png",
    "icon:add",
    "https://a.example/b.png",
    r"a\@b.png",
];
const PARAMETERS: [&str; 8] = [
    "",
    "",
    "||anchor=\"HOld\"",
    "||anchor=HOld",
    "||anchor='HOld' target=\"_blank\"",
    "||class=\"a\" anchor=\"HOld\" rel=b",
    "||queryString=\"a=b\"",
    "||title=\"a ~\"b~\"\"",
];
const LABELS: [&str; 9] = [
    "",
    "",
    "a>>",
    "**a** b>>",
    "a~>b>>",
    "[[image:i.png]]>>",
    "image:i.png>>",
    "~[~[image:i.png~]~]>>",
    "a [[image:A.B@i.png||width=\"1\"]] b>>",
];
/// What stands before a reference, and after it.
const PLACES: [[&str; 2]; 14] = [
    ["", ""],
    ["text ", " more"],
    ["= Title ", " ="],
    ["* item ", ""],
    ["|a|", " |b"],
    ["((( ", " )))"],
    ["**", " **"],
    ["{{info}}", " {{/info}}"],
    ["{{box title=\"a\"}}{{warning}}\n", "\n{{/warning}}{{/box}}"],
    ["{{html wiki=\"true\"}}<p>", " </p>{{/html}}"],
    ["{{code}}", "{{/code}}"],
    ["{{{ ", " }}}"],
    ["{{velocity}}", " {{/velocity}}"],
    ["(% class=\"a\" %)", ""],
];

fn reference(random: &mut Rng) -> String {
    let kind = random.usize(..8);
    let mut any = |all: &[&'static str]| all[random.usize(..all.len())];
    match kind {
        0 => format!("[[image:{}{}]]", any(&FILES), any(&["", "||width=\"1\" alt=\"a\""])),
        1 => format!("{}{}", any(&["image:", "attach:"]), any(&FILES[..2])),
        2 => format!("[[{}attach:{}]]", any(&LABELS), any(&FILES[..2])),
        3 => {
            let (name, key) =
                (any(&["include", "display"]), any(&["reference", "document", "page"]));
            format!(
                "{{{{{name} {key}=\"{}\"{}/}}}}",
                any(&PAGES[..9]),
                any(&["", " section=\"HOld\"", " context=new "])
            )
        }
        _ => format!("[[{}{}{}{}]]", any(&LABELS), any(&LINK_TYPES), any(&PAGES), any(&PARAMETERS)),
    }
}

pub fn page(random: &mut Rng) -> String {
    let block = |_| {
        let [before, after] = PLACES[random.usize(..PLACES.len())];
        format!(
            "{before}{}{after}{}",
            reference(random),
            if random.bool() { "\n\n" } else { "\r\n\r\n" }
        )
    };
    (0..3).map(block).collect()
}
