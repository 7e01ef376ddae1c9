//! Sphinx, with reStructuredText and MyST in one tree.

use serde_json::json;

use super::{NONE, Site};
use crate::links::broken;

const CONF: (&str, &str) =
    ("docs/conf.py", "extensions = ['myst_parser']\nmyst_heading_anchors = 2\n");
const INDEX: &str = "Home\n====\n\n.. toctree::\n\n   The pump <pump>\n   valve\n";

fn site(conf: &str, pump: &str, valve: &str) -> Site {
    Site::new(&[
        (CONF.0, conf),
        ("docs/index.rst", INDEX),
        ("docs/pump.rst", pump),
        ("docs/valve.rst", valve),
    ])
}

#[test]
fn every_kind_of_reference_is_checked_and_follows_a_move() {
    let valve = "Valve\n=====\n\n:doc:`pump` :doc:`x </pump>` :doc:`gone` :ref:`Start` :ref:`lost` :ref:`genindex`\n\
        `Valve`_ `Nowhere`_ :download:`a.zip`\n\n.. image:: a.*\n.. figure:: /b.png\n.. literalinclude:: ../src/a.py\n.. include:: no.inc\n";
    let site = site(CONF.1, ".. _start:\n\nPump\n====\n\n:doc:`valve`\n", valve);
    ["docs/a.png", "src/a.py"].into_iter().for_each(|file| site.0.put(file, ""));
    site.0.put("docs/notes.md", "---\norphan: true\n---\n# Notes\n\n{doc}`pump` [a](pump.rst) [b](#start) {ref}`start`\n\n```{note}\n[c](missing.md)\n```\n");
    assert_eq!(site.flavour(), "sphinx");
    site.check_move(
        &["/b.png", "Nowhere", "a.zip", "gone", "lost", "missing.md", "no.inc"],
        "pump",
        "parts/engine",
    );
    assert!(site.read("docs/index.rst").contains("   The pump <parts/engine>\n"));
    assert!(site.read("docs/valve.rst").contains(":doc:`parts/engine` :doc:`x </parts/engine>`"));
    assert!(site.read("docs/parts/engine.rst").ends_with(":doc:`../valve`\n"));
    assert!(
        site.read("docs/notes.md")
            .contains("{doc}`parts/engine` [a](parts/engine.rst) [b](#start)")
    );
}

#[test]
fn what_intersphinx_or_a_docstring_may_supply_is_unchecked() {
    let pump = "Pump\n====\n\n:ref:`far` :ref:`in-code` :doc:`gone` python_\n";
    let site = site(
        "rst_epilog = '.. _Python: https://python.org'\nimport os; os.remove('index.rst')\n",
        pump,
        "Valve\n=====\n",
    );
    site.0.put("src/a.py", "'''\n.. _in-code:\n'''\n");
    assert_eq!(broken(&mut site.serve()), ["far", "gone"]);
    site.0.put(CONF.0, "extensions = []\nextensions.append('sphinx.ext.intersphinx')\n");
    assert_eq!(broken(&mut site.serve()), ["gone", "python"]);
    assert!(site.has("docs/index.rst"));
}

#[test]
fn docstrings_and_an_included_changelog_follow_a_move() {
    let site = site("extensions = ['sphinx.ext.autodoc']", "Pump\n====\n", "Valve\n=====\n");
    site.0.put("src/a.py", "def f():\n    '''See :doc:`/pump`.'''\n");
    site.0.put("CHANGES.rst", "- See :doc:`/pump`.\n");
    site.0.put("tests/root/index.rst", ":doc:`/pump`\n");
    site.write("move_page", "pump", json!({"new_id": "engine"}));
    assert!(
        site.read("src/a.py").contains(":doc:`/engine`")
            && site.read("CHANGES.rst").contains("/engine")
    );
    assert_eq!(site.read("tests/root/index.rst"), ":doc:`/pump`\n");
}

#[test]
fn references_by_name_follow_a_heading() {
    let pump =
        "Pump\n====\n\nSee Setup_ and `Usage`_.\n\nSetup\n-----\n\nOne.\n\nUsage\n-----\n\nTwo.\n";
    let site = site(
        "extensions = ['sphinx.ext.autosectionlabel']",
        pump,
        "Valve\n=====\n\n:ref:`Setup`\n",
    );
    site.rename("pump", "setup", "First steps");
    assert!(
        site.read("docs/pump.rst")
            .contains("See `First steps`_ and `Usage`_.\n\nFirst steps\n-----------\n")
    );
    assert!(site.read("docs/valve.rst").ends_with(":ref:`First steps`\n"));

    site.extract("pump", "usage", "Using it");
    assert!(site.read("docs/pump.rst").ends_with("and :ref:`Usage <pump-usage>`.\n\nFirst steps\n-----------\n\nOne.\n\nUsage\n-----\n\n:doc:`using-it`\n"));
    assert_eq!(site.read("docs/using-it.rst"), ".. _pump-usage:\n\nUsing it\n========\n\nTwo.\n");
    assert!(site.read("docs/index.rst").ends_with("<pump>\n   using-it\n   valve\n"));
    assert_eq!(site.findings(), NONE);
}

#[test]
fn a_merged_page_becomes_a_label() {
    let site = site("", "Pump\n####\n\nText.\n", "Valve\n=====\n\n:doc:`pump`\n");
    site.write("delete_page", "pump", json!({"merge_into": "valve"}));
    assert_eq!(
        site.read("docs/valve.rst"),
        "Valve\n=====\n\n:ref:`pump`\n\n.. _pump:\n\nPump\n####\n\nText.\n"
    );
    assert!(site.read("docs/index.rst").ends_with("::\n\n   valve\n"));
    site.refuses("unsafe_edit", "delete_page", "index", json!({}));
}

