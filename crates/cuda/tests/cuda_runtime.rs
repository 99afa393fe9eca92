//! The runtime under the harness, and the faults that the harness must catch.
#![allow(clippy::unwrap_used)]

use std::sync::Barrier;

use manyboot_cuda::{Buffer, Compiler, Gpus, Limits, Result, Shape, Source, Stream};
use manyboot_cuda_harness as harness;

const SHAPE: Shape = Shape { grid: [1, 1], block: [64, 1], shared: 256 };

fn source() -> Source {
    Source::new(&[("runtime.cu", include_str!("runtime.cu"))])
}

fn open(cards: &[usize]) -> Result<Gpus> {
    Gpus::with(Compiler::at(harness::load())?, cards)
}

fn stream(card: usize) -> Stream {
    Stream::new(&open(&[card]).unwrap().cards()[0]).unwrap()
}

fn run(stream: &mut Stream, name: &str, shape: Shape, words: &Buffer<u32>, n: usize) -> Result<()> {
    let kernel = stream.card().load(&source())?.kernel(name)?;
    // SAFETY: both kernels take words and a number, and the harness stops them at any fault.
    unsafe { stream.launch(&kernel, shape, &[words.at(0), n.into()]) }?;
    stream.wait()
}

fn complaint<T>(result: Result<T>) -> String {
    result.err().unwrap().to_string()
}

#[test]
fn kernels_reach_past_4_gib() {
    let (mut stream, first) = (stream(harness::H100), (1 << 30) + 5);
    let (buffer, mut words) = (stream.card().alloc(first + 64).unwrap(), Vec::from_iter(0..64));
    stream.upload(&words, &buffer, first).unwrap();
    run(&mut stream, "reverse_and_sum", SHAPE, &buffer, first).unwrap();
    stream.download(&buffer, first, &mut words).unwrap();
    assert_eq!(words, [[(32..64).sum::<u32>(); 32], [(0..32).sum(); 32]].concat());
    assert!(complaint(stream.upload(&words, &buffer, first + 1)).contains("pass a buffer"));
}

#[test]
fn copies_longer_than_the_staging_arrive_whole() {
    let (mut stream, words) = (stream(harness::A100), Vec::from_iter(0..9_000_001u32));
    let buffers = [&words[..3], &words[3..]].map(|words| stream.resident(words).unwrap());
    let mut back = vec![0; words.len()];
    stream.download(&buffers[0], 0, &mut back[..3]).unwrap();
    stream.download(&buffers[1], 0, &mut back[3..]).unwrap();
    assert!(back == words);
}

#[test]
fn the_harness_catches_each_fault() {
    let mut stream = stream(harness::H100);
    let words = stream.resident(&[0; 64]).unwrap();
    let faults =
        ["of device", "unwritten", "bounds at byte 256", "misaligned", "a block", "a warp"];
    for (how, fault) in faults.into_iter().enumerate() {
        let complaint = complaint(run(&mut stream, "misbehave", SHAPE, &words, how));
        assert!(complaint.contains(fault), "{complaint}");
    }
    let wide = Shape { block: [64, 2], ..SHAPE };
    assert!(complaint(run(&mut stream, "misbehave", wide, &words, 9)).contains("max_threads"));

    let mut reverse = || run(&mut stream, "reverse_and_sum", SHAPE, &words, 0);
    let sites = harness::barriers(|| reverse().unwrap());
    assert_eq!(sites.len(), 3);
    for site in sites {
        let complaint = complaint(harness::without_barrier(&site, &mut reverse));
        assert!(complaint.contains("race") || complaint.contains("unwritten"), "{complaint}");
    }
}

#[test]
fn lanes_are_shared_out_over_the_cards() {
    let gpus = open(&[harness::H100, harness::H100, harness::RTX_4090]).unwrap();
    assert_eq!(gpus.describe(), "cuda (2 x Simulated H100, Simulated RTX 4090)");
    let mut numbers = 0..;
    let pool = gpus.pool(|_, _| Ok(numbers.next().unwrap()), |_| Ok(())).unwrap();
    for (threads, expected) in [(3, &[0, 1, 2][..]), (gpus.lanes(), &[0, 0, 0, 1, 1, 1, 2, 2, 2])] {
        let all = Barrier::new(threads);
        let work = || pool.run(|_, &card, _| Ok((all.wait(), card).1)).unwrap();
        let mut cards: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        cards.sort();
        assert_eq!(cards, expected);
    }
}

#[test]
fn what_a_card_lacks_is_named() {
    let mut stream = stream(harness::SMALL);
    assert!(complaint(stream.card().alloc::<u8>(17 << 20)).contains("17 MiB more are needed"));
    let (words, shape) = (stream.resident(&[0]).unwrap(), Shape { shared: 40_000, ..SHAPE });
    assert!(complaint(run(&mut stream, "misbehave", shape, &words, 9)).contains("40000 bytes"));
    assert!(complaint(open(&[harness::OLD])).contains("is sm_61"));
    assert!(complaint(Compiler::at("/no/such/place")).contains("pip install nvidia-cuda-nvrtc"));
}

#[test]
fn a_forked_process_is_refused() {
    unsafe extern "C" {
        fn fork() -> i32;
        fn waitpid(child: i32, status: &mut i32, options: i32) -> i32;
        safe fn _exit(status: i32) -> !;
    }
    let (card, mut status) = (stream(harness::H100).card().clone(), -1);
    // SAFETY: the child only allocates, which the C library allows after a fork, and ends.
    match unsafe { fork() } {
        0 => _exit(!card.alloc::<u8>(1).is_err_and(|e| e.to_string().contains("spawn")) as i32),
        // SAFETY: the status outlives the call.
        child => unsafe { waitpid(child, &mut status, 0) },
    };
    assert_eq!(status, 0);
}

#[test]
fn nvrtc_reports_resources_and_errors() {
    let compiler = Compiler::at(harness::real_nvrtc()).unwrap();
    let resources = &compiler.compile(&source(), 90).unwrap().resources;
    assert_eq!(resources.len(), 2);
    assert!(resources.iter().all(|r| r.registers > 0 && r.fits(&Limits::H100, SHAPE)));
    assert!(!resources[0].fits(&Limits::RTX_4090, Shape { shared: 100 << 10, ..SHAPE }));
    assert!(complaint(compiler.compile(&source(), 999)).contains("a release that knows this card"));
}
