//! The Parquet files are pyarrow's, from `tests/fixtures/tables.py`.

use std::{io::Write, path::Path};

use polars_parquet::read::{infer_schema, read_metadata};
use virgule_core::error::Result;
use virgule_transcript::ChunkReader;

use super::*;

const KINDS: &[u8] = include_bytes!("../../../tests/fixtures/tables/kinds.parquet");
const SECOND_VERSION: &[u8] =
    include_bytes!("../../../tests/fixtures/tables/second-version.parquet");

fn named(text: &str) -> Fields {
    Fields { text: Some(text.into()), source: None }
}

fn text(source: &str) -> Result<TableText<&[u8]>> {
    TableText::new(ChunkReader::new(source.as_bytes()), String::new())
}

fn csv(source: &str) -> Result<Csv<&[u8]>> {
    Csv::open(text(source)?, Path::new("a.csv"), &Fields::default())
}

fn parquet(bytes: &[u8]) -> Result<Parquet> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    Parquet::open(file)
}

/// Each row as `source:text`, with `-` for a null.
fn rows(table: Result<impl Table>, fields: &Fields) -> Result<Vec<String>> {
    let mut table = table?;
    let text = table.columns().text(fields)?;
    let source = table.columns().source(fields, text)?;
    let mut rows = Vec::new();
    table.read(text, source, &mut |row| {
        let shown = |cell: Option<String>| cell.unwrap_or("-".into());
        rows.push(format!("{}:{}", shown(row.source), shown(row.text)));
        Ok(())
    })?;
    Ok(rows)
}

fn csv_rows(source: &str) -> Result<Vec<String>> {
    rows(csv(source), &Fields::default())
}

/// The table with a column `new`, which has `edit` of each text.
fn with_column(table: Result<impl AddColumn>, edit: fn(&str) -> String) -> Result<Vec<u8>> {
    let mut table = table?;
    let text = table.columns().text(&Fields::default())?;
    let fill = &mut |batch: &Batch| {
        Ok(batch.rows.iter().map(|row| row.text.as_deref().map(edit)).collect())
    };
    let mut output = Vec::new();
    table.add_column(NewColumn { name: "new", text, fill }, &mut |bytes| {
        output.extend(bytes);
        Ok(())
    })?;
    Ok(output)
}

#[test]
fn a_csv_reads_alike_however_it_was_saved() {
    for source in [
        "source,text\n07,\"So, go.\"\n08,Why?",
        "\u{feff}\"Source\";\"TEXT\"\r\n07;So, go.\r\n\r\n08;Why?\r\n;;;\r\n",
        "sep=;\rsource;text\r07;So, go.\r08;Why?\r",
        "Transcript,,\n\nsource,n,Sentence\n07,1,\"So, go.\"\n08,2,Why?\n",
        "Transcript, 3 May\nsource\tn\ttext\n07\t1\tSo, go.\n08\t2\tWhy?\n",
        "# made, by, us\nsource, text\n07, \"So, go.\"\n08,Why?\n",
        ",source,said\n0,07,\"So, go.\"\n1,08,Why?\n",
        "Interviews, May 2024\nsource,text\n07,\"So, go.\"\n08,Why?\n",
        "source,text\n07,\"So, go.\"\n\u{feff}source,text\n08,Why?\n",
        "source|said\n07|So, go.\n08|Why?\n",
    ] {
        assert_eq!(csv_rows(source).unwrap(), ["07:So, go.", "08:Why?"], "{source}");
    }
    assert_eq!(csv_rows("id;text\n1;well, text, go\n").unwrap(), ["-:well, text, go"]);
    assert_eq!(csv_rows("text\na; b\n\n\"c\n\"\"d\"\"\"").unwrap(), ["-:a; b", "-:c\n\"d\""]);
}

#[test]
fn a_row_does_not_pass_for_the_header() {
    let source = "who,said\nann,Go home.\nbo,Sit; text; call.\n";
    assert_eq!(csv_rows(source).unwrap(), ["-:Go home.", "-:Sit; text; call."]);
    assert_eq!(
        csv_rows("who,kind,said\nann,text,Go\nbo,text,So go\n").unwrap(),
        ["-:Go", "-:So go"]
    );
}

