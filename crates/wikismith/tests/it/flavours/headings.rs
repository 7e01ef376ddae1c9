//! Links keep their sections when headings of one name change their ids.

use serde_json::json;

use super::Site;

const PETS: &str = "# Pets\n\n## Cat\n\n### Food\n\nFish.\n\n## Dog\n\n### Food\n\nBones.\n";

#[test]
fn a_vaults_link_by_several_headings_keeps_its_own() {
    let site = Site::new(&[
        ("docs/.obsidian/app.json", "{}"),
        ("docs/Car.md", "## Front\n\n### Tyres\n\na\n\n## Rear\n\n### Tyres\n\nb\n"),
        ("docs/a.md", "[[Car#Front#Tyres]] [[Car#Rear#Tyres]]"),
    ]);
    site.rename("Car", "tyres-1", "Rubber");
    assert_eq!(site.read("docs/a.md"), "[[Car#Front#Tyres]] [[Car#Rear#Rubber]]");
}

#[test]
fn numbered_ids_follow_their_sections() {
    let links = "[cat](pets.md#food) [dog](pets.md#food-1)";
    let site = Site::new(&[("docs/pets.md", PETS), ("docs/a.md", links)]);
    let swap = json!({"section": "Dog", "operation": "move_before", "target_anchor": "Cat"});
    site.write("apply_edit", "pets", swap);
    assert_eq!(site.read("docs/a.md"), "[cat](pets.md#food-1) [dog](pets.md#food)");
    site.extract("pets", "Dog", "Dogs");
    assert_eq!(site.read("docs/a.md"), "[cat](pets.md#food) [dog](dogs.md#food)");
}

#[test]
fn hugo_keeps_the_dashes_that_its_typographer_is_told_to() {
    let config =
        "contentDir: docs\nmarkup: {goldmark: {extensions: {typographer: {enDash: '--'}}}}";
    let site = Site::new(&[("hugo.yaml", config), ("docs/a.md", "## --x\n\n[a](#--x)\n[b](#x)")]);
    assert_eq!(site.findings(), ["a:4 error broken-anchor"]);
}

#[test]
fn a_rename_repairs_links_unless_it_is_told_not_to() {
    let site = Site::new(&[("docs/pets.md", PETS), ("docs/a.md", "[c](pets.md#cat)")]);
    site.rename("pets", "Cat", "Kitten");
    assert_eq!(site.read("docs/a.md"), "[c](pets.md#kitten)");
    let plain = json!({"section": "Kitten", "operation": "rename", "new_text": "Tom", "repair_links": false});
    assert_eq!(site.write("apply_edit", "pets", plain)["link_warnings"][0]["page"], "a");
    assert_eq!(site.read("docs/a.md"), "[c](pets.md#kitten)");
}

#[test]
fn in_mkdocs_closing_hashes_before_an_id_are_no_part_of_the_heading() {
    let site = Site::new(&[
        ("mkdocs.yml", "markdown_extensions: [attr_list]\n"),
        ("docs/a.md", "## Needs ## {: #own }\n## Use `#` {#sign}\n"),
    ]);
    let outline = site.run(&["read", "a", "--outline"]).stdout;
    assert!(outline.contains(" Needs #own") && outline.contains(" Use # #sign"), "{outline}");
}

#[test]
fn an_undo_that_also_moves_a_page_warns_of_its_link_to_another_section() {
    let site = Site::new(&[("docs/pets.md", PETS), ("docs/a.md", "Text\n")]);
    site.run(&["edit", "pets", "--section", "food", "--operation", "delete"]);
    site.0.put("docs/a.md", "[dog](pets.md#food)\n");
    site.run(&["move", "a", "--to", "sub/a"]);
    let warnings = site.run(&["undo", "--since", "1h"]).stderr;
    assert!(warnings.contains("it now leads to another section"), "{warnings}");
}
