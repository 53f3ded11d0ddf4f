//! Chooses the columns that hold a table's text and its rows' sources.

use virgule_core::{
    error::{Error, Result},
    message::Setting,
};

/// What a column of text is usually called. The first name goes before the others.
const TEXT_NAMES: [&str; 6] =
    ["text", "sentence", "transcript", "transcription", "utterance", "content"];

/// What a column of sources is usually called, in order of preference.
const SOURCE_NAMES: [&str; 5] = ["document_id", "doc_id", "talk_id", "source_id", "source"];

/// The most columns that an error lists, and the most characters of each name.
const LISTED_COLUMNS: usize = 30;
const LISTED_CHARACTERS: usize = 40;

/// The columns that the user has named. Dots lead into a nested column.
#[derive(Debug, Clone, Default)]
pub struct Fields {
    pub text: Option<String>,
    /// An empty name says that no column holds the source.
    pub source: Option<String>,
}

impl Fields {
    /// Whether a column of this `name` would be taken for the text.
    pub fn is_text(&self, name: &str) -> bool {
        match &self.text {
            Some(text) => is_same(name, text),
            None => TEXT_NAMES.iter().any(|usual| is_same(name, usual)),
        }
    }
}

pub(crate) struct Column {
    pub name: String,
    /// Whether its type or its first cells suggest text.
    pub looks_like_text: bool,
}

pub struct Columns(pub(crate) Vec<Column>);

impl Columns {
    pub fn name(&self, index: usize) -> &str {
        &self.0[index].name
    }

    /// Whether a column has this name, or is nested in one that has.
    pub fn has(&self, name: &str) -> bool {
        let is_it = |column: &str| is_same(column, name);
        self.0.iter().any(|column| is_it(&column.name) || column.name.split('.').take(1).any(is_it))
    }

    /// The index of the column that is named, or else of the one that obviously holds the text.
    pub fn text(&self, fields: &Fields) -> Result<usize> {
        if let Some(name) = &fields.text {
            return self.named(name).map_err(|error| error.hint(Setting::Field));
        }
        let mut candidates = self.matching(|column| is_same(&column.name, TEXT_NAMES[0]));
        if candidates.is_empty() {
            candidates = self.matching(|column| fields.is_text(&column.name));
        }
        if candidates.is_empty() {
            candidates = self.matching(|column| column.looks_like_text);
        }
        match candidates[..] {
            [only] => Ok(only),
            _ => Err(self.choice("it is not clear which column has the text").hint(Setting::Field)),
        }
    }

    /// The index of the column that is named, or else of one that has a usual name for sources.
    pub fn source(&self, fields: &Fields, text: usize) -> Result<Option<usize>> {
        match fields.source.as_deref() {
            Some("") => Ok(None),
            Some(name) => self.named(name).map(Some).map_err(|e| e.hint(Setting::SourceField)),
            None => {
                let mut found = SOURCE_NAMES.iter().filter_map(|name| self.named(name).ok());
                Ok(found.find(|&index| index != text))
            }
        }
    }

    fn named(&self, name: &str) -> Result<usize> {
        let mut found = self.matching(|column| column.name == name);
        if found.is_empty() {
            found = self.matching(|column| is_same(&column.name, name));
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(self.choice(&format!("no column is called {name:?}"))),
            _ => Err(Error::input(format!("several columns are called {name:?}; rename one"))),
        }
    }

    fn matching(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.0.len()).filter(|&index| test(&self.0[index])).collect()
    }

    fn choice(&self, problem: &str) -> Error {
        let quoted = |column: &Column| format!("\"{:.LISTED_CHARACTERS$}\"", column.name);
        let mut names: Vec<_> = self.0.iter().take(LISTED_COLUMNS).map(quoted).collect();
        if self.0.len() > LISTED_COLUMNS {
            names.push("…".into());
        }
        Error::input(format!("{problem}; name one of the columns {}", names.join(", ")))
    }
}

fn is_same(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}
