//! Schemas that every client accepts: flat but for a list of edits, one type to a property, no `$ref`, null or `format`.

use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::toolset::Toolset;

/// A tool's request has doc comments, for the reference and for `--help`. A model pays for the list
/// of tools in every conversation, so there a tool of the `pages` toolset is described by the first
/// paragraph of its comment, and each argument only by its `title`, if it has one.
pub struct Definition {
    pub description: String,
    pub schema: Arc<Map<String, Value>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Full,
    /// For the list of tools.
    Brief,
}

/// For a tool whose arguments another tool explains.
pub(crate) fn without_titles(schema: &mut schemars::Schema) {
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    for field in fields.into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut) {
        field.shift_remove("title");
    }
}

impl Definition {
    pub fn of<A: JsonSchema>(toolset: Toolset, length: Length) -> Self {
        let is_brief = length == Length::Brief && toolset == Toolset::Pages;
        let text_key = if is_brief { "title" } else { "description" };
        let generator = SchemaSettings::draft2020_12()
            .with(|settings| settings.inline_subschemas = true)
            .into_generator();
        let derived = generator.into_root_schema_for::<A>().to_value();
        let fields = derived["properties"].as_object().into_iter().flatten();
        let mut properties: Map<String, Value> =
            fields.map(|(name, field)| (name.clone(), portable(field, Some(text_key)))).collect();
        let shared = |text| text_property(Some(text).filter(|_| !is_brief));
        if toolset.takes_wiki() {
            properties.insert("wiki".into(), shared("A wiki's name"));
        }
        if toolset != Toolset::Forgejo {
            properties.insert("workingDirectory".into(), shared("Another project's folder"));
        }
        let mut schema = Map::from_iter([
            ("type".into(), "object".into()),
            ("properties".into(), properties.into()),
        ]);
        schema.extend(
            derived.get("required").map(|required| ("required".to_owned(), required.clone())),
        );
        let whole = derived["description"].as_str().unwrap_or_default();
        let paragraphs = whole.split("\n\n").take(if is_brief { 1 } else { usize::MAX });
        let description = paragraphs.collect::<Vec<_>>().join(" ").replace('\n', " ");
        Self { description, schema: Arc::new(schema) }
    }

    /// The schema, with the wikis of one server named in the description of `wiki`.
    pub fn schema_naming(&self, wikis: &str) -> Arc<Map<String, Value>> {
        let mut schema = Arc::clone(&self.schema);
        if self.schema["properties"].get("wiki").is_some() {
            Arc::make_mut(&mut schema)["properties"]["wiki"] = text_property(Some(wikis));
        }
        schema
    }
}

pub(super) fn properties(schema: &Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
    let fields = schema["properties"].as_object().into_iter().flatten();
    fields.map(|(name, field)| (name.as_str(), field))
}

pub(super) fn required(schema: &Map<String, Value>) -> impl Iterator<Item = &str> {
    schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

fn text_property(description: Option<&str>) -> Value {
    let described = description.map(|text| ("description", text));
    Value::from_iter([("type", "string")].into_iter().chain(described))
}

/// `text_key` names what the field is to be described by.
fn portable(field: &Value, text_key: Option<&str>) -> Value {
    let types =
        field["type"].as_array().map_or(std::slice::from_ref(&field["type"]), Vec::as_slice);
    let mut flat = Value::from_iter([("type", types.iter().find(|name| *name != "null").cloned())]);
    if let Some(values) = field["enum"].as_array() {
        flat["enum"] = values.iter().filter(|value| !value.is_null()).cloned().collect();
    }
    if let Some(items) = field.get("items") {
        // The tool whose arguments an item has, has their descriptions.
        flat["items"] = portable(items, None);
    }
    if let Some(members) = field["properties"].as_object() {
        flat["properties"] =
            members.iter().map(|(name, member)| (name.clone(), portable(member, None))).collect();
        flat["required"] = field["required"].clone();
    } else if let Some(text) = text_key.and_then(|key| field[key].as_str()) {
        flat["description"] = text.replace('\n', " ").into();
    }
    flat
}
