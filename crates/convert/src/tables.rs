//! Tables made simple enough for Markdown's own syntax: a grid of cells with one line each.

use serde_json::Value;
use wikismith_wiki::Result;

use crate::tree::{element, items, kind, no_attributes, walk};

/// What a table had that a simple one cannot show.
#[derive(Default)]
pub(crate) struct Losses {
    pub merged_cells: bool,
    pub lines_in_cells: bool,
}

/// A table is `[attributes, caption, columns, head, bodies, foot]`.
fn rows(table: &Value) -> impl Iterator<Item = &Value> {
    let parts = &table["c"];
    let in_bodies =
        items(&parts[4]).iter().flat_map(|body| items(&body[2]).iter().chain(items(&body[3])));
    items(&parts[3][1]).iter().chain(in_bodies).chain(items(&parts[5][1]))
}

/// A cell is `[attributes, alignment, rows, columns, blocks]`.
fn extent(cell: &Value) -> [usize; 2] {
    [2, 3].map(|at| cell[at].as_u64().and_then(|count| count.try_into().ok()).unwrap_or(1))
}

pub(crate) fn has_merged_cells(table: &Value) -> bool {
    rows(table).flat_map(|row| items(&row[1])).any(|cell| extent(cell) != [1, 1])
}

/// A merged cell's text stays in its first place, and the others are empty. `line_break` takes the
/// place of what parts the lines of a cell.
pub(crate) fn flatten(table: &mut Value, line_break: &Value) -> Result<Losses> {
    let mut losses = Losses { merged_cells: has_merged_cells(table), ..Losses::default() };
    let columns = items(&table["c"][2]);
    // For each column, the first row that no cell from above reaches.
    let (mut free_from, mut grid) = (vec![0; columns.len()], Vec::new());
    for (number, row) in rows(table).enumerate() {
        let (mut given, mut cells) = (items(&row[1]).iter(), Vec::new());
        for column in 0..columns.len() {
            let mut line = Value::Array(Vec::new());
            if let Some(cell) = (free_from[column] <= number).then(|| given.next()).flatten() {
                let [height, width] = extent(cell);
                free_from[column..]
                    .iter_mut()
                    .take(width)
                    .for_each(|free| *free = number.saturating_add(height));
                line = one_line(&cell[4]).into();
            }
            walk(&mut line, &mut |node| {
                if kind(node) == "LineBreak" {
                    (*node, losses.lines_in_cells) = (line_break.clone(), true);
                } else if let ("Code", Some(code)) = (kind(node), node["c"][1].as_str()) {
                    // A bar ends a cell even in code, where pandoc does not escape it.
                    node["c"][1] = code.replace('|', "\\|").into();
                }
                Ok(())
            })?;
            let blocks = vec![element("Plain", line)].into();
            cells.push(Value::from(vec![
                no_attributes(),
                bare("AlignDefault"),
                1.into(),
                1.into(),
                blocks,
            ]));
        }
        grid.push(Value::from(vec![no_attributes(), cells.into()]));
    }
    let columns: Value =
        columns.iter().map(|column| vec![column[0].clone(), bare("ColWidthDefault")]).collect();
    let body = grid.split_off(items(&table["c"][3][1]).len().min(1));
    let (parts, none) = (&mut table["c"], || Value::Array(Vec::new()));
    parts[0] = no_attributes();
    parts[2] = columns;
    parts[3] = vec![no_attributes(), grid.into()].into();
    parts[4] = vec![vec![no_attributes(), 0.into(), none(), body.into()]].into();
    parts[5] = vec![no_attributes(), none()].into();
    Ok(losses)
}

fn bare(kind: &str) -> Value {
    Value::from_iter([("t", kind)])
}

/// The text of all the blocks in `value`, with a line break between two.
fn one_line(value: &Value) -> Vec<Value> {
    let joined = |lines: &mut dyn Iterator<Item = Vec<Value>>| {
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(&bare("LineBreak"))
    };
    let content = &value["c"];
    match kind(value) {
        "Plain" | "Para" => items(content).to_vec(),
        "Header" => items(&content[2]).to_vec(),
        "LineBlock" => joined(&mut items(content).iter().map(|line| items(line).to_vec())),
        "CodeBlock" => {
            let code = |line: &str| vec![element("Code", vec![no_attributes(), line.into()])];
            joined(
                &mut content[1]
                    .as_str()
                    .unwrap_or_default()
                    .lines()
                    .filter(|line| !line.is_empty())
                    .map(code),
            )
        }
        "DefinitionList" => joined(
            &mut items(content)
                .iter()
                .flat_map(|entry| [items(&entry[0]).to_vec(), one_line(&entry[1])]),
        ),
        "" => joined(&mut items(value).iter().map(one_line)),
        _ => one_line(content),
    }
}
