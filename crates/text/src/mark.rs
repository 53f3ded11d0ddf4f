//! The labels: which marks there are, and what each means.

use serde::{Deserialize, Serialize};

use super::{
    character::{is_dash, is_mark, is_stop},
    error::{Result, TextError},
    language::LocalMarks,
    paired_marks::{closing_form, opening_form},
};

const MAX_MARKS: usize = 31;

/// One of a head's answers, by its index. For the mark after a word, that is an index into a
/// [`MarkSet`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u8);

impl Label {
    /// The first label of every head: no mark, no capital, or no end of a sentence.
    pub const NONE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl From<bool> for Label {
    fn from(is_set: bool) -> Self {
        Self(is_set.into())
    }
}

/// The labels that a member or a vote chooses from. Every checkpoint stores its set.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MarkSet(Vec<MarkDefinition>);

/// A punctuation mark: its symbol, whether it ends a sentence, and how it is spaced.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkDefinition {
    pub symbol: String,
    pub ends_sentence: bool,
    pub space_before: bool,
    /// Whether the current text was written without this mark, so that the mark cannot be scored.
    #[serde(skip)]
    unlabelled: bool,
}

impl MarkDefinition {
    /// The default definition of `symbol`. It ends a sentence if Unicode says so, and has a space
    /// before it if it is a dash.
    pub fn usual(symbol: &str) -> Self {
        Self {
            symbol: symbol.into(),
            ends_sentence: symbol.starts_with(is_stop),
            space_before: symbol.starts_with(is_dash),
            unlabelled: false,
        }
    }
}

impl Default for MarkSet {
    /// The shared task's six labels.
    fn default() -> Self {
        Self(["0", ",", ".", "?", "-", ":"].map(MarkDefinition::usual).into())
    }
}

impl MarkSet {
    /// Builds a set whose first label is "no mark", followed by `marks`. An opening form such as
    /// `¿` may be listed, but is no label of its own: it comes with its closing mark.
    pub fn new(marks: impl IntoIterator<Item = MarkDefinition>) -> Result<Self> {
        let mut set = Self(vec![MarkDefinition::usual("0")]);
        let mut closing_marks = Vec::new();
        for mark in marks.into_iter().filter(|mark| mark.symbol != "0") {
            let symbol = &mark.symbol;
            if let Some(closing) = symbol.parse().ok().and_then(closing_form) {
                closing_marks.push((mark.symbol, closing));
                continue;
            } else if symbol.chars().count() != 1 || !symbol.starts_with(is_mark) {
                return Err(TextError::new(format!(
                    "{symbol:?} is not one character that ends or divides a sentence; take it out"
                )));
            } else if set.find(symbol).is_some() {
                return Err(TextError::new(format!("{symbol:?} is listed twice")));
            } else if set.len() > MAX_MARKS {
                return Err(TextError::new(format!("list at most {MAX_MARKS} marks")));
            }
            set.0.push(mark);
        }
        if let Some((opening, closing)) =
            closing_marks.iter().find(|pair| set.find(pair.1).is_none())
        {
            return Err(TextError::new(format!(
                "{opening:?} opens what {closing:?} closes; list both, or neither"
            )));
        } else if set.stop() == Label::NONE {
            return Err(TextError::new(
                "no mark ends a sentence; add one that does, such as \".\"",
            ));
        }
        Ok(set)
    }

    /// The definitions of the marks, leaving out the "no mark" label.
    pub fn definitions(&self) -> &[MarkDefinition] {
        &self.0[1..]
    }

    /// The plainest mark that ends a sentence: `.`, or else the first.
    pub fn stop(&self) -> Label {
        let ends = |&mark: &Label| self.ends_sentence(mark);
        self.find(".").filter(ends).or_else(|| self.iter().find(ends)).unwrap_or(Label::NONE)
    }

    /// The labels of a head that knows only whether a sentence ends.
    pub fn only_ends(&self) -> Self {
        Self([Label::NONE, self.stop()].map(|mark| self.0[mark.index()].clone()).into())
    }

