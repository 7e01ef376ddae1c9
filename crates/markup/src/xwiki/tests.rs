use super::scanner::headings;

/// Each heading as its anchor, with a `>` in front if it is nested.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let found = headings(text).into_iter();
    let found = found.map(|h| format!("{}{}", if h.nested { ">" } else { "" }, h.anchor));
    assert_eq!(found.collect::<Vec<_>>(), expected, "in {text:?}");
}

#[test]
fn a_heading_needs_only_a_run_of_equals_at_a_line_start() {
    check("=A=\n  === B ==\ntext = no =\n== C\n* item\n", &["HA", "HB", "HC"]);
    check("= A\nmore =\r= B = = no =\r\n~= no =", &["HAmore", "HB"]);
    check("text\u{85}= no =\n\u{feff}= no =", &[]);
}

#[test]
fn spans_hide_headings_but_unclosed_links_and_parameters_do_not() {
    check("{{code}}\n= no =\n{{/code}}\n{{{\n{{{\n}}}\n= no =\n}}}\n= A =", &["HA"]);
    check("{{box t=\"a}}b\"}}\n{{box}}{{/box}}\n= no =\n{{/box}}\n= A =", &["HA"]);
    check("[[a\n= no =\n]]\n(%\n= no =\n%)\n[[ (% {{a b=\"\n= A =", &["HA"]);
    check("= A =\n{{info}}\n= no =", &["HA"]);
}

#[test]
fn nested_headings_use_up_ids() {
    check("(((= A =\n)))\n= A =\n= A-2 =\n= A =", &[">HA", "HA-1", "HA-2", "HA-3"]);
    check("[[= A =>>image:a.png]]\n\n= A =", &[">HA", "HA-1"]);
}

#[test]
fn ids_come_from_the_plain_text() {
    check("= **Café** 1? =\n= 🚀 =", &["HCafE913F", "HD83DDE80"]);
    check("= [[a>>B]] {{id/}}[[doc:C]] [[image:d]] {{{e=}}} =", &["HaCe3D"]);
    check("= http://a.b/?c=d =", &["Hhttp:2F2Fa.b2F3Fc3Dd"]);
}

#[test]
fn offsets_cut_a_heading_into_its_parts() {
    let parts = |text: &'static str| {
        let h = headings(text).remove(0);
        [
            &text[h.start..h.open.start],
            &text[h.open],
            &text[h.title],
            &text[h.close],
            &text[h.end..],
        ]
    };
    assert_eq!(parts("x\n(% a %)\r\n == T  =  \r\nb"), ["(% a %)\r\n ", "==", "T", "=", "b"]);
    assert_eq!(parts("= T = tail"), ["", "=", "T", "=", " tail"]);
    assert_eq!(parts("= T\nU  \n\nb"), ["", "=", "T\nU", "", "\nb"]);
    assert_eq!(parts("= T\n(((b)))"), ["", "=", "T", "", "(((b)))"]);
}

/// Quadratic work on these would take hours, and recursion would overflow the stack.
#[test]
fn pages_of_one_repeated_opener_are_scanned_to_the_end() {
    for unit in
        ["{{", "{{a ", "{{a \"", "{{a '\" ", "[[", "[[image:", "(%", "(%\n", "(((", "a.", "a:"]
    {
        let page = format!("= {} \n= End =", unit.repeat(60_000));
        let hides_the_rest = unit == "{{";
        assert_eq!(headings(&page).len(), if hides_the_rest { 1 } else { 2 }, "{unit}");
    }
    assert_eq!(headings(&"= A =\n".repeat(60_000))[59_999].anchor, "HA-59999");
}
