//! Changed bytes give an answer or an error, and never a panic.

use varve_parquet::read::{Op, Request, Scan, TermSpec, evaluate};
use varve_parquet::write::Options;
use varve_tests::{PAYLOAD, batch, json_options, scan, select, shredding, write};
use varve_variant::Scalar;
use varve_variant::binary::validate;

use crate::support::*;

const JSON: &str = r#"{"a":[1,2.50,{"b":"é"}],"c":{"d":null,"e":1e3},"s":"text"}"#;

fn changes(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let changed = (0..bytes.len()).flat_map(move |at| {
        [1, 4, 0x80, 0xff]
            .map(|flip| [&bytes[..at], &[bytes[at] ^ flip], &bytes[at + 1..]].concat())
    });
    changed.chain((0..bytes.len()).map(|len| bytes[..len].to_vec()))
}

fn terms() -> [TermSpec; 4] {
    [path("$", "string"), path("$.a[2].b", "string"), path("$.c", "variant"), path("$.c.e", "int")]
}

#[test]
fn a_changed_variant_is_stored_only_if_it_is_valid() {
    let (metadata, value) = parse(JSON);
    let rows = changes(&metadata)
        .map(|metadata| (metadata, value.clone()))
        .chain(changes(&value).map(|value| (metadata.clone(), value)));
    let mut refused = 0;
    for row in rows {
        let is_valid = validate(&row.0, &row.1).is_ok();
        refused += usize::from(!is_valid);
        let input = batch(vec![(PAYLOAD, variants(&[Some(row)]))]);
        let extracted = evaluate(&Scan { request: select(terms()), ..Scan::default() }, &input);
        assert!(extracted.is_ok() || !is_valid);
        let written = write(&[input], Options { compression: "none".to_owned(), ..shredding("") });
        assert_eq!(written.is_ok(), is_valid);
        if let Ok((file, _)) = written {
            crate::model::canonical(encoded_rows(&read_stock(&file)[PAYLOAD])[0].as_ref().unwrap());
        }
    }
    assert!(refused > 200);
}

#[test]
fn a_damaged_file_is_named_in_the_error() {
    let options = Options {
        compression: "none".to_owned(),
        page_rows: 2,
        ..json_options("a[] int, s string")
    };
    let (file, _) = write_json_with(&[JSON, "NULL", JSON, "[1]"], options);
    let request = Request {
        filter: Some(test(path("$.s", "string"), Op::In, &[Scalar::String(b"text")])),
        ..select(terms())
    };
    let errors: Vec<_> = changes(&file)
        .filter_map(|changed| scan(&changed.into(), request.clone(), drop).err())
        .collect();
    assert!(errors.len() > file.len());
    assert!(errors.iter().all(|error| error.to_string().starts_with("the file: ")));
}
