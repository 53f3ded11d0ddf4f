//! Carries the written forms of `virgule_text` into the pipeline. [`RoleReader`] tells the rules
//! which words belong together, and [`NumberWriter`] then joins and rewrites them.

use virgule_text::{
    FORM_CONTEXT, Form, FormFinder, Gap, GivenMark, Language, Rewrite, SpokenWord, TextPiece,
    WordRole, is_line_break, is_one_space,
    revise::{RewriteKind, Rewriting},
};
use virgule_transcript::{Edit, splice};

use super::finished_piece::FinishedPiece;

/// The most words that are held back, so that endless counting still flows through.
const MAX_HELD: usize = 256;

/// After this many words that are in no form, no later word changes the forms before them.
const QUIET_WORDS: usize = 4;

/// The words that tell whether a number goes on: a word, a link such as `and`, and one more.
pub(crate) const NUMBER_HORIZON: usize = 3;

/// What to say of a language whose numbers cannot be read.
pub(crate) const DIGIT_LANGUAGES: &str =
    "digits can be written for da, de, en, es, fr, it, nl and pt";

pub(crate) fn has_digits(language: &Language) -> bool {
    FormFinder::new(language).knows_numbers()
}

/// The words around those that are being decided.
struct Surroundings {
    finder: FormFinder,
    words: Vec<SpokenWord>,
    /// How many of `words` are done with, and are kept only as context.
    done: usize,
}

impl Surroundings {
    fn new(language: &Language) -> Self {
        Self { finder: FormFinder::new(language), words: Vec::new(), done: 0 }
    }

    /// Starts afresh if the language has changed.
    fn follow(&mut self, language: &Language) {
        let known = self.finder.language();
        if known != language || known.tag != language.tag {
            *self = Self::new(language);
        }
    }

    fn advance(&mut self, count: usize) {
        self.done += count;
        let stale = self.done.saturating_sub(FORM_CONTEXT);
        self.words.drain(..stale);
        self.done -= stale;
    }
}

pub(crate) struct RoleReader(Surroundings);

impl RoleReader {
    pub(crate) fn new() -> Self {
        Self(Surroundings::new(&Language::default()))
    }

    /// The role of the first word of `window`. It must be asked once about every word, in order.
    pub(crate) fn role(&mut self, window: &[&TextPiece], language: &Language) -> WordRole {
        let around = &mut self.0;
        around.follow(language);
        for piece in window.iter().take(FORM_CONTEXT).skip(around.words.len() - around.done) {
            around.words.push(around.finder.read(piece, Gap::after(piece)));
        }
        let role = around.finder.role(&around.words, around.done);
        around.advance(1);
        role
    }
}

pub(crate) struct NumberWriter {
    /// Whether the output keeps the source's lines, so that no word may move to another.
    keeps_lines: bool,
    around: Surroundings,
    /// The pieces of the words that are not done with.
    held: Vec<FinishedPiece>,
}

impl NumberWriter {
    pub(crate) fn new(keeps_lines: bool) -> Self {
        Self { keeps_lines, around: Surroundings::new(&Language::default()), held: Vec::new() }
    }

    /// Takes the next piece, and adds to `out` the pieces that no later word can change.
    pub(crate) fn push(
        &mut self,
        finished: FinishedPiece,
        language: &Language,
        out: &mut Vec<FinishedPiece>,
    ) {
        let around = &mut self.around;
        around.follow(language);
        let gap = gap_after(&finished);
        let mut word = around.finder.read(&finished.piece, gap);
        word.is_inside_name = gap != Gap::End && is_inside_name(&finished);
        around.words.push(word);
        self.held.push(finished);
        let is_quiet = around.words.iter().rev().take(QUIET_WORDS).all(|word| !word.may_be_in_form);
        if gap == Gap::End {
            self.release(self.held.len(), out);
        } else if is_quiet {
            // The last name may yet be the start of an address.
            let before = &around.words[around.done..around.words.len() - 1];
            let due = before.iter().rposition(|word| !word.is_inside_name).map_or(0, |at| at + 1);
            self.release(due, out);
        } else if self.held.len() >= MAX_HELD {
            self.release(self.held.len() - 2 * FORM_CONTEXT, out);
        }
    }