#[test]
fn a_glob_lists_its_pages_and_goes_with_the_last() {
    let index = "Home\n====\n\n.. toctree::\n   :glob:\n\n   valve\n   parts/*\n";
    let site = Site::new(&[
        CONF,
        ("docs/index.rst", index),
        ("docs/parts/a.rst", "A\n=\n"),
        ("docs/valve.rst", "V\n=\n"),
        ("docs/lone.rst", ":orphan:\n\nL\n=\n"),
    ]);
    assert!(!site.run(&["lint"]).stdout.contains("orphan"));
    assert_eq!(site.run(&["add", "New one", "Text.", "--space", "parts"]).code, 0);
    assert_eq!(site.read("docs/parts/new-one.rst"), "New one\n=======\n\nText.");
    assert_eq!(site.run(&["move", "parts/", "--to", "gear/"]).code, 0);
    assert_eq!(site.read("docs/index.rst"), index.replace("parts", "gear"));
    site.write("delete_page", "gear/new-one", json!({}));
    site.write("move_page", "gear/a", json!({"new_id": "a"}));
    assert_eq!(site.read("docs/index.rst"), index.replace("parts/*", "a"));
}

#[test]
fn markdown_is_not_saved_as_a_page_of_restructured_text() {
    let site = site("", "Pump\n====\n", "Valve\n=====\n");
    let refused = site.run(&["add", "New", "Text.\n\n## Part\n"]);
    assert!(
        refused.stderr.contains("reStructuredText") && !site.has("docs/new.rst"),
        "{}",
        refused.stderr
    );
}

#[test]
fn rarer_forms_follow_a_move_too() {
    let pump = "Pump\n====\n\n:Doc:`valve` :any:`valve` :any:`print`\n\n.. Image::\n   a.png\n\n.. literalinclude:: a.png\n   :diff: a.png\n\n.. graphviz:: a.png\n";
    let valve = "Valve\n=====\n\n:doc:`../pump`\n\n.. toctree::\n   :caption: A long\n      caption\n\n   notes\n";
    let site = site("extensions = ['myst_parser']\nexclude_patterns = ['old.rst']\n", pump, valve);
    let notes = "# Notes\n\n<project:pump.rst> [a](project:pump.rst) [b](#term) [c](#figure)\n\n```{glossary}\nterm\n  Text.\n```\n\n:::{figure-md} figure\n:::\n";
    for (file, text) in [("docs/a.png", ""), ("docs/old.rst", ""), ("docs/notes.md", notes)] {
        site.0.put(file, text);
    }
    site.check_move(&[], "pump", "parts/pump");
    assert_eq!(
        site.read("docs/parts/pump.rst"),
        pump.replace("a.png", "../a.png").replace("`valve", "`../valve")
    );
    assert_eq!(site.read("docs/notes.md"), notes.replace("pump", "parts/pump"));
}

#[test]
fn no_name_gets_into_a_program_as_code() {
    let code = "'''See :doc:`/pump`.'''\nx = \"See :doc:`/pump`.\"\n";
    let site = site("extensions = ['sphinx.ext.autodoc']", "Pump\n====\n", "Valve\n=====\n");
    site.0.put("src/a.py", code);
    site.write("move_page", "pump", json!({"new_id": "engine"}));
    let repaired = code.replacen("pump", "engine", 1);
    assert_eq!(site.read("src/a.py"), repaired);
    let moved = site.run(&["move", "engine", "--to", "q'''+z"]);
    assert!(format!("{moved:?}").contains("src/a.py"), "{moved:?}");
    assert_eq!(site.read("src/a.py"), repaired);
}

#[test]
fn a_page_is_listed_by_the_index_of_its_folder_and_leaves_it_quietly() {
    let list =
        |entry: &str| format!("Title\n=====\n\nPages\n-----\n\n.. toctree::\n\n   {entry}\n");
    let site = Site::new(&[
        CONF,
        ("docs/index.rst", &list("g/index")),
        ("docs/g/index.rst", &list("a")),
        ("docs/g/a.rst", "A\n=\n"),
    ]);
    assert_eq!(site.run(&["add", "New", "Text.", "--space", "g"]).code, 0);
    assert_eq!(site.read("docs/g/index.rst"), list("a\n   new"));
    assert!(!site.run(&["delete", "g/new"]).stdout.contains("broken"));
    let refused = site.run(&["edit", "g/index", "--section", "pages", "--operation", "delete"]);
    assert!(refused.stderr.contains("lists pages"), "{refused:?}");
}

#[test]
fn a_heading_gets_no_name_that_its_references_cannot_hold() {
    let site = site(
        "extensions = ['sphinx.ext.autosectionlabel']",
        "Pump\n====\n",
        "Valve\n=====\n\n:ref:`Pump`\n",
    );
    let refused =
        site.run(&["edit", "pump", "--section", "pump", "--operation", "rename", "Use <now>"]);
    assert!(refused.stderr.contains("cannot be written"), "{refused:?}");
}

#[test]
fn settings_of_any_depth_are_read() {
    let sum =
        site(&("x=".to_owned() + &"1+".repeat(200_000) + "1"), "Pump\n====\n", "Valve\n=====\n");
    assert_eq!(sum.run(&["lint"]).code, 0);
    let open = site(&("x=".to_owned() + &"(".repeat(50_000)), "Pump\n====\n", "Valve\n=====\n");
    assert!(open.run(&["lint"]).stderr.contains("conf.py"));
}
