//! Turns the vote on a word into edits: which mark the word can take, how the mark is spaced, and
//! which letters are capitalised.

use std::sync::Arc;

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::{
    Bond, Case, GivenMark, Label, Language, MarkSet, TextPiece, WordRole, WordSpan, WrittenMark,
    escapes, is_line_break, is_stop, lexicon::Lexicon, revise::respell,
};
use virgule_transcript::{Edit, Format};

use super::stretches::Stretch;
use crate::punctuate::{options::Options, voters::WordVote};

/// The probability that a mark needs in order to be inserted at the edge of a bare stretch, or as
/// the first in a doubtful one.
const SURE: f32 = 0.7;

/// The probability that a mark needs in order to divide words that could be one number.
const DIVIDES_NUMBER: f32 = 0.9;

/// If a sentence's end is this probable, a casing head may take the next word for a first one.
const NEAR_END: f32 = 0.05;

/// What the words around a word say about it.
pub(crate) struct WordContext {
    pub stretch: Stretch,
    /// How the user's vocabulary spells the word.
    pub spelling: Option<String>,
    /// Whether a phrase of that vocabulary goes on after the word.
    pub is_inside_phrase: bool,
    pub role: WordRole,
    /// Whether a long silence follows the word.
    pub falls_silent: bool,
}

/// The decision for one word, which also applies to every copy of that word.
#[derive(Debug, Clone)]
pub(crate) struct WordEdit {
    pub vote: WordVote,
    /// The voted mark, or its replacement if that mark cannot be used.
    pub mark: Label,
    /// The mark whose opening form is put before the word.
    pub mark_before: Label,
    /// Whether the mark is inserted. False if the source already has a mark that is kept.
    inserts: bool,
    pub ends_sentence: bool,
    /// Whether the word belongs with the next, and whether that is because the vocabulary says so.
    pub is_inside_phrase: bool,
    pub is_inside_name: bool,
    /// The spelling that the vocabulary gives the word.
    pub listed: Option<String>,
    role: WordRole,
    /// Whether the word is in a stretch that is punctuated already.
    pub is_punctuated: bool,
    position: Position,
}

/// A word's position in its sentence, in the output and in the source.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Position {
    opens_sentence: bool,
    /// Whether the word may be capitalised only because of a full stop that has been removed.
    follows_removed_stop: bool,
    /// Whether a sentence might have ended before the word, and has not.
    follows_near_end: bool,
    /// Whether a mark has been inserted since the source's last one.
    follows_new_mark: bool,
}

impl Position {
    pub(crate) const FIRST: Self = Self {
        opens_sentence: true,
        follows_removed_stop: false,
        follows_near_end: false,
        follows_new_mark: false,
    };
}

pub(crate) struct EditRules {
    options: Options,
    pub language: Language,
    pub marks: MarkSet,
    allowed: Vec<Label>,
    pub lexicon: Arc<Lexicon>,
}

/// Returns the marks that `options` allows, including the label for no mark.
pub(crate) fn allowed_marks(options: &Options, marks: &MarkSet) -> Result<Vec<Label>> {
    let Some(listed) = &options.marks else { return Ok(marks.iter().collect()) };
    let symbols = marks.symbols();
    let is_known =
        |c: char| c.is_whitespace() || symbols.contains(c) || marks.opened_by(c).is_some();
    if let Some(unknown) = listed.chars().find(|&c| !is_known(c)) {
        refuse!(Setting::Marks =>
            "the ensemble does not know the mark {unknown:?}; choose from {symbols:?}"
        );
    }
    Ok(marks.iter().filter(|&m| m == Label::NONE || listed.contains(marks.symbol(m))).collect())
}

impl EditRules {
    pub(crate) fn new(options: &Options, marks: &MarkSet, lexicon: Arc<Lexicon>) -> Result<Self> {
        Ok(Self {
            options: options.clone(),
            language: Language::default(),
            marks: marks.clone(),
            allowed: allowed_marks(options, marks)?,
            lexicon,
        })
    }

