//! Reads the marks between two words of dialogue, where several often stand together, as in
//! `—dijo—. ¿Vienes...?`

use virgule_text::{
    Label, MarkSet, TextPiece, WordSpan, closing_form, is_dash, is_line_break, is_mark,
};

/// What the text between two words says.
pub(super) struct Gap {
    /// The mark that counts for the word before the gap.
    pub written: Option<char>,
    /// Whether a dash opens a line of dialogue, so that what came before it has ended.
    pub opens_turn: bool,
}

impl Gap {
    /// Reads the gap after the piece's word. `next` is the word after it.
    pub(super) fn read(piece: &TextPiece, word: &WordSpan, next: &str, marks: &MarkSet) -> Self {
        let text = &piece.text[word.range.end..];
        let written = word.marks.iter().flat_map(|mark| {
            let start = mark.range.start - word.range.end;
            let symbols = piece.text[mark.range.clone()].char_indices();
            symbols.map(move |(at, symbol)| (start + at, marks.meaning(symbol, word.local_marks)))
        });
        let written = written.filter(|(_, symbol)| !symbol.is_whitespace());
        let line_end = text.find(is_line_break).unwrap_or(text.len());
        let opens_turn = !next.starts_with(char::is_lowercase)
            && written.clone().any(|(at, mark)| at > line_end && is_dash(mark));
        let counted = written.filter(|&(at, _)| at < line_end || !opens_turn).map(|(_, mark)| mark);
        // A question mark says the most, and a dash or an ellipsis the least.
        let is_ellipsis = |mark| mark == '…' || (mark == '.' && text.contains(".."));
        let rank = |&mark: &char| match mark {
            '?' => 0,
            _ if is_dash(mark) => 3,
            _ if is_ellipsis(mark) => 2,
            _ => 1,
        };
        Self { written: counted.min_by_key(rank), opens_turn }
    }
}

/// The mark whose opening form stands in `gap`, the text before a word.
pub(super) fn mark_before(gap: &str, marks: &MarkSet) -> Label {
    let opened = gap.chars().filter_map(|opening| marks.opened_by(opening));
    opened.min_by_key(|&mark| marks.symbol(mark) != "?").unwrap_or(Label::NONE)
}

/// Counts the quotes, brackets, marks and other symbols in `gap`. A run such as `...` is one.
pub(super) fn count_symbols(gap: &str) -> u64 {
    let lone = gap.split_whitespace().filter(|token| !token.contains(char::is_alphanumeric));
    let runs = |token: &str| {
        let mut symbols: Vec<_> = token.chars().collect();
        symbols.dedup_by(|a, b| a == b && (is_mark(*a) || closing_form(*a).is_some()));
        symbols.len() as u64
    };
    lone.map(runs).sum()
}