#[test]
fn a_csv_of_polars_reads_back_cell_for_cell() {
    let characters = ["a", " ", ",", "\"", "\n", "\r\n", "é"];
    let mut cells = vec![String::new()];
    for _ in 0..3 {
        cells =
            cells.iter().flat_map(|cell| characters.map(|next| format!("{cell}{next}"))).collect();
    }
    let frame = polars::df!("text" => &cells, "source" => &cells).unwrap();
    let mut written = Vec::new();
    let mut writer =
        FrameWriter::new(&mut written, TableFormat::Csv, frame.schema(), |_| false).unwrap();
    writer.write(frame).and_then(|()| writer.finish()).unwrap();
    let expected: Vec<_> = cells.iter().map(|cell| format!("{cell}:{cell}")).collect();
    assert_eq!(csv_rows(str::from_utf8(&written).unwrap()).unwrap(), expected);
}

#[test]
fn a_stray_quote_between_tabs_swallows_no_row() {
    let source = "sentence\tn\n\"Go, he\t1\nsaid.\"\t2\n\"Go,\" I said.\t3\n\"a\nb\"\t4\n\"So\t5";
    let expected = ["-:\"Go, he", "-:said.\"", "-:\"Go,\" I said.", "-:a\nb", "-:\"So"];
    assert_eq!(csv_rows(source).unwrap(), expected);
}

