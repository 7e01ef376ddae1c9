//! A reply as a tree that remembers which of its parts may be cut. A `serde_json::Value` cannot,
//! since it forgets the types that it was made from.

use std::collections::HashSet;

use serde::ser::{Error as _, Impossible, SerializeMap, SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::{Error, Value};
use wikismith_wiki::{NEVER_CUT, WHOLE_OR_ABSENT};

use crate::budget::ROWS;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Node {
    /// A field that is `None`. It is left out of its object.
    Absent,
    /// A number, a flag, an id, or anything marked as [`Whole`](crate::Whole).
    Fixed(Value),
    Text(String),
    /// An id that may be very long, and is of no use when cut.
    LongId(String),
    List(Vec<Node>),
    /// See [`Rows`](crate::Rows).
    Rows(Vec<Node>),
    #[serde(serialize_with = "as_map")]
    Object(Members),
}

pub(crate) type Members = Vec<(String, Node)>;

pub(crate) fn as_map<S: Serializer>(members: &Members, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(members.iter().map(|(key, node)| (key, node)))
}

impl Node {
    pub fn of(reply: &(impl Serialize + ?Sized)) -> Result<Self, Error> {
        reply.serialize(Builder)
    }

    pub fn into_value(self) -> Value {
        match self {
            Self::Absent => Value::Null,
            Self::Fixed(value) => value,
            Self::Text(text) | Self::LongId(text) => text.into(),
            Self::List(items) | Self::Rows(items) => {
                items.into_iter().map(Self::into_value).collect()
            }
            Self::Object(members) => {
                members.into_iter().map(|(key, node)| (key, node.into_value())).collect()
            }
        }
    }
}

struct Builder;

macro_rules! fixed {
    ($($method:ident($type:ty)),*) => {$(
        fn $method(self, value: $type) -> Result<Node, Error> {
            serde_json::to_value(value).map(Node::Fixed)
        }
    )*};
}

/// No reply has a tuple, or an enum that is told apart by a key around several fields.
macro_rules! refused {
    ($($method:ident($($type:ty),*)),*) => {$(
        fn $method(self, $(_: $type),*) -> Result<Impossible<Node, Error>, Error> {
            Err(Error::custom(concat!("a reply cannot use ", stringify!($method))))
        }
    )*};
}

impl Serializer for Builder {
    type Ok = Node;
    type Error = Error;
    type SerializeSeq = ListBuilder;
    type SerializeMap = ObjectBuilder;
    type SerializeStruct = ObjectBuilder;
    type SerializeTuple = Impossible<Node, Error>;
    type SerializeTupleStruct = Impossible<Node, Error>;
    type SerializeTupleVariant = Impossible<Node, Error>;
    type SerializeStructVariant = Impossible<Node, Error>;

    fixed!(serialize_bool(bool), serialize_char(char), serialize_bytes(&[u8]));
    fixed!(serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64));
    fixed!(serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64));
    fixed!(serialize_f32(f32), serialize_f64(f64));
    refused!(serialize_tuple(usize), serialize_tuple_struct(&'static str, usize));
    refused!(serialize_tuple_variant(&'static str, u32, &'static str, usize));
    refused!(serialize_struct_variant(&'static str, u32, &'static str, usize));

    fn serialize_str(self, text: &str) -> Result<Node, Error> {
        Ok(Node::Text(text.to_owned()))
    }

    fn serialize_none(self) -> Result<Node, Error> {
        Ok(Node::Absent)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Node, Error> {
        Node::of(value)
    }

    fn serialize_unit(self) -> Result<Node, Error> {
        Ok(Node::Fixed(Value::Null))
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Node, Error> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Result<Node, Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        mark: &'static str,
        value: &T,
    ) -> Result<Node, Error> {
        Ok(match (mark, Node::of(value)?) {
            (NEVER_CUT, node) => Node::Fixed(node.into_value()),
            (WHOLE_OR_ABSENT, Node::Text(id)) => Node::LongId(id),
            (ROWS, Node::List(rows)) => Node::Rows(rows),
            (_, node) => node,
        })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Node, Error> {
        Ok(Node::Object(vec![(variant.to_owned(), Node::of(value)?)]))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<ListBuilder, Error> {
        Ok(ListBuilder(Vec::new()))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<ObjectBuilder, Error> {
        Ok(ObjectBuilder::default())
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<ObjectBuilder, Error> {
        Ok(ObjectBuilder::default())
    }
}

struct ListBuilder(Vec<Node>);

impl SerializeSeq for ListBuilder {
    type Ok = Node;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        Node::of(value).map(|node| self.0.push(node))
    }

    fn end(self) -> Result<Node, Error> {
        Ok(Node::List(self.0))
    }
}

#[derive(Default)]
struct ObjectBuilder {
    members: Members,
    next_key: String,
}

impl SerializeMap for ObjectBuilder {
    type Ok = Node;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let Node::Text(key) = Node::of(key)? else { return Err(Error::custom("a key is no text")) };
        self.next_key = key;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let (key, node) = (std::mem::take(&mut self.next_key), Node::of(value)?);
        if !matches!(node, Node::Absent) {
            self.members.push((key, node));
        }
        Ok(())
    }

    fn end(self) -> Result<Node, Error> {
        let keys = || self.members.iter().map(|(key, _)| key);
        debug_assert_eq!(
            HashSet::<&String>::from_iter(keys()).len(),
            keys().len(),
            "a key is repeated"
        );
        Ok(Node::Object(self.members))
    }
}

impl SerializeStruct for ObjectBuilder {
    type Ok = Node;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        self.serialize_entry(key, value)
    }

    fn end(self) -> Result<Node, Error> {
        SerializeMap::end(self)
    }
}
