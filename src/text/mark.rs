//! The labels: which marks there are, and what each means.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// What follows a word: an index into a [`MarkSet`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Mark(pub(crate) u8);

impl Mark {
    /// No mark, which is the first label of every set.
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// The labels that a member or a vote chooses from. Every checkpoint stores its set.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct MarkSet(Vec<Definition>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Definition {
    symbol: String,
    ends_sentence: bool,
    space_before: bool,
    /// Whether the text at hand was written without it, so that no score can judge it.
    #[serde(skip)]
    unlabelled: bool,
}

impl Default for MarkSet {
    /// The shared task's six labels.
    fn default() -> Self {
        let define = |symbol: &str| Definition {
            symbol: symbol.into(),
            ends_sentence: matches!(symbol, "." | "?"),
            space_before: symbol == "-",
            unlabelled: false,
        };
        Self(["0", ",", ".", "?", "-", ":"].map(define).into())
    }
}

impl MarkSet {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Mark> + Clone + use<> {
        (0..self.0.len() as u8).map(Mark)
    }

    pub(crate) fn symbol(&self, mark: Mark) -> &str {
        &self.0[mark.index()].symbol
    }

    pub(crate) fn ends_sentence(&self, mark: Mark) -> bool {
        self.0[mark.index()].ends_sentence
    }

    pub(crate) fn has_space_before(&self, mark: Mark) -> bool {
        self.0[mark.index()].space_before
    }

    /// The same set for a text whose writers did not use some of its marks.
    pub(crate) fn with_unlabelled(&self, symbols: &[String]) -> Self {
        let mut set = self.clone();
        set.0.iter_mut().for_each(|mark| mark.unlabelled = symbols.contains(&mark.symbol));
        set
    }

    pub(crate) fn is_labelled(&self, mark: Mark) -> bool {
        !self.0[mark.index()].unlabelled
    }

    /// `mark` as the text would have it: none, if it was written without that one.
    pub(crate) fn as_labelled(&self, mark: Mark) -> Mark {
        if self.is_labelled(mark) { mark } else { Mark::NONE }
    }

    /// Like [`Self::parse`], for anything but "no mark".
    pub(crate) fn parse_mark(&self, symbol: &str) -> Result<Mark> {
        match self.parse(symbol)? {
            Mark::NONE => Err(Error::input(format!("{symbol:?} means no mark; name a mark"))),
            mark => Ok(mark),
        }
    }

    pub(crate) fn find(&self, symbol: &str) -> Option<Mark> {
        self.iter().find(|&mark| self.symbol(mark) == symbol)
    }

    /// Like [`Self::find`], with an error that lists the labels.
    pub(crate) fn parse(&self, symbol: &str) -> Result<Mark> {
        self.find(symbol).ok_or_else(|| {
            let known: Vec<_> = self.iter().map(|mark| self.symbol(mark)).collect();
            Error::input(format!("unknown label {symbol:?}; use one of  {}", known.join(" ")))
        })
    }
}
