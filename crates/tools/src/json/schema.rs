//! Schemas that every client accepts: flat but for a list of edits, one type to a property, no `$ref`, null or `format`.

use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::toolset::Toolset;

pub struct Definition {
    pub description: String,
    pub schema: Arc<Map<String, Value>>,
}

impl Definition {
    pub fn of<A: JsonSchema>(toolset: Toolset) -> Self {
        let generator = SchemaSettings::draft2020_12()
            .with(|settings| settings.inline_subschemas = true)
            .into_generator();
        let derived = generator.into_root_schema_for::<A>().to_value();
        let fields = derived["properties"].as_object().into_iter().flatten();
        let mut properties: Map<String, Value> =
            fields.map(|(name, field)| (name.clone(), portable(field))).collect();
        if toolset.takes_wiki() {
            properties.insert("wiki".into(), text_property("A wiki's name"));
        }
        if toolset != Toolset::Forgejo {
            properties.insert("workingDirectory".into(), text_property("Another project's folder"));
        }
        let mut schema = Map::from_iter([
            ("type".into(), "object".into()),
            ("properties".into(), properties.into()),
        ]);
        schema.extend(
            derived.get("required").map(|required| ("required".to_owned(), required.clone())),
        );
        Self { description: description(&derived).unwrap_or_default(), schema: Arc::new(schema) }
    }

    /// The schema, with the wikis of one server named in the description of `wiki`.
    pub fn schema_naming(&self, wikis: &str) -> Arc<Map<String, Value>> {
        let mut schema = Arc::clone(&self.schema);
        if self.schema["properties"].get("wiki").is_some() {
            Arc::make_mut(&mut schema)["properties"]["wiki"] = text_property(wikis);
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

fn text_property(description: &str) -> Value {
    Value::from_iter([("type", "string"), ("description", description)])
}

fn description(schema: &Value) -> Option<String> {
    Some(schema["description"].as_str()?.replace('\n', " "))
}

fn portable(field: &Value) -> Value {
    let types =
        field["type"].as_array().map_or(std::slice::from_ref(&field["type"]), Vec::as_slice);
    let mut flat = Value::from_iter([("type", types.iter().find(|name| *name != "null").cloned())]);
    if let Some(values) = field["enum"].as_array() {
        flat["enum"] = values.iter().filter(|value| !value.is_null()).cloned().collect();
    }
    if let Some(items) = field.get("items") {
        flat["items"] = portable(items);
    }
    if let Some(members) = field["properties"].as_object() {
        // The tool whose arguments these are has their descriptions.
        let bare = |member| {
            let mut flat = portable(member);
            flat.as_object_mut().map(|flat| flat.shift_remove("description"));
            flat
        };
        flat["properties"] =
            members.iter().map(|(name, member)| (name.clone(), bare(member))).collect();
        flat["required"] = field["required"].clone();
    } else if let Some(description) = description(field) {
        flat["description"] = description.into();
    }
    flat
}
