//! Tells the stretches of a text that are punctuated already from those that are bare.
//!
//! A *run* is the words up to the next mark that the source has. A run is punctuated if it is short
//! and is cased as somebody who writes marks would case it.
//!
//! A longer run that opens so may be one that an earlier pass has left without a mark. The members
//! need not vote as they did then, because a stop that joins its word, as in `B.`, moves all their
//! windows. So such a run is *doubtful*, and stays as it is up to the first mark that they are sure of.

use virgule_text::{TextPiece, WordSpan, is_address};

/// The most words in a punctuated run.
pub(crate) const MAX_RUN: usize = 40;

/// How many words at each end of a longer run may still belong to the punctuated text beside it.
const EDGE: usize = 6;

/// The kind of stretch that a word is in.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Stretch {
    #[default]
    Bare,
    /// It is not known where the punctuated text ends and the bare text begins.
    Edge,
    /// The word is in a doubtful run. If that proves bare, the word is at its edge or inside it.
    Doubtful { is_at_edge: bool },
    /// `next_has_capital` is `None` where the next word is not known.
    Punctuated { next_has_capital: Option<bool> },
    /// The word is in punctuated text and its `!` ends no sentence, as in `Yahoo! is old.`
    ExclaimedName,
}

/// What has been seen of the current text.
#[derive(Default)]
pub(crate) struct StretchFinder {
    words_in_run: usize,
    /// Whether the run opens as one in punctuated text does.
    opens_well: bool,
    is_mid_sentence: bool,
    has_capitals: bool,
    has_marks: bool,
}

impl StretchFinder {
    /// Classifies the first word of `window`, which also holds the words that follow it.
    pub(crate) fn classify(&mut self, window: &[&TextPiece]) -> Stretch {
        let piece = window[0];
        self.has_capitals |= has_capital(piece);
        let before = self.words_in_run;
        let end = window.iter().position(|piece| ends_run(piece));
        let mark = end.filter(|&end| has_mark(window[end]));
        let is_long = before + end.unwrap_or(window.len() - 1) >= MAX_RUN;
        let is_cased = || self.has_capitals || window.iter().any(|piece| has_capital(piece));
        if before == 0 {
            let spelling = piece.spelling();
            let is_lower = spelling.starts_with(char::is_lowercase)
                && !has_capital(piece)
                && !is_address(spelling);
            self.opens_well =
                if is_lower { self.is_mid_sentence && self.has_capitals } else { is_cased() };
        }
        let is_at_edge =
            (self.opens_well && before < EDGE) || (mark.is_some_and(|at| at < EDGE) && is_cased());
        let is_punctuated = self.opens_well && mark.is_some() && !is_long;
        let stretch = if is_punctuated && opens_with_exclaimed_name(window) {
            Stretch::ExclaimedName
        } else if is_punctuated {
            Stretch::Punctuated { next_has_capital: window.get(1).map(|next| has_capital(next)) }
        } else if is_long && self.opens_well && (self.has_marks || mark.is_some()) {
            Stretch::Doubtful { is_at_edge }
        } else if is_long && is_at_edge {
            Stretch::Edge
        } else {
            Stretch::Bare
        };

        self.words_in_run += 1;
        if ends_run(piece) {
            let mut marks = piece.word.iter().flat_map(|word| &word.marks);
            let has_stop = stretch != Stretch::ExclaimedName
                && marks.any(|mark| piece.ends_sentence(mark) == Some(true));
            self.words_in_run = 0;
            self.has_marks |= has_mark(piece);
            self.is_mid_sentence = !has_stop && piece.turns.is_empty();
        }
        stretch
    }
}

/// Whether a word with a capital and a `!` is followed by a run in lower case that ends at a mark.
fn opens_with_exclaimed_name(window: &[&TextPiece]) -> bool {
    let [piece, next, ..] = window else { return false };
    let is_exclaimed = |word: &WordSpan| piece.text[word.range.end..].trim_end() == "!";
    has_capital(piece)
        && piece.word.as_ref().is_some_and(is_exclaimed)
        && next.spelling().starts_with(char::is_lowercase)
        && window[1..].iter().find(|later| ends_run(later)).is_some_and(|last| has_mark(last))
}

fn ends_run(piece: &TextPiece) -> bool {
    has_mark(piece) || !piece.turns.is_empty() || piece.is_last
}

fn has_mark(piece: &TextPiece) -> bool {
    // The stop of a last word such as `U.S.` is its sentence's too.
    let ends_in_stop =
        (piece.is_last || !piece.turns.is_empty()) && piece.spelling().ends_with('.');
    ends_in_stop
        || piece.word.as_ref().is_some_and(|word| word.marks.iter().any(|mark| !mark.is_fixed))
}

fn has_capital(piece: &TextPiece) -> bool {
    piece.spelling().contains(char::is_uppercase)
}

#[cfg(test)]
mod tests {
    use virgule_text::{Language, TextKind, split};

    use super::*;

    #[test]
    fn a_long_run_is_bare_between_its_two_edges() {
        let text = format!("We agree, {}end. So we do. and then", "la ".repeat(49));
        let pieces = split(&text, &Language::default(), TextKind::Recognised).unwrap();
        let pieces = pieces.iter().collect::<Vec<_>>();
        let mut finder = StretchFinder::default();
        let letter =
            |at: usize| match finder.classify(&pieces[at..pieces.len().min(at + MAX_RUN + 1)]) {
                Stretch::Bare | Stretch::Doubtful { is_at_edge: false } => 'b',
                Stretch::Edge | Stretch::Doubtful { is_at_edge: true } => 'e',
                Stretch::Punctuated { .. } | Stretch::ExclaimedName => 'p',
            };
        let found: String = (0..pieces.len()).map(letter).collect();
        assert_eq!(found, format!("ppeeeeee{}eeeeeepppbb", "b".repeat(38)));
    }
}
