//! Front matter as YAML.
//!
//! The parser keeps `1.10` and `no` as they are written only when it is asked for a string. So a
//! first pass learns the shape of each value, and a second asks for strings where they can be.

use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use super::fields::Fields;
use crate::lines::one_line;

/// The parser's default budgets stop alias bombs and deep nesting.
pub(super) fn read(lines: &str) -> Result<Fields, String> {
    let fields = serde_saphyr::from_str::<Shape>(lines).and_then(|shape| match shape {
        Shape::Empty => Ok(Fields::default()),
        shape => serde_saphyr::with_deserializer_from_str(lines, |yaml| {
            yaml.deserialize_map(Document(shape.parts()))
        }),
    });
    fields.map_err(|error| one_line(&error.without_snippet().to_string(), 160))
}

enum Shape {
    Empty,
    Single,
    List(Vec<Shape>),
    /// The shapes of the values, in order.
    Mapping(Vec<Shape>),
}

impl Shape {
    fn parts(&self) -> &[Self] {
        match self {
            Self::List(parts) | Self::Mapping(parts) => parts,
            Self::Empty | Self::Single => &[],
        }
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        yaml.deserialize_any(ShapeVisitor)
    }
}

struct ShapeVisitor;

macro_rules! visit_single {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, _: $type) -> Result<Shape, E> {
            Ok(Shape::Single)
        }
    )*};
}

impl<'de> Visitor<'de> for ShapeVisitor {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    visit_single!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Shape, E> {
        Ok(Shape::Empty)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Shape, A::Error> {
        let shapes = std::iter::from_fn(|| items.next_element().transpose());
        shapes.collect::<Result<_, _>>().map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Shape, A::Error> {
        let mut shapes = Vec::new();
        while let Some((IgnoredAny, shape)) = map.next_entry()? {
            shapes.push(shape);
        }
        Ok(Shape::Mapping(shapes))
    }
}

/// Reads the top-level keys, given the shapes of their values.
struct Document<'a>(&'a [Shape]);

impl<'de> Visitor<'de> for Document<'_> {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("lines of `key: value`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        let (mut fields, mut shapes) = (Fields::default(), self.0.iter());
        while let Some(key) = map.next_key::<String>()? {
            let shape = shapes.next().unwrap_or(&Shape::Empty);
            let values = map.next_value_seed(Strings(shape))?;
            let is_list = matches!(shape, Shape::List(_));
            let bracketed = is_list.then(|| format!("[{}]", values.join(", ")));
            fields.put(key.trim(), values, bracketed);
        }
        Ok(fields)
    }
}

/// Reads the strings in a value of a known shape. A mapping gives none.
struct Strings<'a>(&'a Shape);

impl<'de> DeserializeSeed<'de> for Strings<'_> {
    type Value = Vec<String>;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Vec<String>, D::Error> {
        match self.0 {
            Shape::Single => Option::<String>::deserialize(yaml).map(Vec::from_iter),
            Shape::List(_) => yaml.deserialize_seq(self),
            Shape::Empty | Shape::Mapping(_) => IgnoredAny::deserialize(yaml).map(|_| Vec::new()),
        }
    }
}

impl<'de> Visitor<'de> for Strings<'_> {
    type Value = Vec<String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of words")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<String>, A::Error> {
        let (mut strings, mut shapes) = (Vec::new(), self.0.parts().iter());
        let mut next = || Strings(shapes.next().unwrap_or(&Shape::Empty));
        while let Some(item) = items.next_element_seed(next())? {
            strings.extend(item);
        }
        Ok(strings)
    }
}
