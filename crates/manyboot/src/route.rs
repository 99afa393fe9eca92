//! Which engine takes which values.

use crate::table::Kind;
use crate::{ArrayInfo, EngineChoice, Error, Form, Options, Result, ServerKey, Table};

/// The time of a word of an accumulator in one sparse pass, over that in one classic step. Measured.
const SPARSE_COST: f64 = 2.15;
/// What a sparse batch costs if its key must be expanded first, over its usual cost. Measured.
const COLD_START: f64 = 1.4;

/// The first `main` values go to the main engine, and the rest to the one for small batches.
#[derive(Clone, Copy)]
pub struct Route {
    pub main: usize,
}

impl Route {
    /// `only_main` names what the engine for small batches cannot take, if the job has any.
    pub fn new(
        server: &ServerKey,
        len: usize,
        only_main: Option<&str>,
        choice: EngineChoice,
    ) -> Result<Self> {
        let (preset, slots) = (server.preset(), server.preset().batch_size());
        let forced = match choice {
            EngineChoice::Auto => {
                let rest = len % slots;
                let warm = len >= slots || server.is_prepared(0);
                let small = break_even(server).is_some_and(|count| {
                    (rest as f64) < count * if warm { 1.0 } else { COLD_START }
                });
                return Ok(Self {
                    main: if small && only_main.is_none() { len - rest } else { len },
                });
            }
            EngineChoice::Sparse => "sparse",
            EngineChoice::Classic => "classic",
        };
        match (preset.engines().iter().position(|engine| engine.name() == forced), only_main) {
            (Some(0), _) => Ok(Self { main: len }),
            (Some(_), None) => Ok(Self { main: 0 }),
            (Some(_), Some(what)) => {
                Err(Error::Array(format!("the {forced} engine cannot take {what}")))
            }
            (None, _) => {
                Err(Error::Preset(format!("keys of {} have no {forced} engine", preset.name())))
            }
        }
    }

    pub fn for_tables(
        server: &ServerKey,
        tables: &[Table],
        array: &ArrayInfo,
        options: &Options,
    ) -> Result<Self> {
        let encrypted = tables.iter().any(|table| matches!(table.0, Kind::Encrypted(_)));
        let compact = (array.form() == Form::Compact).then_some("an array in the compact form");
        Self::new(
            server,
            array.len(),
            compact.or(encrypted.then_some("an encrypted table")),
            options.engine,
        )
    }

    /// The number of the engine for the batch that starts at value `first`.
    pub fn engine(self, first: usize) -> usize {
        usize::from(first >= self.main)
    }
}

impl ServerKey {
    /// The name of each engine that applying `table` to `array` would now use, with its share of the
    /// values.
    pub fn engines_for(
        &self,
        table: &Table,
        array: &ArrayInfo,
        options: &Options,
    ) -> Result<Vec<(&'static str, usize)>> {
        let Route { main } = Route::for_tables(self, std::slice::from_ref(table), array, options)?;
        let names = self.preset().engines().iter().map(|engine| engine.name());
        Ok(names.zip([main, array.len() - main]).filter(|&(_, count)| count > 0).collect())
    }
}

/// The values that the classic engine looks up in the time of one sparse batch, if there are both.
fn break_even(server: &ServerKey) -> Option<f64> {
    let definition = server.preset().definition();
    let (sparse, classic) = (definition.sparse.as_ref()?, definition.classic.as_ref()?);
    let words = |key: manyboot_lattice::KeySpec| (key.dimension() + key.degree) as f64;
    let passes = (sparse.input.secret.weight()? + 1) * sparse.taps.len();
    let batch = (passes * sparse.input.degree * sparse.parts) as f64 * words(sparse.accumulator);
    Some(SPARSE_COST * batch / (classic.input.dimension() as f64 * words(classic.accumulator)))
}
