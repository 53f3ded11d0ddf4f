//! The lists of words in a language's file.

/// Words with a space between each two.
#[derive(Clone, Copy)]
pub struct WordList(pub &'static str);

impl WordList {
    pub const NONE: Self = Self("");

    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub fn contains(self, word: &str) -> bool {
        self.iter().any(|listed| listed == word)
    }

    /// A word that is listed in small letters counts in any case, and another only as it is listed.
    pub fn has_spelling(self, spelling: &str) -> bool {
        self.contains(spelling) || self.contains(&spelling.to_lowercase())
    }

    pub fn nth(self, index: u32) -> Option<&'static str> {
        self.iter().nth(index as usize)
    }
}
