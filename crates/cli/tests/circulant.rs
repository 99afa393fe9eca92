//! The circulant engine through the command line: `paper-ntt`, and the commands that use files.

use std::path::Path;
use std::process::Command;

/// Standard output, or standard error after a refusal.
fn manyboot(folder: &Path, line: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_manyboot"));
    command.args(line.split(' ')).current_dir(folder).env("OMP_NUM_THREADS", "3");
    let output = command.output().expect("it starts");
    let text = |bytes| String::from_utf8(bytes).expect("text");
    match output.status.code() {
        Some(0) => Ok(text(output.stdout)),
        Some(1 | 2) => Err(text(output.stderr)),
        _ => panic!("{line}: {}", text(output.stderr)),
    }
}

fn paper_ntt(arguments: &str) -> Result<String, String> {
    manyboot(Path::new("."), &format!("paper-ntt {arguments}"))
}

#[test]
fn paper_ntt_prints_the_authors_columns() {
    let header = "modulus_p,NTT_INCOMPLETENESS,INTT_QUADRATIC_LEVEL,N,l,bit_size,p_start_size,key_hw,\
                  N_prime,n_message_bits,std_err,dfr,OMP_NUM_THREADS,bootstrapping_time_ms\n";
    assert_eq!(paper_ntt("print_header").unwrap(), header);
    let row = paper_ntt("257, 2 32 1 4 3 24 8").unwrap();
    let (fields, time) = row.trim_end().rsplit_once(',').unwrap();
    assert_eq!(fields, "257,1,4,32,3,49,24,8,1024,2,0.000000,0.000000,3");
    assert!(time.parse::<f64>().unwrap() > 0.0);

    // With boxes one unit wide and noise of 2.3, five values in six are wrong.
    let row = paper_ntt("257 8 64 0 3 3 24 64").unwrap();
    let [std_err, dfr] = [10, 11].map(|k| row.split(',').nth(k).unwrap().parse::<f64>().unwrap());
    assert!((0.8..6.0).contains(&std_err) && dfr > 0.4, "{row}");
}

#[test]
fn paper_ntt_lists_primes_and_names_what_it_refuses() {
    assert!(
        paper_ntt("list_primes 8 1024 3 24 256").unwrap().contains("\n7681,2,-8.8\n7937,3,-9.3\n")
    );
    for (arguments, words) in [
        ("7935 8 1024 4 6 3 24 256", "7681 and 7937"),
        ("7937 8 1024 4 7 3 24 256", "alpha is 7, not from 0 to 6"),
        ("7937 8 1024 4 6 2 24 256", "too few primes"),
        ("7937 64 1024 4 6 3 24 256", "1..=16"),
        ("7937 8 1024", "<WEIGHT>"),
        ("65537 8 32768 0 0 8 24 256", "GB of memory"),
        ("list_primes 8 0 0 24 256", "N is 0"),
    ] {
        let refusal = paper_ntt(arguments).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn lookups_in_a_table_of_eleven_chain_through_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let lines = |values: &[i32]| String::from_iter(values.iter().map(|value| format!("{value}\n")));
    let run = |line| manyboot(folder.path(), line).unwrap();
    write(
        "small.toml",
        "[circulant]\nslots = 16\np = 769\nplaintext_modulus = 11\nlevel = 1\ndepth = 2\nalpha = 2\n\
         primes = 3\nswitch_bits = 24\nweight = 8\nwindow = 32\nshrinking = 'each-product'\nnorm = 2.0",
    );
    // Two full batches and a part of a third, from -5 to 5.
    let (table, values) =
        ([3, -5, 0, 5, 1, -1, 4, -2, 2, -4, -3], Vec::from_iter((0..37).map(|i| i % 11 - 5)));
    write("table.csv", &lines(&table));
    write("values.csv", &lines(&values));
    run("keygen --preset small.toml --allow-weak --client-key c.key --server-key s.key");
    run("encrypt --key c.key values.csv -o x.ct --min -5 --max 5");
    run("apply --key s.key --table table.csv x.ct -o y.ct --full");
    run("apply --key s.key --table table.csv y.ct -o z.ct");
    let look_up = |value: i32| table[(value + 5) as usize];
    let expected: Vec<_> = values.into_iter().map(look_up).map(look_up).collect();
    assert_eq!(run("decrypt --key c.key z.ct"), lines(&expected));
}
