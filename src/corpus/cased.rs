//! Ordinary punctuated text as a document, and as the source of a document's capitals.

use super::Document;
use crate::{
    error::{Result, refuse},
    text::{Case, Language, Mark, MarkSet, Piece, Word, align, is_dash, is_line_break, split},
};

/// Out of ten: how many lines must end in a mark for a file to have a sentence a line, and how many
/// of a TSV's words its text must have.
const NEARLY_ALL: usize = 9;

impl Document {
    /// Labels each word with the first mark after it. `file` names the text in messages.
    pub(crate) fn from_text(
        text: &str,
        file: &str,
        language: &Language,
        marks: &MarkSet,
    ) -> Result<Self> {
        let pieces = split(text, language).map_err(|e| e.at(file))?;
        let words: Vec<_> =
            pieces.iter().filter_map(|piece| Some((piece, piece.word.as_ref()?))).collect();
        let line_ends = words.iter().filter(|(piece, _)| piece.text.contains(is_line_break));
        let closed = line_ends
            .clone()
            .filter(|(piece, word)| !word.marks.is_empty() || piece.spelling().ends_with('.'));
        let by_line = closed.count() * 10 >= line_ends.count() * NEARLY_ALL;

        let mut document = Self::default();
        document.layout.file = file.into();
        let mut opens_sentence = true;
        for (index, &(piece, word)) in words.iter().enumerate() {
            let next = words.get(index + 1).map(|(piece, _)| piece.spelling());
            let mark = first_mark(piece, word, marks);
            let is_stop = mark.is_some_and(|mark| marks.ends_sentence(mark));
            let ends = match next {
                None => true,
                Some(_) if by_line && piece.text.contains(is_line_break) => true,
                Some(next) => {
                    !piece.turns.is_empty() || (is_stop && !next.starts_with(char::is_lowercase))
                }
            };
            document.words.push(&word.normal);
            document.ends.push(ends);
            document.marks.push(mark.or(marks.find(".").filter(|_| ends)).unwrap_or(Mark::NONE));
            // A sentence's first capital says nothing about its word.
            document.cases.push((!opens_sentence).then(|| Case::of(piece.spelling())));
            opens_sentence = ends;
        }
        // Text that was lowered, like much that is prepared for recognisers, has no case to teach.
        if !text.contains(char::is_uppercase) {
            document.cases.clear();
        }
        Ok(document)
    }

    /// Takes each word's case from `cased`, which may split a few words differently.
    pub(super) fn take_cases(&mut self, cased: &Self) -> Result<()> {
        let pairs =
            align(&self.words.iter().collect::<Vec<_>>(), &cased.words.iter().collect::<Vec<_>>());
        if pairs.len() < self.len() * NEARLY_ALL / 10 {
            refuse!(
                "{} has only {} of the {} words of {}; give each TSV file its own text, or \
                 none",
                cased.file(),
                pairs.len(),
                self.len(),
                self.file()
            );
        }
        if !cased.cases.is_empty() {
            self.cases = vec![None; self.len()];
            pairs.into_iter().for_each(|(ours, theirs)| self.cases[ours] = cased.cases[theirs]);
        }
        Ok(())
    }
}

/// As in the task's data, a mark that the set lacks is read as a dash or a stop.
fn first_mark(piece: &Piece, word: &Word, marks: &MarkSet) -> Option<Mark> {
    let symbol = piece.text[word.marks.first()?.range.clone()].trim_start().chars().next()?;
    let nearest = if is_dash(symbol) { "-" } else { "." };
    marks.find(symbol.encode_utf8(&mut [0; 4])).or(marks.find(nearest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Document {
        Document::from_text(text, "1.txt", &Language::new("en"), &MarkSet::default()).unwrap()
    }

    fn rows(text: &str) -> String {
        read(text).to_tsv(&MarkSet::default()).replace('\t', "").replace('\n', " ")
    }

    #[test]
    fn text_gives_the_tasks_rows() {
        let expected = "well0, mr.00 lee0- we00 won0. did00 you1? i00 left00 the00 u.s.1. go1. ";
        assert_eq!(rows("Well, Mr. Lee – we won; did you?\nI left the U.S.\nGo!\n"), expected);
        assert_eq!(
            rows("\u{feff}Well, Mr. Lee – we won; did you?\r\n\r\nI left the U.S.\r\nGo"),
            expected
        );
    }

    #[test]
    fn a_wrapped_line_ends_no_sentence() {
        assert_eq!(rows("We met\nMr.\nLee. He\nleft."), "we00 met00 mr.00 lee1. he00 left1. ");
    }

    #[test]
    fn first_words_and_lowered_text_teach_no_case() {
        let expected = [None, Some(Case::Lower), Some(Case::Upper), None, Some(Case::Capital)];
        assert_eq!(read("Ask the UN. Ask Ann.").cases, expected);
        assert!(read("ask the un.").cases.is_empty());
    }

    #[test]
    fn rows_take_their_case_from_text_that_matches() {
        let words = "so ask • the un and then ask ann again".split(' ').collect();
        let mut document = Document { words, ..Document::default() };
        document.take_cases(&read("So ask • the UN and then ask Ann again.")).unwrap();
        assert_eq!(document.cases[2..5], [None, Some(Case::Lower), Some(Case::Upper)]);
        let error = document.take_cases(&read("So it is another Text.")).unwrap_err();
        assert!(error.to_string().starts_with("1.txt has only 1 of the 10 words"));
    }
}
