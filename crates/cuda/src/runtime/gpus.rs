//! The cards that lookups run on.

use std::sync::Arc;

use manyboot_engines::Error;

use super::pool::LANES;
use super::{Card, Compiler, Pool, Stream, driver};
use crate::Result;

/// One card or more.
pub struct Gpus {
    cards: Vec<Card>,
}

impl Gpus {
    /// Every card that `CUDA_VISIBLE_DEVICES` leaves. An error names its cause and the remedy.
    pub fn open() -> Result<Self> {
        let (major, count) = driver::start()?;
        Self::with(Compiler::find(major)?, &(0..count).collect::<Vec<_>>())
    }

    /// The cards of these `ordinals`.
    pub fn with(compiler: Compiler, ordinals: &[usize]) -> Result<Self> {
        driver::start()?;
        if ordinals.is_empty() {
            return Err(Error::Device("no GPU was chosen".to_owned()));
        }
        let compiler = Arc::new(compiler);
        let cards = ordinals.iter().map(|&ordinal| Card::open(ordinal, compiler.clone()));
        Ok(Self { cards: cards.collect::<Result<_>>()? })
    }

    /// The cards.
    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    /// The cards in words, such as "cuda (2 x NVIDIA H100)".
    pub fn describe(&self) -> String {
        let kinds = self.cards.chunk_by(|a, b| a.name() == b.name()).map(|same| match same.len() {
            1 => same[0].name().to_owned(),
            count => format!("{count} x {}", same[0].name()),
        });
        format!("cuda ({})", kinds.collect::<Vec<_>>().join(", "))
    }

    /// The batches that keep the cards busy, each from a thread of its own.
    pub fn lanes(&self) -> usize {
        LANES * self.cards.len()
    }

    /// Makes `keys` once for each card, and `scratch` once for each lane.
    pub fn pool<K, S>(
        &self,
        keys: impl FnMut(&Card, &mut Stream) -> Result<K>,
        scratch: impl FnMut(&Card) -> Result<S>,
    ) -> Result<Pool<K, S>> {
        Pool::new(&self.cards, keys, scratch)
    }
}
