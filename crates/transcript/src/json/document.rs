//! JSON values that know their place in the source, and whether they have been read.

use std::{cell::Cell, fmt::Display, iter, ops::Range};

use serde::de::IgnoredAny;
use virgule_core::{
    error::{Error, Result},
    message::Setting,
    refuse,
};

use crate::{
    mapped_text::MappedText,
    source::{MAX_NESTING, excerpt, line_at},
};

/// One JSON value or many.
pub(super) struct Document<'a> {
    source: &'a str,
    lines_before: usize,
    /// Every key and value, in the order of the source.
    tokens: Vec<Token>,
    was_read: Vec<Cell<bool>>,
}

struct Token {
    place: Range<u32>,
    /// The index of the first token that is not a part of this one.
    next: u32,
    /// The index of the array or object around it. A root has its own index here.
    parent: u32,
}

/// A value in a document.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    document: &'a Document<'a>,
    index: usize,
}

impl<'a> Document<'a> {
    pub(super) fn parse(source: &'a str, lines_before: usize) -> Result<Self> {
        // Python writes `NaN` and `Infinity`, and joining files leaves byte order marks in between.
        let strict =
            source.replace('\u{feff}', "   ").replace("NaN", "0.0").replace("Infinity", "0.000000");
        for value in serde_json::Deserializer::from_str(&strict).into_iter::<IgnoredAny>() {
            value.map_err(|cause| syntax_error(&strict, lines_before, &cause))?;
        }
        let mut tokens: Vec<Token> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for place in token_places(strict.as_bytes()) {
            let index = tokens.len();
            let first = strict.as_bytes()[place.start];
            if matches!(first, b']' | b'}') {
                let opener = open.pop().expect("the JSON is valid");
                tokens[opener].place.end = place.end as u32;
                tokens[opener].next = index as u32;
                continue;
            }
            let parent = open.last().copied().unwrap_or(index) as u32;
            tokens.push(Token {
                place: place.start as u32..place.end as u32,
                next: index as u32 + 1,
                parent,
            });
            if matches!(first, b'[' | b'{') {
                open.push(index);
            }
            if open.len() > MAX_NESTING {
                let line = lines_before + line_at(source, place.start);
                refuse!(
                    "line {line}: JSON may be nested {MAX_NESTING} levels deep; take this field out"
                );
            }
        }
        Ok(Self { source, lines_before, was_read: vec![Cell::new(false); tokens.len()], tokens })
    }

    pub(super) fn roots(&'a self) -> impl Iterator<Item = Node<'a>> {
        self.siblings(0..self.tokens.len())
    }

    fn siblings(&'a self, mut indices: Range<usize>) -> impl Iterator<Item = Node<'a>> {
        iter::from_fn(move || {
            let index = indices.next()?;
            indices.start = self.tokens[index].next as usize;
            Some(Node { document: self, index })
        })
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    pub(super) fn place(self) -> Range<usize> {
        let place = &self.token().place;
        place.start as usize..place.end as usize
    }

    /// The value as it is written.
    pub(super) fn raw(self) -> &'a str {
        &self.document.source[self.place()]
    }

    /// A value that is no array, object or `null`, as it is written but without its quotes.
    pub(super) fn scalar(self) -> Option<&'a str> {
        let raw = self.raw();
        match raw.as_bytes()[0] {
            b'[' | b'{' | b'n' => None,
            b'"' => Some(&raw[1..raw.len() - 1]),
            _ => Some(raw),
        }
    }

    pub(super) fn is_array(self) -> bool {
        self.raw().starts_with('[')
    }

    pub(super) fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub(super) fn is_string(self) -> bool {
        self.raw().starts_with('"')
    }

    pub(super) fn is_null(self) -> bool {
        self.raw() == "null"
    }

    /// The items of an array, or the values of an object.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let keys = usize::from(self.is_object());
        self.document
            .siblings(self.index + 1..self.token().next as usize)
            .skip(keys)
            .step_by(keys + 1)
    }

