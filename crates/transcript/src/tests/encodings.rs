//! A file comes back in the encoding that it came in.

use std::io::Read;

use virgule_core::{encoding::Decoder, error::Result};

use crate::ChunkReader;

/// Reads `bytes` in two parts, replaces `from` with `to`, and returns the text and the new bytes.
fn edit(
    bytes: &[u8],
    cut: usize,
    label: Option<&str>,
    from: char,
    to: &str,
) -> Result<(String, Vec<u8>)> {
    let decoder = Decoder::named(label.map(|label| label.parse().unwrap()));
    let mut reader = ChunkReader::with_decoder(bytes[..cut].chain(&bytes[cut..]), decoder);
    let text: String =
        std::iter::from_fn(|| reader.next_chunk().transpose()).collect::<Result<_>>()?;
    let restored = reader.restore(&text.replace(from, to))?;
    Ok((text, restored))
}

#[test]
fn a_byte_order_mark_decides_and_otherwise_the_name() {
    let cases: [(&[u8], _, _, &[u8]); 6] = [
        ("a🙂".as_bytes(), None, "a🙂", "A🙂".as_bytes()),
        (b"\xef\xbb\xbfa\xc3\xa9", Some("latin1"), "\u{feff}aé", b"\xef\xbb\xbfA\xc3\xa9"),
        (b"\xff\xfea\0\x3d\xd8\x42\xde", None, "\u{feff}a🙂", b"\xff\xfeA\0\x3d\xd8\x42\xde"),
        (b"\xfe\xff\0a\0\xe9", Some("gbk"), "\u{feff}aé", b"\xfe\xff\0A\0\xe9"),
        (b"a\xe9\x80", Some("windows-1252"), "aé€", b"A\xe9\x80"),
        (b"\x82\xa0a", Some("shift_jis"), "あa", b"\x82\xa0A"),
    ];
    for (bytes, label, text, restored) in cases {
        for cut in 0..=bytes.len() {
            assert_eq!(edit(bytes, cut, label, 'a', "A").unwrap(), (text.into(), restored.into()));
        }
    }
}

#[test]
fn what_cannot_be_read_or_written_is_named() {
    let cases: [(&[u8], _, _); 10] = [
        (b"x\ny\ncaf\xe9 z", None, "line 3: this is not UTF-8; name its encoding"),
        (b"x\n\xf0\x9f", None, "line 2: this is not UTF-8"),
        (b"s\0o\0", None, "line 1: this looks like UTF-16LE"),
        (b"\xff\xfe\0\0s\0\0\0", None, "this is UTF-32"),
        (b"\x1f\x8b\x08\0", Some("latin1"), "this is a gzip file"),
        (b"PAR1\x15\x04\x15", None, "this is a Parquet file"),
        (b"RIFF\x24\x08\0\0WAVE", None, "this is audio"),
        (b"\0\0\0\x18ftypmp42", None, "this is audio or video"),
        (b"a", Some("koi8-r"), "KOI8-R cannot hold '¿'"),
        (b"\x87\x90", Some("shift_jis"), "this has a character that Shift_JIS would write back"),
    ];
    for (bytes, label, message) in cases {
        let error = edit(bytes, 0, label, 'a', "¿a").unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    assert_eq!(Decoder::default().decode_all(b"ID3 tags").unwrap(), "ID3 tags");
}

#[test]
fn the_bytes_of_a_character_that_is_split_between_tokens_come_back() {
    let bytes = b"{\n\t\"systeminfo\": \"\x7f\", \"tokens\": [\" a\xc3\", \"\xbcr \xc3\xbc\"]}";
    let expected: Vec<u8> =
        bytes.iter().map(|&byte| if byte == b'a' { b'A' } else { byte }).collect();
    for cut in 0..bytes.len() {
        assert_eq!(edit(bytes, cut, None, 'a', "A").unwrap().1, expected);
    }
}
