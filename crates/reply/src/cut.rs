//! The last resort for a reply that is over its budget: its largest parts are cut until it fits.
//! Each of them gets a flag, such as `diff_truncated`.

use serde_json::Value;

use crate::tree::{Members, Node, as_map};

/// Strings up to this long are names and versions, which are of no use when cut.
const SHORT: usize = 100;
const FLAG_BYTES: usize = r#","_truncated":true"#.len();

#[derive(Default)]
struct Counter(usize);

impl std::io::Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// The length of the compact JSON that `write` makes. What cannot be written fits nowhere.
fn counted(
    write: impl FnOnce(&mut serde_json::Serializer<&mut Counter>) -> serde_json::Result<()>,
) -> usize {
    let mut counter = Counter::default();
    write(&mut serde_json::Serializer::new(&mut counter)).map_or(usize::MAX / 2, |()| counter.0)
}

pub(crate) fn size(value: &impl serde::Serialize) -> usize {
    counted(|out| value.serialize(out))
}

/// The longest start of `text` that takes at most `room` bytes inside a JSON string.
pub fn start_within(text: &str, room: usize) -> &str {
    let mut used = 0;
    let end = text.bytes().position(|byte| {
        used += match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 2,
            ..0x20 => 6,
            _ => 1,
        };
        used > room
    });
    &text[..end.map_or(text.len(), |end| text.floor_char_boundary(end))]
}

pub(crate) fn cut(node: &mut Node, room: usize) {
    match node {
        Node::Text(text) if size(text) > room.max(SHORT) => {
            let start = start_within(text, room.max(SHORT) - "\"…\"".len());
            let last_line_end = start.rfind('\n').filter(|end| 2 * end > start.len());
            *text = format!("{}…", &start[..last_line_end.map_or(start.len(), |end| end + 1)]);
        }
        Node::List(items) => {
            let mut used = 1;
            let fits = |item: &&Node| {
                used += size(item) + 1;
                used <= room
            };
            items.truncate(items.iter().take_while(fits).count());
        }
        Node::Rows(rows) => {
            if let [only] = &mut rows[..] {
                cut(only, room.saturating_sub("[]".len()));
            }
        }
        Node::Object(members) => cut_members(members, room),
        Node::Absent | Node::Fixed(_) | Node::LongId(_) | Node::Text(_) => {}
    }
}

/// Halves the largest member again and again, so that no one of them takes all the loss.
fn cut_members(members: &mut Members, room: usize) {
    if counted(|out| as_map(members, out)) > room {
        leave_out_long_ids(members, room);
    }
    let mut cannot_shrink = Vec::new();
    loop {
        let excess = counted(|out| as_map(members, out)).saturating_sub(room);
        if excess == 0 {
            return;
        }
        let candidates = (0..members.len()).filter(|at| !cannot_shrink.contains(at));
        let Some((before, at)) = candidates.map(|at| (size(&members[at].1), at)).max() else {
            return empty_objects(members);
        };
        let (key, node) = &mut members[at];
        let enough = before.saturating_sub(excess + key.len() + FLAG_BYTES);
        cut(node, enough.max(before / 2).min(room));
        if size(node) >= before {
            cannot_shrink.push(at);
        } else if matches!(node, Node::Text(_) | Node::List(_)) {
            flag_as_cut(members, at);
        }
    }
}

/// Such an id stays whole while it leaves a quarter of the room for the rest.
fn leave_out_long_ids(members: &mut Members, room: usize) {
    let is_too_long = |(_, node): &(String, Node)| matches!(node, Node::LongId(id) if size(id) > SHORT.max(room - room / 4));
    while let Some(at) = members.iter().position(is_too_long) {
        flag_as_cut(members, at);
        members.remove(at);
    }
}

fn flag_as_cut(members: &mut Members, at: usize) {
    let flag = format!("{}_truncated", members[at].0);
    if members.iter().all(|(key, _)| *key != flag) {
        members.push((flag, Node::Fixed(true.into())));
    }
}

/// Under a tiny budget, an object that is all short strings goes as a whole, unless it holds an id.
fn empty_objects(members: &mut Members) {
    let is_id = |(_, node): &(String, Node)| matches!(node, Node::Fixed(Value::String(_)));
    for at in 0..members.len() {
        if let Node::Object(inner) = &mut members[at].1
            && !inner.is_empty()
            && !inner.iter().any(is_id)
        {
            inner.clear();
            flag_as_cut(members, at);
        }
    }
}
