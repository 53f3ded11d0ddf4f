//! Text for a person, which can point at the settings that would change the outcome.
//!
//! The library does not know how its caller spells a setting, so a message never names a
//! command-line flag. It carries a [`Hint`] instead, and the program writes the flag there.

use std::fmt;

/// Something that a caller chooses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    AllHeads,
    /// Aligning a prediction whose words differ from the gold's.
    Align,
    Corpus,
    Dev,
    Device,
    Dialect,
    DropMarks,
    Encoding,
    Ensemble,
    Field,
    Format,
    InPlace,
    Language,
    Layout,
    Lookahead,
    Marks,
    Member,
    Mirror,
    OutField,
    Output,
    /// A `KEY=VALUE` change to a spec.
    Override,
    Precision,
    Recase,
    /// The file in which bad rows are set aside.
    Rejects,
    Repunctuate,
    SourceField,
    Surprise,
    UnlabelledMarks,
}

/// A setting that a message is about, and the value to give it if there is one to suggest.
#[derive(Debug, Clone, PartialEq)]
pub struct Hint {
    pub setting: Setting,
    pub value: Option<String>,
}

impl Setting {
    pub fn to(self, value: impl fmt::Display) -> Hint {
        Hint { setting: self, value: Some(value.to_string()) }
    }
}

impl From<Setting> for Hint {
    fn from(setting: Setting) -> Self {
        Self { setting, value: None }
    }
}

/// An error's, a warning's or a note's text. It is displayed without its hints.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Message {
    text: String,
    /// Each hint, with the offset in `text` after which it belongs.
    hints: Vec<(usize, Hint)>,
}

impl Message {
    pub fn new(text: impl fmt::Display) -> Self {
        Self { text: text.to_string(), hints: Vec::new() }
    }

    /// Adds a hint at the current end of the text.
    pub fn hint(mut self, hint: impl Into<Hint>) -> Self {
        self.hints.push((self.text.len(), hint.into()));
        self
    }

    /// Continues with `next`, keeping the hints of both.
    pub fn then(mut self, next: impl Into<Self>) -> Self {
        let next = next.into();
        let start = self.text.len();
        self.text += &next.text;
        self.hints.extend(next.hints.into_iter().map(|(offset, hint)| (start + offset, hint)));
        self
    }

    /// The text with each hint in brackets, as `spell` writes it.
    pub fn with_hints(&self, spell: impl Fn(&Hint) -> String) -> String {
        let mut text = self.text.clone();
        for (offset, hint) in self.hints.iter().rev() {
            text.insert_str(*offset, &format!(" ({})", spell(hint)));
        }
        text
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, hints: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hints_keep_their_places_when_messages_are_joined() {
        let first = Message::new("name a format").hint(Setting::Format.to("text"));
        let second = Message::new(" or a field").hint(Setting::Field).then(".");
        let joined = Message::new("é: ").then(first).then(second);
        assert_eq!(joined.to_string(), "é: name a format or a field.");
        let spell = |hint: &Hint| format!("{:?} {:?}", hint.setting, hint.value);
        assert_eq!(
            joined.with_hints(spell),
            "é: name a format (Format Some(\"text\")) or a field (Field None)."
        );
    }
}
