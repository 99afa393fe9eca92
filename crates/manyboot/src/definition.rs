//! Parameters as they are written down, and the engines that they make.

use std::sync::Arc;

use manyboot_cuda::Gpus;
use manyboot_engines::{Engine, Evaluator, circulant, classic, sparse};
use serde::{Deserialize, Serialize};

use crate::machine::isa;
use crate::{Error, Result};

/// Parameters in full, as files and TOML hold them: a table named after the engine. Beside `sparse`,
/// `classic` is a second key for small batches of the same ciphertexts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    #[serde(skip_serializing_if = "Option::is_none")]
    sparse: Option<sparse::Literal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    circulant: Option<circulant::Literal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classic: Option<classic::Literal>,
}

impl Definition {
    pub fn all() -> Vec<(String, Self)> {
        let mut all = Vec::new();
        for (name, literal) in sparse::presets() {
            let classic =
                ["lut2", "lut4"].contains(&&*name).then(|| classic::companion(literal.bits));
            all.push((name, Self { sparse: Some(literal), classic, ..Self::default() }));
        }
        for (name, literal) in circulant::presets() {
            all.push((name, Self { circulant: Some(literal), ..Self::default() }));
        }
        all.extend(
            classic::presets().into_iter().map(|(name, literal)| (name, Self::classic(literal))),
        );
        all
    }

    /// The preset that `name` means, with the usual spelling of its name.
    pub fn named(name: &str) -> Option<(String, Self)> {
        // An odd precision uses the next preset up.
        let mut name = name.trim().to_ascii_lowercase();
        for (odd, even) in [("lut1", "lut2"), ("lut3", "lut4"), ("lut5", "lut6"), ("lut7", "lut8")]
        {
            name = name.replace(odd, even);
        }
        let listed = Self::all().into_iter().find(|(known, _)| *known == name);
        listed.or_else(|| classic::preset(&name).map(|literal| (name, Self::classic(literal))))
    }

    /// The main engine, and then the one for small batches if there is one.
    pub fn engines(&self) -> Result<Vec<Box<dyn Engine>>> {
        fn boxed<E: Engine + 'static>(
            params: std::result::Result<E, manyboot_engines::Error>,
        ) -> Result<Box<dyn Engine>> {
            Ok(Box::new(
                params.map_err(|error| Error::Preset(format!("invalid parameters: {error}")))?,
            ))
        }
        let engines = [
            self.sparse.clone().map(sparse::Params::new).map(boxed),
            self.circulant.map(circulant::Params::new).map(boxed),
            self.classic.clone().map(classic::Params::new).map(boxed),
        ];
        let engines = engines.into_iter().flatten().collect::<Result<Vec<_>>>()?;
        let complaint = match &engines[..] {
            [_] => return Ok(engines),
            [main, small] if self.circulant.is_none() => {
                let (main, small) = (main.layout(), small.layout());
                if (main.user_key, main.table_len) == (small.user_key, small.table_len) {
                    return Ok(engines);
                }
                "[sparse] and [classic] must have the same bits, and the same key for users' ciphertexts"
            }
            _ => "the parameters must name one engine, or [sparse] and [classic]",
        };
        Err(Error::Preset(complaint.to_owned()))
    }

    /// Puts the key of `engine` on `gpus`.
    pub fn on_gpus(
        &self,
        engine: &str,
        gpus: &Gpus,
        sections: Arc<Vec<Vec<u8>>>,
    ) -> Result<Box<dyn Evaluator>> {
        let isa = isa()?;
        let evaluator = match (engine, self.sparse.clone(), self.classic.clone()) {
            ("sparse", Some(literal), _) => {
                sparse::Params::new(literal).and_then(|params| gpus.sparse(&params, isa, sections))
            }
            ("classic", _, Some(literal)) => classic::Params::new(literal)
                .and_then(|params| gpus.classic(&params, isa, sections)),
            _ => {
                return Err(Error::Preset(format!(
                    "the {engine} engine does not run on a GPU: use the processor"
                )));
            }
        };
        evaluator.map_err(Error::engine)
    }

    fn classic(literal: classic::Literal) -> Self {
        Self { classic: Some(literal), ..Self::default() }
    }
}
