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
        ("", b"\xef\xbb\xbf3\n0\n15\n"),
        ("", b"\xfe\xff\x003\x00\n\x000\x00\n\x001\x005"),
        ("", b"Report\n\"\"\nscore\n3\n0\n15\n"),
        ("", b"# From the lab\nscore\n3\n0\n15\n"),
        ("", b"Year 2026\n3\n0\n15\n"),
        ("", b"sep=,\nscore\n3\n0\n15\n"),
        ("--column score", b"Report\nscore\n3\n0\n15\n"),
        ("--column v", b"kind,v\ntotal,3\ntotal,0\ntotal,15\n"),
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
        ("", "3 kg\n4\n", "line 1: \"3 kg\" is not an integer"),
        ("", "v\n1O\n4\n", "line 2: \"1O\" is not an integer"),
        ("", "Age in years\nfive\n4\n", "line 2: \"five\" is not an integer"),
        ("", "Report\n\nv\nO\n4\n", "line 4: \"O\" is not an integer"),
        ("", "\"v\n1\n2\n", "line 1"),
        ("", "\"v\r1\r2\r", "line 1"),
        ("", "1,,3\n", "line 1, column 2: a value is missing"),
        ("", "1\n2\0\n", "line 2 is not text"),
        ("--all-columns", "a,b\nx,y\n1,2\n", "line 2: \"x\", \"y\" is not an integer"),
        ("--all-columns", "0,1,2\n5,6,7\n", "line 1 could number the columns"),
        ("--all-columns", "score\n3,0\n4,0\n", "line 2: its commas could be decimal marks"),
        ("--column score", "score\n3,0\n4,0\n", "line 2: its commas could be decimal marks"),
        ("", "3,00\n4,00\n", "line 1: its commas could be decimal marks"),
        ("--all-columns", ",a,b\n0,5,6\n1,7,8\n", "line 1: column 1 has no name"),
        ("--column v", "id,v\na,3\nb,4\nGrand Total,7\n", "line 4 is the total"),
        ("--column v", "Ann,3\nname,v\nZoe,4\n", "line 1: \"3\" is above the header"),
        ("--column v", "v,note\r1,ok\r2,\"big\r3,ok\r", "line 3: a quote opens"),
        ("--column v", "\u{1b}[2J,\u{202e}\n1,2\n", "has \"\\u{1b}[2J\", \"\\u{202e}\""),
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
fn what_is_skipped_in_a_single_column_is_reported() {
    let desk = Desk::new("toy");
    for (flags, csv, warning) in [
        ("", "3\n\n4\n\n5\n", Some("line 2 is empty")),
        ("", "v\r\n\r\n4\r\n", Some("line 2 is empty")),
        ("--column v", "v\n3\n4\n \n5\n", Some("line 4 is empty")),
        ("", "Report\n\nv\n3\n4\n\n\n", None),
        ("--column v", "id,v\na,3\n\nb,4\n", None),
    ] {
        desk.write("v.csv", csv);
        let said = desk.says(&format!("{ENCRYPT} {flags}"));
        assert!(warning.map_or(!said.contains("warning"), |words| said.contains(words)), "{said}");
    }
    desk.write("v.csv", "O\u{1b}\n3\n");
    assert!(desk.says(ENCRYPT).contains("under \"O\\u{1b}\""));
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
        ("output\nS\n5\n6\n7\n", "line 2: \"S\" is not an integer"),
        ("5,,6,7\n", "column 2: a value is missing"),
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
    for (kind, min) in [('i', -6), ('u', 120)] {
        let expected = String::from_iter(
            (min..min + 12).step_by(2).map(|first: i64| format!("{first},{}\n", first + 1)),
        );
        for (size, big) in [1, 2, 4, 8].into_iter().flat_map(|size| [(size, false), (size, true)]) {
            let descr = format!("{}{kind}{size}", if big { '>' } else { '<' });
            let bytes = |index: i64| match big {
                true => (min + index).to_be_bytes()[8 - size..].to_vec(),
                false => (min + index).to_le_bytes()[..size].to_vec(),
            };
            for (fortran, order) in [
                ("False", [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]),
                ("True", [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]),
            ] {
                desk.write("v.npy", npy(&descr, fortran, "(2, 3, 2)", &order.map(bytes).concat()));
                desk.run(&format!("{encrypt} --min {min}"));
                assert_eq!(desk.run(DECRYPT), expected, "{descr} {fortran}");
            }
        }
    }
    for file in [
        npy("|b1", "False", "(2, 2)", &[1, 0, 1, 1]),
        npy("<f8", "False", "(2, 2)", &[1., 0., 1., 1.].map(f64::to_le_bytes).concat()),
    ] {
        desk.write("v.npy", file);
        for _ in 0..2 {
            desk.run(encrypt);
            assert_eq!(desk.run(DECRYPT), "1,0\n1,1\n");
            desk.run(&format!("{DECRYPT} -o v.npy"));
        }
    }
    for (file, cause) in [
        (npy("|u1", "False", "(2,)", &[1, 200]), "index 1: the value 200"),
        (npy("<f4", "False", "(1,)", &1.5f32.to_le_bytes()), "1.5 is not an integer"),
        (npy("<i8", "False", &"[".repeat(40), &[]), "header is damaged"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "header is damaged"),
        (npy("<i8", "False", "(3,)", &[0; 16]), "truncated"),
        (npy("<i8", "False", "(1,)", &[0; 16]), "more follows"),
        (npy("<u8", "False", "(1,)", &[255; 8]), "18446744073709551615 is outside"),
        (npy("<c8", "False", "(1,)", &[0; 8]), "not an integer type"),
        (npy("<i8", "False", "(4611686018427387904, 8)", &[]), "truncated"),
    ] {
        desk.write("v.npy", file);
        desk.refuses(encrypt, cause);
    }
}

#[test]
fn tables_for_each_value_must_have_the_shape_of_the_array() {
    let desk = Desk::new("toy");
    desk.write("v.csv", "a,b,c\n0,0,0\n0,0,0\n");
    desk.run("encrypt --key c.key v.csv --all-columns --max 0 -o x.ct");
    let apply = "apply --key s.key --table t.npy x.ct -o y.ct";
    desk.write("t.npy", npy("|u1", "False", "(3, 2, 1)", &[0, 1, 2, 3, 4, 5]));
    desk.refuses(apply, "does not fit the array's");
    desk.write("t.npy", npy("|u1", "False", "(2, 3, 1)", &[0, 1, 2, 3, 4, 5]));
    desk.run(apply);
    assert_eq!(desk.run("decrypt --key c.key y.ct -o -"), "0,1,2\n3,4,5\n");
}
