//! Bytes to text and back. A byte order mark decides the encoding, and otherwise the caller names
//! it. Nothing is guessed.

use std::str::FromStr;

use encoding_rs::{DecoderResult, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

use crate::{
    error::{Error, Result},
    message::Setting,
    refuse,
};

/// How many of a file's first bytes are kept, to say what it is if it is not text.
const OPENING: usize = 64;

const UNPACK: &str = "unpack it first";
const EXPORT: &str = "export it as plain text or JSON Lines first";
const TRANSCRIBE: &str = "run a speech recogniser on it first";

/// Files that are not text: the offset and bytes of a signature, the kind of file, and the remedy.
const SIGNATURES: [(usize, &[u8], &str, &str); 17] = [
    (0, b"\x1f\x8b", "a gzip file", UNPACK),
    (0, b"BZh", "a bzip2 file", UNPACK),
    (0, b"\xfd7zXZ", "an xz file", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "a Zstandard file", UNPACK),
    (0, b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (0, b"PK\x03\x04", "a zip or an office document", "unpack it, or save it as plain text"),
    (0, b"\xd0\xcf\x11\xe0", "an office document", "save it as plain text"),
    (0, b"%PDF", "a PDF", "save it as plain text"),
    (0, b"PAR1", "a Parquet file", EXPORT),
    (0, b"ARROW1", "an Arrow file", EXPORT),
    (0, b"RIFF", "audio or video", TRANSCRIBE),
    (0, b"ID3", "audio", TRANSCRIBE),
    (0, b"\xff\xfb", "audio", TRANSCRIBE),
    (0, b"fLaC", "audio", TRANSCRIBE),
    (0, b"OggS", "audio", TRANSCRIBE),
    (0, b"\x1a\x45\xdf\xa3", "audio or video", TRANSCRIBE),
    (4, b"ftyp", "audio or video", TRANSCRIBE),
];

/// An encoding of text. It is parsed from a label of the Encoding Standard, such as `windows-1252`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub const UTF_8: Self = Self(UTF_8);

    /// Fails on a character that this encoding cannot hold.
    pub fn encode(self, text: &str) -> Result<Vec<u8>> {
        if self.0 == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.0 == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, has_errors) = self.0.encode(text);
        if has_errors {
            let is_missing = |c: &char| self.0.encode(&c.to_string()).2;
            let missing = text.chars().find(is_missing).unwrap_or_default();
            refuse!("{} cannot hold {missing:?}; save the input as UTF-8", self.0.name());
        }
        Ok(bytes.into())
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self::UTF_8
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        match encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()) {
            // ISO-2022-JP switches between modes, so it cannot be written a part at a time.
            Some(encoding) if encoding != ISO_2022_JP => Ok(Self(encoding)),
            _ => refuse!("use a name such as windows-1252, latin1, shift_jis, gbk or utf-16le"),
        }
    }
}

/// Decodes bytes that arrive in chunks. A byte order mark stays in the text, as U+FEFF.
#[derive(Default)]
pub struct Decoder {
    encoding: Encoding,
    /// Whether the user can name an encoding, so that an error may advise it.
    offers_choice: bool,
    /// This is `None` while the bytes so far may be the start of a byte order mark.
    decoder: Option<encoding_rs::Decoder>,
    opening: Vec<u8>,
    /// The bytes that have not come out as text yet.
    pending: Vec<u8>,
    newlines: usize,
}

impl Decoder {
    /// A decoder for input whose encoding the user may name.
    pub fn named(encoding: Option<Encoding>) -> Self {
        Self { encoding: encoding.unwrap_or_default(), offers_choice: true, ..Self::default() }
    }

    /// The encoding of the text that has come out.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Decodes a whole file, and leaves out its byte order mark.
    pub fn decode_all(mut self, bytes: &[u8]) -> Result<String> {
        let mut text = self.push(bytes, true)?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    }

    /// Returns the characters that `bytes` complete.
    pub fn push(&mut self, bytes: &[u8], is_last: bool) -> Result<String> {
        self.opening.extend(bytes.iter().take(OPENING - self.opening.len()));
        let held = if self.decoder.is_some() { self.pending.len() } else { 0 };
        self.pending.extend(bytes);
        if self.decoder.is_none() {
            if !is_last && matches!(self.pending[..], [] | [0xef | 0xfe | 0xff] | [0xef, 0xbb]) {
                return Ok(String::new());
            }
            if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&self.pending) {
                self.encoding = Encoding(encoding);
            }
        }
        self.check_opening()?;

        let encoding = self.encoding.0;
        let decoder =
            self.decoder.get_or_insert_with(|| encoding.new_decoder_without_bom_handling());
        let new = &self.pending[held..];
        let capacity = decoder.max_utf8_buffer_length_without_replacement(new.len());
        let mut text = String::with_capacity(capacity.unwrap_or_default());
        let (result, _) = decoder.decode_to_string_without_replacement(new, &mut text, is_last);
        text.shrink_to_fit();
        self.newlines += text.matches('\n').count();
        if result != DecoderResult::InputEmpty {
            let problem = format!("line {}: this is not {}", self.newlines + 1, encoding.name());
            return Err(self.not_text().unwrap_or_else(|| self.misread(&problem)));
        }

        let length = if encoding == UTF_8 { text.len() } else { self.check_round_trip(&text)? };
        self.pending.drain(..length);
        Ok(text)
    }

    /// Refuses files that would decode without an error, but not to text.
    fn check_opening(&self) -> Result<()> {
        if self.opening.starts_with(b"\xff\xfe\0\0") || self.opening.starts_with(b"\0\0\xfe\xff") {
            refuse!("this is UTF-32; save the file as UTF-8");
        }
        if self.encoding.0 == UTF_16LE || self.encoding.0 == UTF_16BE {
            return Ok(());
        }
        if self.opening.iter().any(|&byte| byte < b'\t')
            && let Some(error) = self.not_text()
        {
            return Err(error);
        }
        match self.opening[..] {
            [1..=127, 0, 1..=127, 0, ..] => Err(self.misread("line 1: this looks like UTF-16LE")),
            [0, 1..=127, 0, 1..=127, ..] => Err(self.misread("line 1: this looks like UTF-16BE")),
            _ => Ok(()),
        }
    }

    /// Returns the number of bytes that `text` came from. Some encodings have two ways to write a
    /// character, and a file that uses the rarer one would not come back as it was.
    fn check_round_trip(&self, text: &str) -> Result<usize> {
        match self.encoding.encode(text) {
            Ok(bytes) if self.pending.starts_with(&bytes) => Ok(bytes.len()),
            _ => refuse!(
                "this has a character that {} would write back as other bytes; save the file as \
                 UTF-8",
                self.encoding.0.name()
            ),
        }
    }

    fn not_text(&self) -> Option<Error> {
        let (_, _, kind, remedy) = SIGNATURES.iter().find(|(offset, signature, ..)| {
            self.opening.get(*offset..).is_some_and(|rest| rest.starts_with(signature))
        })?;
        Some(Error::input(format!("this is {kind}, not text; {remedy}")))
    }

    fn misread(&self, problem: &str) -> Error {
        if encoding_rs::Encoding::for_bom(&self.opening).is_some() {
            Error::input(format!("{problem}, which its byte order mark names; mend the file"))
        } else if self.offers_choice {
            Error::input(format!("{problem}; name its encoding, such as windows-1252 or utf-16le"))
                .hint(Setting::Encoding)
        } else {
            Error::input(format!("{problem}; save the file as UTF-8"))
        }
    }
}