    /// The keys and values of an object. Any other value has none.
    pub(super) fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.children().map_while(|value| Some((value.key()?, value)))
    }

    /// The last value under exactly this `key`, or the item at this index.
    pub(super) fn get(self, key: &str) -> Option<Self> {
        if self.is_array() {
            return self.children().nth(key.parse().ok()?);
        }
        let has_key = |value: &Self| Self { index: value.index - 1, ..self }.text().text() == key;
        self.children().filter(has_key).last()
    }

    pub(super) fn parent(self) -> Option<Self> {
        let index = self.token().parent as usize;
        (index != self.index).then_some(Self { index, ..self })
    }

    /// This value and those around it, from the inside out.
    pub(super) fn and_ancestors(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |node| node.parent())
    }

    /// The key of this value, if it is in an object.
    pub(super) fn key(self) -> Option<&'a str> {
        if self.parent()?.is_object() {
            Self { index: self.index - 1, ..self }.scalar()
        } else {
            None
        }
    }

    /// The text of a string, and none for any other value.
    pub(super) fn text(self) -> MappedText {
        match self.scalar() {
            Some(text) if self.is_string() => {
                MappedText::unescaped(self.document.source, text, '\\', unescape)
            }
            _ => MappedText::default(),
        }
    }

    /// The keys of an object, or any other value as it is written, fit to quote in a message.
    pub(super) fn summary(self) -> String {
        let keys: Vec<_> = self.members().map(|(key, _)| key).collect();
        if self.is_object() { excerpt(&keys.join(", ")) } else { excerpt(self.raw()) }
    }

    /// Records that this value, with all that is in it, is accounted for.
    pub(super) fn mark_read(self) {
        self.document.was_read[self.index].set(true);
    }

    pub(super) fn was_read(self) -> bool {
        self.document.was_read[self.index].get()
    }

    /// The scalars in this value that are not accounted for.
    pub(super) fn unread(self) -> Vec<Self> {
        if self.was_read() {
            Vec::new()
        } else if self.scalar().is_some() {
            vec![self]
        } else {
            self.children().flat_map(Self::unread).collect()
        }
    }

    pub(super) fn line(self) -> usize {
        self.document.lines_before + line_at(self.document.source, self.place().start)
    }

    pub(super) fn error(self, problem: impl Display) -> Error {
        Error::input(format!("line {}: {problem}", self.line()))
    }

    fn token(self) -> &'a Token {
        &self.document.tokens[self.index]
    }
}

/// The places of the brackets, braces, strings and other scalars of valid JSON.
fn token_places(json: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    iter::from_fn(move || {
        let start = end + json[end..].iter().position(|byte| !b" \t\r\n,:".contains(byte))?;
        end = start + 1;
        match json[start] {
            b'[' | b']' | b'{' | b'}' => {}
            b'"' => {
                while json[end] != b'"' {
                    end += if json[end] == b'\\' { 2 } else { 1 };
                }
                end += 1;
            }
            _ => {
                end +=
                    json[end..].iter().take_while(|byte| !b" \t\r\n,:[]{}\"".contains(byte)).count()
            }
        }
        Some(start..end)
    })
}

fn syntax_error(json: &str, lines_before: usize, cause: &serde_json::Error) -> Error {
    // A value that is cut off is found to be so only after its line break.
    let is_cut_off = cause.column() == 0 && cause.line() > 1;
    let number = cause.line() - usize::from(is_cut_off);
    let line = json.split('\n').nth(number.saturating_sub(1)).unwrap_or_default();
    let column = if is_cut_off { line.len() } else { cause.column() };
    let place = format!("line {}, column {column}", lines_before + number);
    if let Some([.., b'0'..=b'9', b',', b'0'..=b'9']) = line.as_bytes().get(..cause.column()) {
        return Error::input(format!(
            "{place}: not JSON, because a number has a decimal comma; Vosk writes one in some \
             locales, so run it with LC_NUMERIC=C"
        ));
    }
    let message = cause.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default();
    Error::input(format!("{place}: not JSON ({problem}); mend it, or name another format"))
        .hint(Setting::Format)
}

/// Decodes the escape at the start of `text`. Returns the character and the escape's length, which
/// is 2, 6, or 12 for a surrogate pair.
fn unescape(text: &str) -> (char, usize) {
    let read = |length| {
        let quoted = format!("\"{}\"", text.get(..length)?);
        Some((serde_json::from_str(&quoted).ok()?, length))
    };
    [2, 6, 12].into_iter().find_map(read).unwrap_or((char::REPLACEMENT_CHARACTER, 6))
}
