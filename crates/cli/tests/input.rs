//! Values and tables as people save them.

#![allow(clippy::unwrap_used)]

mod common;

use common::Desk;

const ENCRYPT: &str = "encrypt --key c.key v.csv -o x.ct";
const DECRYPT: &str = "decrypt --key c.key x.ct";

#[test]
fn untidy_csv_gives_the_same_values() {
    let desk = Desk::new("toy");
    let utf16: Vec<u8> = "\u{feff}id\tv\r\na\t3\r\nb\t0\r\nc\t15\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (flags, csv) in [
        ("", &b"3\n0\n15"[..]),
        ("", b"3,0,15\n"),
        ("", b"\xef\xbb\xbfvalue\r\n3\r\n\r\n0\r\n15\r\n\r\n"),
        ("", b"3\r0\r15\r"),
        ("", b"Scores, final\n\nscore\n 3 \n\"0\"\n \"15\"\n"),
        ("", b"v;\n3,0;\n;\n0,00;\n15;\n"),
        ("", b"3.0\n0.000\n1.500000000000000000e+01\n"),
        ("--column v", b"id,v\n1,3\n2,+0\n3,15\n"),
        ("--column v", b"Report 2026;\n\nname; V \nm\xfcller, a;3\nb;0\n;\nc;15\n"),
        ("--column v", b"V\nid,v\n1,3\n2,0\n3,15\n"),
        ("--column v", b"V,v\n1,3\n2,0\n3,15\n"),
        ("--column v", b"note,v\n\"a;b\nc\",3\nd,0\ne,15\n"),
        ("--column 0", b",0\n0,3\n1,0\n2,15\n"),
        ("--column V", &utf16),
    ] {
        desk.write("v.csv", csv);
        desk.run(&format!("{ENCRYPT} {flags}"));
        assert_eq!(desk.run(DECRYPT), "3\n0\n15\n", "{}", csv.escape_ascii());
    }
}

#[test]
fn unclear_csv_is_refused_with_its_line() {
    let desk = Desk::new("toy");
    for (flags, csv, cause) in [
        ("", "id,v\n1,3\n2,4\n", "line 2 has 2 columns: of \"id\", \"v\", pick one"),
        ("", "1,5\n2,5\n", "line 1 has 2 columns"),
        ("", "v\r\n\r\n1\r\n\r\n2,5\r\n", "line 5: \"5\" is in a column that is empty on line 3"),
        ("", "v\nN/A\n3\n", "line 2: \"N/A\" is not an integer"),
        ("", "3x\n3\n", "line 1: \"3x\""),
        ("", "1\n\u{1b}[31m\n", "line 2: \"\\u{1b}[31m\""),
        ("", "v\n1.000\n", "could mean 1 or 1000"),
        ("", "1e30\n", "not an integer"),
        ("", "red\ngreen\n", "no numbers"),
        ("", "v\n1\n\"\"\n3\n", "line 3: a value is missing"),
        ("", "v\n\"\"\n3\n", "line 2: a value is missing"),
        ("", "v\nabout 3\n4\n", "line 2: \"about 3\" is not an integer"),
        ("", "\"v\n1\n2\n", "line 1"),
        ("--all-columns", "a,b\n1,\n2,\n", "line 2, column 2: a value is missing"),
        ("--column v", "v,note\n1,ok\n2,\"big\n3,ok\n", "line 3: a quote opens"),
        ("--column v", "name,v,note\nAnn,5,\nBo, 3,7,\n", "line 3 has 4 cells"),
        ("--column v", "id,age,v,visits\n1,9,5,2\n2,7,3\n", "line 3 has 3 cells"),
        ("--column 1", "a,b\n3,1\n4,2\n", "no column \"1\""),
        ("--column v", "id,v\n1,3\n2,\n", "line 3, column 2: a value is missing"),
        ("--column v", "id,v\n1,3\n2,4,5\n", "line 3: \"5\" is beyond"),
        ("--column v", "v,v\n1,3\n", "2 columns are named"),
        ("--column w", "id,v\n1,3\n", "no column \"w\": the header has \"id\", \"v\""),
    ] {
        desk.write("v.csv", csv);
        desk.refuses(&format!("{ENCRYPT} {flags}"), cause);
    }
}

#[test]
fn tables_may_be_a_column_a_row_pairs_or_a_row_for_each_value() {
    let desk = Desk::new("toy");
    desk.write("v.csv", "1\n-1\n");
    desk.run(&format!("{ENCRYPT} --min -1 --max 1"));
    let apply = "apply --key s.key --table t.csv x.ct -o y.ct";
    for table in [
        "5\n6\n7\n",
        "output\n5,6,7\n",
        "Output;note;Input\n7;a;1\n5;;-1\n6;;0\n99;;2\n",
        "x,y\n-1,5\n0,6\n1,7\n",
        "0,0,7\n5,0,0\n",
    ] {
        desk.write("t.csv", table);
        desk.run(apply);
        assert_eq!(desk.run("decrypt --key c.key y.ct"), "7\n5\n", "{table}");
    }
    for (table, cause) in [
        ("0,5\n1,6\n2,7\n", "does not cover"),
        ("-1,5\n1,7\n", "-1 is followed by 1"),
        ("", "0 entries"),
        ("-1,0\n0,0\n1,0\n", "decimal marks"),
        ("input\n-1\n0\n1\n", "no column \"output\""),
        ("y,x\n1,-1\n0,0\n-1,1\n", "1 is followed by 0"),
    ] {
        desk.write("t.csv", table);
        desk.refuses(apply, cause);
    }
}

/// A version 1.0 file, by NumPy's description of the format.
fn npy(kind: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn npy_of_any_type_and_order_keeps_its_shape() {
    let (desk, encrypt) = (Desk::new("toy"), "encrypt --key c.key v.npy -o x.ct");
    for file in [
        npy("|u1", "False", "(2, 3)", &[1, 2, 3, 4, 5, 6]),
        npy(">i2", "True", "(2, 3)", &[1i16, 4, 2, 5, 3, 6].map(i16::to_be_bytes).concat()),
        npy("<f8", "False", "(2, 3)", &[1., 2., 3., 4., 5., 6.].map(f64::to_le_bytes).concat()),
    ] {
        desk.write("v.npy", file);
        for _ in 0..2 {
            desk.run(encrypt);
            assert_eq!(desk.run(DECRYPT), "1,2,3\n4,5,6\n");
            desk.run(&format!("{DECRYPT} -o v.npy"));
        }
    }
    for (file, cause) in [
        (npy("|u1", "False", "(2,)", &[1, 200]), "index 1: the value 200"),
        (npy("<f4", "False", "(1,)", &1.5f32.to_le_bytes()), "1.5 is not an integer"),
        (npy("<i8", "False", &"[".repeat(40), &[]), "header is damaged"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "header is damaged"),
        (npy("<i8", "False", "(3,)", &[0; 16]), "truncated"),
        (npy("<i8", "False", "(4611686018427387904, 8)", &[]), "truncated"),
    ] {
        desk.write("v.npy", file);
        desk.refuses(encrypt, cause);
    }
}