    /// The label for a `written` mark: itself, or else the nearest that the set has. As in the
    /// task's data, `!` and `;` are read as a stop.
    pub fn nearest(&self, written: char) -> Label {
        let fallbacks: &[&str] = match written {
            _ if is_dash(written) => &["-", "–", "—", ",", "0"],
            ':' | '：' | '﹕' | '፦' => &[":", "：", ",", "0"],
            '?' | '？' | '﹖' | '؟' | '፧' | '\u{37e}' => &["?", "？", "؟", "፧"],
            ';' | '；' | '؛' | '፤' | '…' => &[],
            _ if is_stop(written) => &[],
            _ => &[",", "，", "、", "،", "፣", "0"],
        };
        let nearest = || fallbacks.iter().find_map(|symbol| self.find(symbol));
        self.find_char(written).or_else(nearest).unwrap_or(self.stop())
    }

    /// The mark that `written` stands for: its Latin form, unless the set has only the local one.
    pub fn meaning(&self, written: char, local_marks: LocalMarks) -> char {
        let latin = local_marks.latin_form(written);
        if self.find_char(written).is_some() && self.find_char(latin).is_none() {
            written
        } else {
            latin
        }
    }

    /// How `mark` is written in a script that has `local_marks`.
    pub fn written(&self, mark: Label, local_marks: LocalMarks) -> String {
        let write = |symbol| match self.find_char(local_marks.latin_form(symbol)) {
            Some(_) => local_marks.local_form(symbol),
            // The set has the script's own mark, as a Greek one may have `;` and no `?`.
            None => symbol,
        };
        self.symbol(mark).chars().map(write).collect()
    }

    fn find_char(&self, symbol: char) -> Option<Label> {
        self.find(symbol.encode_utf8(&mut [0; 4]))
    }

    /// The form that `mark` has before a word, as `?` has `¿`.
    pub fn opening_form(&self, mark: Label) -> Option<char> {
        opening_form(self.symbol(mark))
    }

    /// The label of the mark that `opening` is the opening form of.
    pub fn opened_by(&self, opening: char) -> Option<Label> {
        self.find(closing_form(opening)?)
    }

    /// This set, followed by the marks that only `other` has.
    pub fn joined(&self, other: &Self) -> Result<Self> {
        let more = other.definitions().iter().filter(|mark| self.find(&mark.symbol).is_none());
        Self::new(self.definitions().iter().chain(more).cloned())
    }

    /// All the marks' symbols in a row, such as `,.?`.
    pub fn symbols(&self) -> String {
        self.definitions().iter().map(|mark| mark.symbol.as_str()).collect()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Label> + Clone + use<> {
        (0..self.0.len() as u8).map(Label)
    }

    pub fn symbol(&self, mark: Label) -> &str {
        &self.0[mark.index()].symbol
    }

    pub fn ends_sentence(&self, mark: Label) -> bool {
        self.0[mark.index()].ends_sentence
    }

    pub fn has_space_before(&self, mark: Label) -> bool {
        self.0[mark.index()].space_before
    }

    /// The same set for a text whose writers did not use some of its marks.
    pub fn with_unlabelled(&self, symbols: &[String]) -> Self {
        let mut set = self.clone();
        set.0.iter_mut().for_each(|mark| mark.unlabelled = symbols.contains(&mark.symbol));
        set
    }

    pub fn is_labelled(&self, mark: Label) -> bool {
        !self.0[mark.index()].unlabelled
    }

    /// Returns `mark`, or "no mark" if the text's writers did not use that mark.
    pub fn as_labelled(&self, mark: Label) -> Label {
        if self.is_labelled(mark) { mark } else { Label::NONE }
    }

    /// Like [`Self::parse`], for anything but "no mark".
    pub fn parse_mark(&self, symbol: &str) -> Result<Label> {
        match self.parse(symbol)? {
            Label::NONE => Err(TextError::new(format!("{symbol:?} means no mark; name a mark"))),
            mark => Ok(mark),
        }
    }

    pub fn find(&self, symbol: &str) -> Option<Label> {
        self.iter().find(|&mark| self.symbol(mark) == symbol)
    }

    /// Like [`Self::find`], with an error that lists the labels.
    pub fn parse(&self, symbol: &str) -> Result<Label> {
        self.find(symbol).ok_or_else(|| {
            let known: Vec<_> = self.iter().map(|mark| self.symbol(mark)).collect();
            let mut message = format!("unknown label {symbol:?}; use one of  {}", known.join(" "));
            let could_be_listed = symbol.starts_with(is_mark);
            if could_be_listed {
                message +=
                    "  or add it to the ensemble's `marks` or, with no spec, to the list of marks";
            }
            let mut error = TextError::new(message);
            error.needs_other_marks = could_be_listed;
            error
        })
    }
}
