//! What a file says that it holds, and the sections that follow from that.

use std::collections::HashMap;

use manyboot_lattice::PublicEncryptor;
use serde::de::DeserializeOwned;

use crate::array::{Facts, count_values};
use crate::encoding::Span;
use crate::error::one_line;
use crate::keygen::Owner;
use crate::preset::engine;
use crate::table::EncryptedFacts;
use crate::{Form, Preset};

pub const VERSION: u32 = 1;

pub struct Header {
    pub owner: Owner,
    pub kind: Kind,
}

pub enum Kind {
    ClientKey,
    PublicKey,
    ServerKey,
    Array(Facts),
    Table(EncryptedFacts),
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::ClientKey => "client-key",
            Self::PublicKey => "public-key",
            Self::ServerKey => "server-key",
            Self::Array(_) => "array",
            Self::Table(_) => "table",
        }
    }

    pub fn in_words(&self) -> &'static str {
        match self {
            Self::ClientKey => "a client key",
            Self::PublicKey => "a public key",
            Self::ServerKey => "a server key",
            Self::Array(_) => "an encrypted array",
            Self::Table(_) => "an encrypted table",
        }
    }
}

impl Header {
    /// The name and the length of each section, in the order of the file.
    pub fn sections(&self) -> Vec<(String, usize)> {
        let (preset, layout) = (&self.owner.preset, self.owner.preset.layout());
        let named = |name: &str, len| (name.to_owned(), len);
        match &self.kind {
            Kind::ClientKey => {
                let packed = if layout.packed_modulus.is_some() { layout.slots } else { 0 };
                vec![named("user", layout.user_key.dimension()), named("packed", packed)]
            }
            Kind::PublicKey => vec![named("zeros", PublicEncryptor::stored_len(layout.user_key))],
            Kind::ServerKey => preset.sections(),
            Kind::Array(facts) => vec![named("values", facts.byte_len(&layout))],
            Kind::Table(facts) => {
                let len = engine(preset).encrypted_table_len().unwrap_or(0);
                vec![named("tables", facts.per_value.unwrap_or(1) * len)]
            }
        }
    }

    pub fn to_metadata(&self) -> serde_json::Result<HashMap<String, String>> {
        let mut entries = vec![
            ("manyboot", VERSION.to_string()),
            ("kind", self.kind.name().to_owned()),
            ("key", self.owner.id.to_string()),
            ("preset", self.owner.preset.name().to_owned()),
            ("parameters", serde_json::to_string(self.owner.preset.definition())?),
        ];
        match &self.kind {
            Kind::Array(facts) => entries.push(("array", serde_json::to_string(facts)?)),
            Kind::Table(facts) => entries.push(("table", serde_json::to_string(facts)?)),
            Kind::ClientKey | Kind::PublicKey | Kind::ServerKey => {}
        }
        Ok(entries.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }

    /// Checks all that later code relies on. The error completes a sentence about the file.
    pub fn from_metadata(entries: &HashMap<String, String>) -> Result<Self, String> {
        let version = entries.get("manyboot").ok_or("is not a manyboot file")?;
        if *version != VERSION.to_string() {
            let version = one_line(version);
            return Err(format!(
                "has the format version {version}, and this manyboot reads {VERSION}: a newer one may read it"
            ));
        }
        Self::parse(entries).map_err(|error| format!("has a damaged header: {}", one_line(error)))
    }

    fn parse(entries: &HashMap<String, String>) -> Result<Self, Box<dyn std::error::Error>> {
        fn json<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
            serde_json::from_str(text)
        }
        let entry = |name: &str| entries.get(name).ok_or(format!("it has no {name}"));
        let preset = Preset::stored(entry("preset")?, json(entry("parameters")?)?)?;
        let layout = preset.layout();
        let kind = match entry("kind")?.as_str() {
            "client-key" => Kind::ClientKey,
            "public-key" => Kind::PublicKey,
            "server-key" => Kind::ServerKey,
            "array" => {
                let facts: Facts = json(entry("array")?)?;
                count_values(&facts.shape)?;
                Span::new(facts.range.range(), usize::MAX)?;
                if facts.noise < 0.0
                    || (facts.form == Form::Compact && layout.packed_modulus.is_none())
                {
                    return Err("its noise or its form is impossible".into());
                }
                Kind::Array(facts)
            }
            "table" => {
                let facts: EncryptedFacts = json(entry("table")?)?;
                count_values(facts.per_value.as_slice())?;
                Span::new(facts.inputs.range(), layout.table_len)?;
                Span::new(facts.outputs.range(), layout.table_len)?;
                engine(&preset)
                    .encrypted_table_len()
                    .ok_or("its engine has no encrypted tables")?;
                Kind::Table(facts)
            }
            other => return Err(format!("its kind is {other:?}").into()),
        };
        let id = serde_json::from_value(entry("key")?.as_str().into())?;
        Ok(Self { owner: Owner { preset, id }, kind })
    }
}
