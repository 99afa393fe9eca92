//! Tasks for other machines. Both ends run one version of manyboot, so the encoding need not last.

use std::borrow::Cow;

use manyboot_engines::{Layout, Progress};
use manyboot_lattice::LweBatch;
use serde::{Deserialize, Serialize};

use super::task::{Entries, Task};
use crate::batch::Batch;
use crate::preset::engine;
use crate::{Device, Error, Form, KeyId, Options, Result, ServerKey};

/// Workers that hold the server key, and pass tasks to [`run_task`].
pub trait Cluster: Sync {
    /// How many tasks to keep in flight.
    fn width(&self) -> usize;

    /// The answer to `task`. It is called from up to [`Self::width`] threads at once. While it waits it
    /// polls `wanted`, and returns [`Error::Cancelled`] once that is false.
    fn run(&self, task: Vec<u8>, wanted: &dyn Fn() -> bool) -> Result<Vec<u8>>;
}

/// Sends the batches of a lookup to `cluster`. Packing stays on this machine.
pub fn on_cluster<'a>(options: Options<'a>, cluster: &'a dyn Cluster) -> Options<'a> {
    Options { cluster: Some(cluster), ..options }
}

/// The line of JSON that a task starts with. Its inputs and then its tables follow.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Label {
    key: KeyId,
    engine: usize,
    cuda: bool,
    form: Form,
    count: usize,
    offsets: Vec<usize>,
    encrypted: bool,
}

/// A task, ready to send.
pub struct Parcel {
    label: Label,
    bytes: Vec<u8>,
}

impl Parcel {
    pub fn new(server: &ServerKey, task: Task, engine: usize, device: Device) -> Result<Self> {
        let (Task { mut inputs, count, entries, offsets }, layout) =
            (task, server.preset().layout());
        if inputs.form() == Form::Full && engine == 0 && layout.packed_modulus.is_some() {
            let packed = inputs.packed(&layout, server.evaluator(0, None)?);
            inputs = Cow::Owned(packed.map_err(Error::engine)?);
        }
        let (tables, encrypted) = match &entries {
            Entries::Clear(points) => (bytemuck::cast_slice(points), false),
            Entries::Encrypted(bytes) => (*bytes, true),
        };
        let (key, form) = (server.key_id(), inputs.form());
        let label =
            Label { key, engine, cuda: device == Device::Cuda, form, count, offsets, encrypted };
        let line = serde_json::to_vec(&label).map_err(Error::machine)?;
        Ok(Self { label, bytes: [&line, &b"\n"[..], &inputs.bytes(), tables].concat() })
    }

    /// The results at each offset.
    pub fn send(
        self,
        cluster: &dyn Cluster,
        layout: &Layout,
        progress: Progress,
    ) -> Result<Vec<LweBatch>> {
        let (Label { count, offsets, .. }, answer) =
            (self.label, cluster.run(self.bytes, &|| progress(0.0))?);
        let len = Batch::byte_len(layout, Form::Full, count);
        if answer.len() != offsets.len() * len {
            return Err(Error::machine("a worker's answer does not fit its task"));
        }
        let result = |bytes: &[u8]| {
            let mut batch = LweBatch::zeroed(layout.user_key.dimension(), count);
            bytemuck::cast_slice_mut(batch.words_mut()).copy_from_slice(bytes);
            batch
        };
        if progress(1.0) {
            Ok(answer.chunks(len).map(result).collect())
        } else {
            Err(Error::Cancelled)
        }
    }
}

/// What a worker does: it answers with the results at each offset, in the full form.
pub fn run_task(server: &ServerKey, task: &[u8], progress: Progress) -> Result<Vec<u8>> {
    let unfit =
        || Error::machine("a task is damaged, or is for another key or version of manyboot");
    let (engine, device, task) = parse(server, task).ok_or_else(unfit)?;
    let evaluator = server.prepared(engine, device.gpus()?)?;
    let results = task.run(evaluator, &server.preset().layout(), progress)?;
    Ok(results.iter().map(|batch| bytemuck::cast_slice(batch.words())).collect::<Vec<_>>().concat())
}

fn parse<'a>(server: &ServerKey, bytes: &'a [u8]) -> Option<(usize, Device, Task<'a>)> {
    let (preset, layout) = (server.preset(), server.preset().layout());
    let (line, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')? + 1);
    let Label { key, engine: index, cuda, form, count, offsets, encrypted } =
        serde_json::from_slice(line).ok()?;
    let fits = key == server.key_id()
        && index < preset.engines().len()
        && (1..=layout.slots).contains(&count)
        && offsets.len() <= layout.table_len
        && offsets.iter().all(|&offset| offset < layout.table_len)
        && (form != Form::Compact || layout.packed_modulus.is_some());
    let (inputs, tables) =
        rest.split_at_checked(fits.then(|| Batch::byte_len(&layout, form, count))?)?;
    let one = if encrypted {
        engine(preset).encrypted_table_len()?
    } else {
        layout.table_len * size_of::<u32>()
    };
    if tables.len() != one && tables.len() != count * one {
        return None;
    }
    let copy = |out: &mut [u8]| {
        out.copy_from_slice(inputs);
        Ok::<_, std::convert::Infallible>(())
    };
    let Ok(inputs) = Batch::read(&layout, form, count, copy);
    let entries = match encrypted {
        true => Entries::Encrypted(tables),
        false => Entries::Clear(
            tables.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect(),
        ),
    };
    let device = if cuda { Device::Cuda } else { Device::Auto };
    Some((index, device, Task { inputs: Cow::Owned(inputs), count, entries, offsets }))
}