#[test]
fn a_faulty_csv_is_refused_with_its_line_or_its_columns() {
    for (source, expected) in [
        ("id,text\n1,\"a\nb\"\n2,so, go\n", "line 4: this row has 3 cell(s), and the header has 2"),
        ("id,text\n1,a\n2\n", "line 3: this row has 1 cell(s)"),
        ("id,text\n1,\"so\n2,go\n", "line 2: a cell opens with a quote"),
        ("id,text\n1,\"so\n2,\"go\"\n", "line 2: a cell opens with a quote"),
        ("raw,clean\na b,a b\n", "name one of the columns \"raw\", \"clean\""),
        ("1,Come in.\n2,Sit down.\n", "not clear which column has the text"),
        ("1,Yes\n2,Sit down.\n", "not clear which column has the text"),
        ("text,Text\na,b\n", "not clear which column has the text"),
        ("\n", "no header"),
    ] {
        let error = csv_rows(source).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_csv_keeps_every_byte_around_its_new_column() {
    let source = "\u{feff}Calls\r\nid;\"text\"\r\n007;\"a;\n\"\"b\"\"\"\r\n\r\n\"8\";\r\n9;c";
    let expected = "\u{feff}Calls\r\nid;\"text\";new\r\n007;\"a;\n\"\"b\"\"\";\"A;\n\"\"B\"\"\"\r\n\
                    \r\n\"8\";;\r\n9;c;C";
    assert_eq!(with_column(csv(source), str::to_uppercase).unwrap(), expected.as_bytes());

    let cleaned = with_column(csv("text\nuh =1\n- so\n"), |text| text.replace("uh ", ""));
    assert_eq!(cleaned.unwrap(), b"text,new\nuh =1,'=1\n- so,- so\n");
}

#[test]
fn a_row_may_be_cut_anywhere_between_two_reads() {
    let row = "1,\"a,\"\"\r\nb\"\r\n";
    for shift in 0..row.len() {
        let source = format!("{},text\r\n{}", "n".repeat(shift + 1), row.repeat(6000));
        assert_eq!(csv_rows(&source).unwrap(), ["-:a,\"\r\nb"; 6000]);
    }
}

#[test]
fn json_lines_have_nested_fields_lists_and_nulls() {
    let source = "\u{feff}{\"doc_id\": 1, \"a\": {\"b\": \"so go\"}}\r\n\r\n\
                  {\"doc_id\": NaN, \"a\": {\"b\": [\"caf\\u00e9\", \"?\"]}}\n{\"a\": null}";
    let read = |source, fields| rows(text(source).and_then(JsonLines::open), &fields);
    assert_eq!(read(source, Fields::default()).unwrap(), ["1:so go", "-:café ?", "-:-"]);
    let error = read(source, named("doc_id")).unwrap_err().to_string();
    assert!(error.starts_with("line 1: \"doc_id\" is not text"), "{error}");
    let error = read("{\"text\": \"a\"}\n\n{\"text\": \"b", named("text")).unwrap_err().to_string();
    assert!(error.starts_with("line 3: this is not a whole JSON object"), "{error}");
}

#[test]
fn every_kind_of_string_in_parquet_reads_alike() {
    let expected = ["1:are we late", "1:-", "-:", "2:the café shut", "1:are we late"];
    for name in ["text", "large", "coded", "words", "pair.en"] {
        assert_eq!(rows(parquet(KINDS), &named(name)).unwrap(), expected, "{name}");
    }
    assert_eq!(rows(parquet(SECOND_VERSION), &Fields::default()).unwrap(), expected);
    assert_eq!(rows(parquet(KINDS), &named("nulls")).unwrap(), ["1:-", "1:-", "-:-", "2:-", "1:-"]);
    let error = rows(parquet(KINDS), &named("when")).unwrap_err().to_string();
    assert!(error.contains("holds no strings"), "{error}");
}

#[test]
fn parquet_keeps_its_pages_and_its_types_beside_its_new_column() {
    for source in [KINDS, SECOND_VERSION] {
        let output = with_column(parquet(source), str::to_uppercase).unwrap();
        let expected = ["1:ARE WE LATE", "1:-", "-:", "2:THE CAFÉ SHUT", "1:ARE WE LATE"];
        assert_eq!(rows(parquet(&output), &named("new")).unwrap(), expected);

        let before = read_metadata(&mut std::io::Cursor::new(source)).unwrap();
        let after = read_metadata(&mut std::io::Cursor::new(&output)).unwrap();
        for (old, new) in before.row_groups.iter().zip(&after.row_groups) {
            for (old, new) in old.byte_ranges_iter().zip(new.byte_ranges_iter()) {
                let old = &source[old.start as usize..old.end as usize];
                assert_eq!(old, &output[new.start as usize..new.end as usize]);
            }
        }
        let mut schema = infer_schema(&after).unwrap();
        assert!(schema.shift_remove("new").is_some());
        assert_eq!(schema, infer_schema(&before).unwrap());
    }
}

#[test]
fn no_damaged_byte_of_parquet_causes_a_panic() {
    let mut refused = 0;
    for offset in 0..SECOND_VERSION.len() {
        let mut damaged = SECOND_VERSION.to_vec();
        damaged[offset] ^= if offset % 2 == 0 { 0x55 } else { 0xfe };
        refused += usize::from(with_column(parquet(&damaged), str::to_uppercase).is_err());
    }
    assert!(refused > SECOND_VERSION.len() / 4, "{refused}");
}

#[test]
fn fuzzed_parquet() {
    virgule_fuzz::bytes(&[KINDS, SECOND_VERSION], |bytes| {
        with_column(parquet(bytes), str::to_uppercase).is_ok()
    });
}

#[test]
fn fuzzed_csv() {
    let seeds = ["A title\nid,text\n1,\"so, \"\"go\"\"\nnow\"\r\n2,\n", "text\tn\n\"so\t1\n"];
    virgule_fuzz::text(&seeds, |source| {
        let Ok(output) = with_column(csv(source), str::to_uppercase) else { return false };
        // The source is what is left of the output without the new cells.
        let mut output = output.iter();
        assert!(source.bytes().all(|byte| output.any(|&written| written == byte)));
        true
    });
}

#[test]
fn fuzzed_json_lines() {
    virgule_fuzz::text(&["{\"text\": \"so\", \"source\": 1}\n{\"text\": [\"a\"]}\n"], |source| {
        rows(text(source).and_then(JsonLines::open), &Fields::default()).is_ok()
    });
}