    /// Adds the first `count` held pieces to `out`, and the rest of a form that starts among them.
    fn release(&mut self, mut count: usize, out: &mut Vec<FinishedPiece>) {
        let Surroundings { finder, words, done } = &self.around;
        let done = *done;
        let has_forms = words[done..].iter().any(|word| word.may_be_in_form);
        let mut forms = if has_forms { finder.find(words) } else { Vec::new() };
        forms.retain(|form| (done..done + count).contains(&form.words.start));
        count = count.max(forms.last().map_or(0, |form| form.words.end - done));
        forms.retain(|form| self.may_rewrite(form));

        let mut pieces = self.held.drain(..count);
        let mut next = done;
        for rewrite in forms.into_iter().flat_map(|form| form.rewrites) {
            out.extend(pieces.by_ref().take(rewrite.words.start - next));
            next = rewrite.words.end;
            let joined = pieces.by_ref().take(rewrite.words.len()).reduce(join);
            out.extend(joined.map(|joined| rewritten(joined, rewrite)));
        }
        out.extend(pieces);
        self.around.advance(count);
    }

    /// A form stays in words if it crosses a line that must stay, or if the vocabulary spells it. An
    /// address may have the vocabulary's names in it.
    fn may_rewrite(&self, form: &Form) -> bool {
        let piece = |index: usize| &self.held[index - self.around.done];
        let wraps = |index: usize| piece(index).piece.text.contains(is_line_break);
        let is_wrapped = |rewrite: &Rewrite| {
            let last = rewrite.words.end - 1;
            (rewrite.words.start..last).any(wraps)
                || piece(last).piece.spelling().contains(is_line_break)
        };
        let is_listed = |index: usize| {
            let FinishedPiece { piece, word_edit, .. } = piece(index);
            let has_spelling = word_edit.as_ref().is_some_and(|edit| edit.listed.is_some());
            piece.word.as_ref().is_some_and(|word| word.correction.is_some())
                || (has_spelling && self.around.words[index].may_be_in_form)
        };
        let crosses_line = self.keeps_lines && form.rewrites.iter().any(is_wrapped);
        !crosses_line && (form.is_address() || !form.words.clone().any(is_listed))
    }
}

/// Whether a phrase or a correction of the vocabulary goes on after the piece's word.
fn is_inside_name(FinishedPiece { piece, word_edit, .. }: &FinishedPiece) -> bool {
    let (Some(word), Some(edit)) = (&piece.word, word_edit) else { return false };
    word.marks.is_empty()
        && (edit.is_inside_name || word.given_mark == Some(GivenMark::Written(String::new())))
}

/// What follows the piece's word in the output.
fn gap_after(finished: &FinishedPiece) -> Gap {
    let FinishedPiece { piece, edits, .. } = finished;
    let Some(word) = &piece.word else { return Gap::End };
    if finished.ends_sentence() || piece.is_cut_off() {
        return Gap::End;
    }
    let after: Vec<_> =
        edits.iter().filter(|edit| edit.range.start >= word.range.end).cloned().collect();
    let is_bare = is_one_space(&splice(&piece.text, &after)[word.range.end..]);
    let is_dictated = matches!(word.given_mark, Some(GivenMark::Written(_)));
    if is_bare && !is_dictated { Gap::Space } else { Gap::Mark }
}

/// Makes one piece of two. It has the second one's vote.
fn join(mut first: FinishedPiece, mut second: FinishedPiece) -> FinishedPiece {
    let shift = first.piece.text.len();
    for Edit { range, text, .. } in second.edits {
        first.edits.push(Edit::new(range.start + shift..range.end + shift, text));
    }
    if let (Some(joined), Some(opening)) = (&mut second.word_edit, &first.word_edit) {
        joined.mark_before = joined.mark_before.max(opening.mark_before);
    }
    first.word_edit = second.word_edit;
    first.piece.join(second.piece);
    first
}

/// Replaces the piece's word, and any spelling that the vocabulary has given it.
fn rewritten(mut finished: FinishedPiece, Rewrite { kept, text, .. }: Rewrite) -> FinishedPiece {
    let Some(word) = &mut finished.piece.word else { return finished };
    word.correction = None;
    let range = word.range.start + kept..word.range.end;
    let slot = word.slot;
    let written = finished.respell(range.clone(), slot, &text);
    finished.edits.push(Edit::new(range.start..slot, written));
    finished.sort_edits();
    if text != finished.piece.text[range.clone()] {
        finished.rewritings.push(Rewriting { kind: RewriteKind::Number, range, after: text });
    }
    finished
}
