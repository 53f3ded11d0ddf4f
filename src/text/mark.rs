//! The labels: which marks there are, and what each means.

use serde::{Deserialize, Serialize};

use super::character::{is_dash, is_mark, is_stop};
use crate::error::{Error, Result, refuse};

const MAX_MARKS: usize = 31;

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
pub(crate) struct Definition {
    pub symbol: String,
    pub ends_sentence: bool,
    pub space_before: bool,
    /// Whether the text at hand was written without it, so that no score can judge it.
    #[serde(skip)]
    unlabelled: bool,
}

impl Definition {
    /// As Unicode has it, and with a space before a dash.
    pub(crate) fn usual(symbol: &str) -> Self {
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
        Self(["0", ",", ".", "?", "-", ":"].map(Definition::usual).into())
    }
}

impl MarkSet {
    /// "No mark", then `marks`.
    pub(crate) fn new(marks: impl IntoIterator<Item = Definition>) -> Result<Self> {
        let mut set = Self(vec![Definition::usual("0")]);
        for mark in marks.into_iter().filter(|mark| mark.symbol != "0") {
            let symbol = &mark.symbol;
            if symbol.chars().count() != 1 || !symbol.starts_with(is_mark) {
                refuse!(
                    "{symbol:?} is not one character that ends or divides a sentence; take it out"
                );
            } else if set.find(symbol).is_some() {
                refuse!("{symbol:?} is listed twice");
            } else if set.len() > MAX_MARKS {
                refuse!("list at most {MAX_MARKS} marks");
            }
            set.0.push(mark);
        }
        if set.stop() == Mark::NONE {
            refuse!("no mark ends a sentence; add one that does, such as \".\"");
        }
        Ok(set)
    }

    /// Without "no mark".
    pub(crate) fn definitions(&self) -> &[Definition] {
        &self.0[1..]
    }

    /// The plainest mark that ends a sentence: `.`, or else the first.
    pub(crate) fn stop(&self) -> Mark {
        let ends = |&mark: &Mark| self.ends_sentence(mark);
        self.find(".").filter(ends).or_else(|| self.iter().find(ends)).unwrap_or(Mark::NONE)
    }

    /// The labels of a head that knows only whether a sentence ends.
    pub(crate) fn only_ends(&self) -> Self {
        Self([Mark::NONE, self.stop()].map(|mark| self.0[mark.index()].clone()).into())
    }

    /// The label for a `written` mark: itself, or else the nearest that the set has. As in the
    /// task's data, `!` and `;` are read as a stop.
    pub(crate) fn nearest(&self, written: char) -> Mark {
        let kin: &[&str] = match written {
            _ if is_dash(written) => &["-", "–", "—", ",", "0"],
            ':' | '：' | '﹕' | '፦' => &[":", "：", ",", "0"],
            '?' | '？' | '﹖' | '؟' | '፧' | '\u{37e}' => &["?", "？", "؟", "፧"],
            ';' | '；' | '؛' | '፤' | '…' => &[],
            _ if is_stop(written) => &[],
            _ => &[",", "，", "、", "،", "፣", "0"],
        };
        let own = self.find(written.encode_utf8(&mut [0; 4]));
        own.or_else(|| kin.iter().find_map(|symbol| self.find(symbol))).unwrap_or(self.stop())
    }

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
            let other = if symbol.starts_with(is_mark) {
                "  or add it to the ensemble's `marks` (with no spec, --marks)"
            } else {
                ""
            };
            Error::input(format!(
                "unknown label {symbol:?}; use one of  {}{other}",
                known.join(" ")
            ))
        })
    }
}
