//! Reads ordinary punctuated text, either as a document or for the case of a document's words.

use virgule_core::{error::Result, refuse};
use virgule_text::{Language, MarkSet, TextKind, align, is_mark, normalise};

use super::{Document, document::LineStarts, rows::TextStyle};

impl Document {
    /// `file` names the text in messages.
    pub fn from_text(text: &str, file: &str, language: &Language, marks: &MarkSet) -> Result<Self> {
        let style = TextStyle {
            language,
            marks,
            text_kind: TextKind::Transcript,
            by_line: None,
            is_tidied: false,
        };
        let (read, line_starts) =
            (style.rows(text).map_err(|e| e.at(file))?, LineStarts::new(text));
        let mut document = Self::of_rows(&read.rows);
        document.origin.file = file.into();
        document.origin.lines = read.offsets.iter().map(|&at| line_starts.line(at)).collect();
        Ok(document)
    }

    /// Takes each word's case from `text`, which may split a few words differently.
    pub(super) fn take_cases(
        &mut self,
        text: &str,
        file: &str,
        language: &Language,
        marks: &MarkSet,
    ) -> Result<()> {
        let mut cased = Self::from_text(text, file, language, marks)?;
        let pairs =
            align(&self.words.iter().collect::<Vec<_>>(), &cased.words.iter().collect::<Vec<_>>());
        // A text with one token for each row is accepted even if few of its tokens count as words.
        let is_word = |token: &&str| !token.chars().all(is_mark);
        let in_step =
            text.split_whitespace().filter(is_word).zip(self.words.iter().filter(is_word));
        let in_step = in_step.filter(|(token, word)| normalise(token).starts_with(word));
        if pairs.len() < self.len() / 2 && in_step.count() < self.len() / 2 {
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
            for (ours, theirs) in pairs {
                self.cases[ours] = cased.cases[theirs];
                let irregular = cased.irregular_spellings.remove(&theirs);
                self.irregular_spellings.extend(irregular.map(|spelling| (ours, spelling)));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use virgule_text::Case;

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
        let (language, marks) = (Language::new("en"), MarkSet::default());
        document
            .take_cases("So ask • the UN and then ask Ann again.", "1.txt", &language, &marks)
            .unwrap();
        assert_eq!(document.cases[2..5], [None, Some(Case::Lower), Some(Case::Upper)]);
        let error =
            document.take_cases("So it is another Text.", "1.txt", &language, &marks).unwrap_err();
        assert!(error.to_string().starts_with("1.txt has only 1 of the 10 words"));
    }
}
