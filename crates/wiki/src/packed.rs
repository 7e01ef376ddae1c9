//! A list that can be kept as bytes until someone looks at it.
//!
//! A page's links take ten times the room in memory that they take as bytes, and a search needs
//! none of them.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Clone)]
pub struct Packed<T> {
    /// `None` for a list that has never been packed, and so has its items.
    bytes: Option<Box<[u8]>>,
    items: OnceLock<Box<[T]>>,
}

impl<T: Clone + Serialize + DeserializeOwned> Packed<T> {
    /// Frees the items. A list that cannot be written as bytes keeps them.
    pub(crate) fn pack(&mut self) {
        if let Some(Ok(bytes)) = self.items.get().map(postcard::to_stdvec) {
            *self = Self { bytes: Some(bytes.as_slice().into()), items: OnceLock::new() };
        }
    }

    /// The items, for a single pass over all pages that should not leave them all in memory.
    pub(crate) fn peek(&self) -> Cow<'_, [T]> {
        self.items.get().map_or_else(|| self.unpack().into(), |items| Cow::Borrowed(&**items))
    }

    /// The bytes are this program's own, and a snapshot that holds them has a checksum.
    fn unpack(&self) -> Vec<T> {
        postcard::from_bytes(self.bytes.as_deref().unwrap_or_default()).unwrap_or_else(|cause| {
            tracing::error!("a page's entry in the index cannot be read: {cause}");
            Vec::new()
        })
    }
}

impl<T> From<Vec<T>> for Packed<T> {
    fn from(items: Vec<T>) -> Self {
        Self { bytes: None, items: OnceLock::from(items.into_boxed_slice()) }
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Deref for Packed<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items.get_or_init(|| self.unpack().into())
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.bytes {
            Some(bytes) => serializer.serialize_bytes(bytes),
            None => {
                let bytes = postcard::to_stdvec(&**self).map_err(serde::ser::Error::custom)?;
                serializer.serialize_bytes(&bytes)
            }
        }
    }
}

impl<'de, T> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        Ok(Self { bytes: Some(bytes.into()), items: OnceLock::new() })
    }
}
