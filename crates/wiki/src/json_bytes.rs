//! Bytes that are stored in JSON. The two functions serve `#[serde(with)]` on plain bytes.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Base64(pub Vec<u8>);

impl From<Base64> for String {
    fn from(bytes: Base64) -> Self {
        BASE64_STANDARD.encode(bytes.0)
    }
}

impl TryFrom<String> for Base64 {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

pub fn serialize<S: Serializer>(bytes: &Option<Vec<u8>>, out: S) -> Result<S::Ok, S::Error> {
    bytes.clone().map(Base64).serialize(out)
}

pub fn deserialize<'a, D: Deserializer<'a>>(text: D) -> Result<Option<Vec<u8>>, D::Error> {
    Ok(Option::<Base64>::deserialize(text)?.map(|bytes| bytes.0))
}