    /// Decides the edit for the word at `position`, and advances `position` to the next word.
    pub(crate) fn decide(
        &self,
        piece: &TextPiece,
        word: &WordSpan,
        mut vote: WordVote,
        WordContext { stretch, spelling, is_inside_phrase, role, falls_silent }: WordContext,
        position: &mut Position,
    ) -> WordEdit {
        let is_inside_form = match role.bond {
            Bond::None => false,
            Bond::Likely => vote.probabilities[Label::NONE.index()] > 1. - DIVIDES_NUMBER,
            Bond::Firm => true,
        };
        let is_inside_name = is_inside_phrase;
        let is_inside_phrase = is_inside_name || (is_inside_form && !falls_silent);
        let kept = word.marks.iter().rfind(|written| self.keeps(piece, written));
        let is_bare = kept.is_none() && !matches!(stretch, Stretch::Punctuated { .. });
        let ends_turn = !piece.turns.is_empty()
            || (falls_silent && is_bare && !is_inside_phrase)
            || word.given_mark == Some(GivenMark::SentenceEnd);
        let mut mark = self.choose(&vote, ends_turn);
        let must_be_sure = match stretch {
            Stretch::Doubtful { .. } if !position.follows_new_mark => {
                // The vote's capitals could differ from those of an earlier pass too. A word that
                // loses its own capitals has no others.
                if !self.recases(piece.spelling()) {
                    vote.case = None;
                }
                true
            }
            Stretch::Doubtful { is_at_edge } => is_at_edge,
            _ => stretch == Stretch::Edge,
        };
        let is_unsure = must_be_sure && vote.probabilities[Label::NONE.index()] > 1. - SURE;
        if word.number_continues || is_inside_phrase || (is_unsure && !ends_turn) {
            mark = Label::NONE;
        }
        let is_punctuated = matches!(stretch, Stretch::Punctuated { .. } | Stretch::ExclaimedName);
        let as_written = match (stretch, kept) {
            (Stretch::ExclaimedName, _) | (Stretch::Punctuated { .. }, None) => Some(false),
            (Stretch::Punctuated { next_has_capital }, Some(written)) => {
                piece.ends_sentence(written).or(next_has_capital)
            }
            (Stretch::Bare | Stretch::Edge | Stretch::Doubtful { .. }, _) => {
                kept.and_then(|written| piece.ends_sentence(written))
            }
        };
        let mut ends_sentence = ends_turn || as_written.unwrap_or(self.marks.ends_sentence(mark));
        if let Some(GivenMark::Written(symbols)) = &word.given_mark {
            mark = self.marks.find(symbols).unwrap_or(Label::NONE);
            ends_sentence = symbols.contains(is_stop) || !piece.turns.is_empty();
        } else if word.given_mark == Some(GivenMark::CommaIfVoted) && mark != Label::NONE {
            mark = self.marks.find(",").unwrap_or(Label::NONE);
            ends_sentence = !piece.turns.is_empty();
        }
        let had_stop = word.marks.last().is_some_and(|m| piece.ends_sentence(m) != Some(false));
        let inserts = kept.is_none() && (!is_punctuated || word.given_mark.is_some());
        let next = Position {
            opens_sentence: ends_sentence
                || (position.opens_sentence && self.is_clitic(piece, word)),
            follows_removed_stop: had_stop && !ends_sentence && kept.is_none(),
            follows_near_end: !ends_sentence && self.nearly_ends(&vote, mark),
            follows_new_mark: inserts
                && (position.follows_new_mark || !self.typeset(piece, mark).is_empty()),
        };
        let mut position = std::mem::replace(position, next);
        position.opens_sentence &= !self.is_clitic(piece, word);
        WordEdit {
            vote,
            mark,
            mark_before: Label::NONE,
            inserts,
            ends_sentence,
            is_inside_phrase,
            is_inside_name,
            listed: spelling,
            role,
            is_punctuated,
            position,
        }
    }

    /// Whether a sentence's end, or a colon before a quotation, was probable and `mark` is neither.
    fn nearly_ends(&self, vote: &WordVote, mark: Label) -> bool {
        let ends = |&mark: &Label| self.marks.ends_sentence(mark) || self.marks.symbol(mark) == ":";
        let probabilities =
            self.marks.iter().filter(ends).map(|end| vote.probabilities[end.index()]);
        !ends(&mark) && probabilities.sum::<f32>() >= NEAR_END
    }

    /// Whether the word leaves a sentence's capital to the next one, as in Dutch `'s Avonds`.
    fn is_clitic(&self, piece: &TextPiece, word: &WordSpan) -> bool {
        piece.text[..word.range.start].ends_with(['\'', '’', '‘'])
            && self.language.clitics.contains(&word.normal)
    }

