//! Several lookups in one call, what they are estimated to cost, and their way through a cluster.

#![allow(clippy::unwrap_used)]

mod common;

use std::sync::Mutex;

use common::{keys, random, refusal};
use manyboot::unstable::{Cluster, on_cluster, run_task};
use manyboot::{ClientKey, EncryptedArray, Error, Form, Options, ServerKey, Table};
use manyboot_lattice::SecretRng;

/// A worker in this process, with its own copy of the key.
struct Worker {
    key: ServerKey,
    tasks: Mutex<Vec<Vec<u8>>>,
}

impl Worker {
    fn new(server: &ServerKey) -> Self {
        Self {
            key: ServerKey::from_bytes(&server.to_bytes().unwrap()).unwrap(),
            tasks: Mutex::default(),
        }
    }
}

impl Cluster for Worker {
    fn width(&self) -> usize {
        3
    }

    fn run(&self, task: Vec<u8>, wanted: &dyn Fn() -> bool) -> manyboot::Result<Vec<u8>> {
        self.tasks.lock().unwrap().push(task.clone());
        if wanted() { run_task(&self.key, &task, &|_| true) } else { Err(Error::Cancelled) }
    }
}

/// An array of any length, range and form, with from one to three tables of any kind and their results.
fn draw(
    (client, server): &(ClientKey, ServerKey),
    rng: &mut SecretRng,
) -> (EncryptedArray, Vec<(Table, Vec<i64>)>) {
    let (count, len) =
        ([0, 1, 100, 200, 256, 300][rng.below(6) as usize], 2 + rng.below(15) as usize);
    let (min, places) = (rng.below(40) as i64 - 20, random(rng.word(), count, len as u64));
    let (values, range): (Vec<_>, _) =
        (places.iter().map(|v| v + min).collect(), min..=min + len as i64 - 1);
    let fresh = client.encrypt(&values, range.clone()).unwrap();
    let array = match rng.below(5) {
        0 => server.compact(&fresh).unwrap(),
        1 => client.public_key().unwrap().encrypt(&values, range.clone()).unwrap(),
        2 => fresh,
        _ => fresh.add_clear(0).unwrap(),
    };
    let tables = 1 + rng.below(3);
    let table = |_| {
        let (kind, outputs) = (rng.below(5), random(rng.word(), count.max(1) * len, 16));
        let (shared, stride) = (Table::new(&outputs[..len]), if kind == 0 { len } else { 0 });
        let table = match kind {
            0 => Table::per_value(&outputs[..count * len], len).unwrap(),
            1 => client.encrypt_table(&shared, range.clone(), 0..=15).unwrap(),
            _ => shared,
        };
        (table, places.iter().enumerate().map(|(i, &v)| outputs[i * stride + v as usize]).collect())
    };
    (array, (0..tables).map(table).collect())
}

#[test]
fn any_mix_of_arrays_and_tables_is_right_here_and_on_a_cluster() {
    let (keys, mut rng) = (keys("toy"), SecretRng::insecure(1));
    let worker = Worker::new(&keys.1);
    for round in 0..16 {
        let drawn: Vec<_> = (0..5).map(|_| draw(&keys, &mut rng)).collect();
        let cases =
            drawn.iter().flat_map(|(array, tables)| tables.iter().map(move |it| (array, it)));
        let (jobs, expected): (Vec<_>, Vec<_>) =
            cases.map(|(array, (table, expected))| ((table, array), expected.clone())).unzip();
        let options = Options::new().compact(round % 4 > 1);
        let options = if round % 2 == 1 { on_cluster(options, &worker) } else { options };
        let results = keys.1.apply_many(&jobs, &options).unwrap();
        let decrypt = |result: &EncryptedArray| {
            keys.0
                .decrypt(&EncryptedArray::from_bytes(&result.to_bytes().unwrap()).unwrap())
                .unwrap()
        };
        assert_eq!(results.iter().map(decrypt).collect::<Vec<_>>(), expected, "round {round}");
    }
}

#[test]
fn small_arrays_share_batches_as_the_estimate_says() {
    let (client, server) = keys("toy");
    let (worker, table) = (Worker::new(&server), Table::from_fn(0..=15, |v| 15 - v).unwrap());
    let arrays = [300, 200, 12].map(|count| client.encrypt(&random(1, count, 16), 0..=15).unwrap());
    let infos = arrays.each_ref().map(|array| (&table, &**array));
    let estimate = server.estimate(&infos, &Options::new()).unwrap();
    assert_eq!(
        (estimate.lookups, estimate.batches, &estimate.engines[..]),
        (512, 2, &[("sparse", 512)][..])
    );
    assert_eq!(estimate.result_bytes, 512 * 257 * 4);
    assert!(estimate.memory_bytes > estimate.result_bytes + server.preset().server_key_bytes());
    assert!(
        estimate.seconds.unwrap()
            > server.estimate(&infos[2..], &Options::new()).unwrap().seconds.unwrap()
    );

    let options = on_cluster(Options::new(), &worker);
    server.apply_many(&arrays.each_ref().map(|array| (&table, array)), &options).unwrap();
    assert_eq!(worker.tasks.lock().unwrap().len(), 2);
    assert!(
        refusal(server.estimate(&[(&Table::new([0]), &arrays[0])], &options)).contains("1 entries")
    );
}

#[test]
fn a_cluster_gets_the_compact_form_and_returns_the_full_one() {
    let (client, server) = keys("toy");
    let (worker, table) = (Worker::new(&server), Table::new([1, 0]));
    let full = client.encrypt(&[1; 512], 0..=1).unwrap().add_clear(0).unwrap();
    let results =
        server.apply_many(&[(&table, &full)], &on_cluster(Options::new(), &worker)).unwrap();
    assert_eq!(
        (results[0].form(), client.decrypt(&results[0]).unwrap()),
        (Form::Full, vec![0; 512])
    );
    let tasks = worker.tasks.into_inner().unwrap();
    assert!(tasks.len() == 2 && tasks.iter().all(|task| task.len() < 4 * 256));

    assert!(refusal(run_task(&keys("toy").1, &tasks[0], &|_| true)).contains("another key"));
    for cut in (0..tasks[0].len()).step_by(7) {
        refusal(run_task(&server, &tasks[0][..cut], &|_| true));
    }
}

#[test]
fn a_failed_task_stops_those_in_flight() {
    /// Fails the task of a full batch, and holds any other until it is no longer wanted.
    struct Failing;
    impl Cluster for Failing {
        fn width(&self) -> usize {
            2
        }

        fn run(&self, task: Vec<u8>, wanted: &dyn Fn() -> bool) -> manyboot::Result<Vec<u8>> {
            while task.len() < 1000 && wanted() {
                std::thread::yield_now();
            }
            Ok(Vec::new())
        }
    }
    let (client, server) = keys("toy");
    let job = (&Table::new([1, 0]), &client.encrypt(&[0; 257], 0..=1).unwrap());
    assert!(
        refusal(server.apply_many(&[job], &on_cluster(Options::new(), &Failing)))
            .contains("does not fit")
    );
}
