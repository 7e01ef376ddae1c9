//! Outline and edit time on pages of 1 and 10 MB. Linear growth shows as equal throughput.

use std::time::Duration;

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use wikismith_markup::edit::{Operation, apply};
use wikismith_markup::{Outline, Reach, Syntax};

const PROSE: &str =
    "Each night a job copies the **database**, as [[Backups]] says. It keeps ten copies.\n\n";

fn growth(criterion: &mut Criterion) {
    for (syntax, marker) in [(Syntax::Markdown, '#'), (Syntax::XWiki, '=')] {
        let heading = |text| format!("{marker} {text} {marker}\n\n");
        let mut group = criterion.benchmark_group(format!("{syntax:?}"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));
        for (name, unit) in [
            ("sections", heading("Notes") + &PROSE.repeat(4)),
            ("unclosed_macros", "{{a ".to_owned()),
            ("unclosed_links", "[[".to_owned()),
            ("unclosed_parameters", "(%".to_owned()),
            ("unclosed_groups", "(((".to_owned()),
        ] {
            for megabytes in [1, 10] {
                let filling = unit.repeat(megabytes * 1_000_000 / unit.len());
                let text = [heading("First"), PROSE.to_owned(), heading("Rest"), filling].concat();
                group.throughput(Throughput::Bytes(text.len() as u64));
                let id = |work| BenchmarkId::new(format!("{work}/{name}"), megabytes);
                group.bench_function(id("outline"), |b| b.iter(|| Outline::parse(&*text, syntax)));

                let page = Outline::parse(&*text, syntax);
                let first = page.find("First").expect("the page has this section");
                let edit = || apply(&page, first, Reach::Body, Operation::Replace { text: "New." });
                group.bench_function(id("edit"), |b| b.iter(|| edit().expect("the edit is safe")));
            }
        }
        group.finish();
    }
}

/// Each text is one unit over and over.
fn growth_of_rst(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("Rst");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));
    let nested: String =
        (0..100).map(|depth| format!("{}.. note::\n\n", " ".repeat(depth))).collect();
    for (name, unit) in [
        ("sections", ".. _a:\n\nNotes\n=====\n\nSee :doc:`b`, `Notes`_ and **this**.\n\n"),
        ("nested_directives", &nested),
        ("unclosed_markup", "*a `b |c :d:`e "),
        ("unclosed_tables", "==  ==\na\n\n"),
        ("table_rows", "+---------+\n| :doc:`a`|\n"),
        ("names", ":a"),
        ("bullets", "- "),
    ] {
        for megabytes in [1, 10] {
            let text = unit.repeat(megabytes * 1_000_000 / unit.len());
            group.throughput(Throughput::Bytes(text.len() as u64));
            let id = |work| BenchmarkId::new(format!("{work}/{name}"), megabytes);
            group.bench_function(id("outline"), |b| b.iter(|| Outline::parse(&*text, Syntax::Rst)));
            group.bench_function(id("links"), |b| b.iter(|| Syntax::Rst.survey(&text)));
        }
    }
    group.finish();
}

criterion_group!(benches, growth, growth_of_rst);
criterion_main!(benches);