    /// Whether a word is in capitals that give way to the vote's.
    fn recases(&self, spelling: &str) -> bool {
        self.options.recase && !spelling.contains(char::is_lowercase)
    }

    /// Whether the source's own marks are taken out.
    pub(crate) fn repunctuates(&self) -> bool {
        self.options.repunctuate
    }

    /// Whether a dictated line break can be written into the source.
    pub(crate) fn may_add_lines(&self) -> bool {
        self.options.format == Format::Text && !self.options.lines
    }

    /// Gives `spelling` a capital if the word that it stands for opens a sentence.
    pub(crate) fn in_position(&self, spelling: &str, word_edit: &WordEdit) -> String {
        if word_edit.position.opens_sentence && !self.options.no_case {
            self.language.of_word(spelling).capitalise_first_word(spelling)
        } else {
            spelling.into()
        }
    }

    pub(crate) fn allows(&self, mark: Label) -> bool {
        self.allowed.contains(&mark)
    }

    /// Whether `mark` would be written after the piece's word, if it were chosen.
    pub(crate) fn would_write(&self, piece: &TextPiece, word_edit: &WordEdit, mark: Label) -> bool {
        word_edit.inserts && !self.typeset(piece, mark).is_empty()
    }

    /// Whether the source has `mark` after the piece's word, and keeps it.
    pub(crate) fn keeps_mark(&self, piece: &TextPiece, mark: Label) -> bool {
        let mut marks = piece.word.iter().flat_map(|word| &word.marks);
        marks.any(|written| {
            self.keeps(piece, written)
                && piece.text[written.range.clone()].contains(self.marks.symbol(mark))
        })
    }

    /// Whether the source ends a sentence after the piece's word, with a mark that stays.
    pub(crate) fn keeps_stop(&self, piece: &TextPiece) -> bool {
        let mut marks = piece.word.iter().flat_map(|word| &word.marks);
        marks.any(|mark| self.keeps(piece, mark) && piece.ends_sentence(mark) == Some(true))
    }

    /// The edits of `piece`, in order. None lies beyond [`WordSpan::end`].
    pub(crate) fn edits(
        &self,
        piece: &TextPiece,
        word: &WordSpan,
        word_edit: &WordEdit,
    ) -> Vec<Edit> {
        let spelling = piece.spelling();
        let cased = self.case(spelling, word, word_edit);
        let escapes: Vec<_> = escapes(spelling).map(|(range, _)| range).collect();
        let is_escaped = |offset: usize| {
            let next = escapes.get(escapes.partition_point(|range| range.end <= offset));
            next.is_some_and(|range| range.start <= offset)
        };
        let letters = spelling.char_indices().zip(cased.chars());
        let changed = letters.filter(|((offset, old), new)| old != new && !is_escaped(*offset));
        let mut edits: Vec<_> = changed
            .map(|((offset, old), new)| {
                let start = word.range.start + offset;
                Edit::new(start..start + old.len_utf8(), new)
            })
            .collect();

        let (kept, removed): (Vec<_>, Vec<_>) =
            word.marks.iter().partition(|m| self.keeps(piece, m));
        let text = match &word.given_mark {
            _ if !word_edit.inserts || !kept.is_empty() => String::new(),
            Some(GivenMark::Written(symbols)) if word_edit.mark == Label::NONE => {
                let is_spaced = symbols.starts_with(|c| self.language.spaced_marks.contains(c));
                if is_spaced { format!("\u{a0}{symbols}") } else { symbols.clone() }
            }
            _ => self.typeset(piece, word_edit.mark),
        };
        if matches!(removed[..], [only] if piece.text[only.range.clone()] == text) {
            return edits;
        }
        edits.extend(removed.iter().map(|m| Edit::new(m.range.clone(), "")));
        if !text.is_empty() {
            edits.push(Edit::new(word.slot..word.slot, text));
        }
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        edits
    }

    /// Returns the voted mark if it can be used. Otherwise returns the most probable allowed mark,
    /// preferring one that ends a sentence if the voted mark does or the speaker's turn ends.
    fn choose(&self, vote: &WordVote, ends_turn: bool) -> Label {
        // In the shared task's data a sentence can end in a colon, so a voted colon is kept.
        let voted = if self.marks.symbol(vote.mark) == ":" { None } else { vote.ends };
        let ends = ends_turn || voted.unwrap_or(self.marks.ends_sentence(vote.mark));
        let fits = |mark: Label| self.marks.ends_sentence(mark) == ends;
        let rank =
            |&mark: &Label| (fits(mark), mark == vote.mark, vote.probabilities[mark.index()]);
        // If the full stop is not allowed, a statement must not become a question instead.
        let has_stop = self.allowed.contains(&self.marks.stop());
        let is_usable =
            |&mark: &Label| has_stop || mark == vote.mark || !self.marks.ends_sentence(mark);
        let candidates = self.allowed.iter().copied().filter(is_usable);
        let best = candidates.reduce(|a, b| if rank(&b) > rank(&a) { b } else { a });
        best.unwrap_or(Label::NONE)
    }

    fn keeps(&self, piece: &TextPiece, written: &WrittenMark) -> bool {
        let text = &piece.text[written.range.clone()];
        let is_a_column =
            self.options.format.has_columns() && text.starts_with(char::is_whitespace);
        !self.options.repunctuate || written.is_fixed || is_a_column || text.contains(is_line_break)
    }

    /// Returns the text to insert for `mark` after the piece's word, with any space before it.
    fn typeset(&self, piece: &TextPiece, mark: Label) -> String {
        let Some(word) = &piece.word else { return String::new() };
        let spelling = piece.spelling();
        let symbol = self.marks.symbol(mark);
        // The full stop in `B.` or `21.` may already be the one that ends the sentence.
        let is_in_doubt =
            |word: &str| word.chars().count() == 1 || word.ends_with(char::is_numeric);
        let is_second_mark = spelling
            .strip_suffix('.')
            .is_some_and(|word| symbol == "." || is_in_doubt(word))
            || (spelling.ends_with('-') && !(self.language.suspends_compounds && symbol == ","));
        // Only `?` closes `¿`, whatever the script of the word before it.
        let is_paired =
            self.language.has_opening_marks() && self.marks.opening_form(mark).is_some();
        let written =
            if is_paired { symbol.into() } else { self.marks.written(mark, word.local_marks) };
        if mark == Label::NONE || is_second_mark {
            String::new()
        } else if self.marks.has_space_before(mark) {
            format!(" {written}")
        } else if self.language.spaced_marks.contains(symbol) {
            // With a no-break space, no line starts with the mark.
            format!("\u{a0}{written}")
        } else {
            written
        }
    }

    /// Returns `spelling` with its capitals restored. The result has the same number of characters,
    /// and only letters differ.
    fn case(&self, spelling: &str, word: &WordSpan, word_edit: &WordEdit) -> String {
        if self.options.no_case || (word_edit.role.is_unit && word_edit.listed.is_none()) {
            return spelling.into();
        }
        let rules = self.language.of_word(spelling);
        let Position { opens_sentence, follows_removed_stop, follows_near_end, .. } =
            word_edit.position;
        let is_all_caps = self.recases(spelling);
        let only_opened_sentence = word_edit.listed.is_none()
            && follows_removed_stop
            && !spelling.chars().skip(1).any(char::is_uppercase);
        let plain = if is_all_caps || only_opened_sentence {
            rules.lower(spelling)
        } else {
            spelling.into()
        };
        let cased = if let Some(listed) = &word_edit.listed {
            respell(&plain, listed, rules)
        } else if word_edit.is_punctuated && !is_all_caps {
            return spelling.into();
        } else {
            let is_hummed =
                word.normal.split_once('-').is_some_and(|(first, _)| rules.fillers.contains(first));
            let case = match word_edit.vote.case {
                _ if word_edit.role.is_spelled_letter => Case::Upper,
                _ if rules.always_capitalised.contains(&word.normal) => Case::Capital,
                // A casing head is not trained on the first words of sentences, so its prediction
                // for an opening interjection is only a guess. `Mm-mm` is no name anywhere.
                _ if (opens_sentence || is_hummed) && rules.is_interjection(&word.normal) => {
                    Case::Lower
                }
                // So is its capital where it has taken the word for a first one.
                Some(Case::Capital) if follows_near_end && rules.is_no_name(&word.normal) => {
                    Case::Lower
                }
                voted => voted.unwrap_or(Case::Lower),
            };
            self.lexicon.apply(&plain, case, &self.language)
        };
        if opens_sentence { rules.capitalise_first_word(&cased) } else { cased }
    }
}
