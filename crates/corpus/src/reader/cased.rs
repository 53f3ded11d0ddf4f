//! Reads ordinary punctuated text, either as a document or for the case of a document's words.

use std::path::Path;

use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_text::{Language, MarkSet, align, is_mark, normalise};

use super::{
    format::InputFormat,
    labelling::{LineEnds, Reader},
    source::Source,
};
use crate::document::Document;

impl Document {
    /// Gives the rows that preparing `text`, the contents of `file`, would give.
    pub fn from_text(text: &str, file: &str, language: &Language, marks: &MarkSet) -> Result<Self> {
        let read = |format| {
            Reader::new(language, marks).read(Source {
                text,
                format,
                lines_before: 0,
                task_rules: None,
            })
        };
        // The readers point at a setting for the format, which only preparing has.
        let rows = InputFormat::detect(Path::new(file), text)
            .and_then(read)
            .map_err(|error| Error::input(error.to_string()).at(file))?;
        let mut document = Self::of_rows(&rows, language, marks).with_lines(&rows, text);
        document.origin.file = file.into();
        Ok(document)
    }

    /// Takes each word's case from `text`, which may split a few words differently.
    pub(crate) fn take_cases(
        &mut self,
        text: &str,
        file: &str,
        language: &Language,
        marks: &MarkSet,
    ) -> Result<()> {
        let rows =
            Reader::new(language, marks).prose(text, LineEnds::Unknown).map_err(|e| e.at(file))?;
        self.take_cases_of(Self::of_rows(&rows, language, marks), text, file)
    }

    /// `cased` holds the rows of `text`.
    pub(crate) fn take_cases_of(&mut self, mut cased: Self, text: &str, file: &str) -> Result<()> {
        let pairs =
            align(&self.words.iter().collect::<Vec<_>>(), &cased.words.iter().collect::<Vec<_>>());
        // A text with one token for each row is accepted even if few of its tokens count as words.
        let is_word = |token: &&str| !token.chars().all(is_mark);
        let in_step =
            text.split_whitespace().filter(is_word).zip(self.words.iter().filter(is_word));
        let in_step = in_step.filter(|(token, word)| normalise(token).starts_with(word));
        if pairs.len() < self.len() / 2 && in_step.count() < self.len() / 2 {
            refuse!(
                "{file} has only {} of the {} words of {}; give each TSV file its own text, or none",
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
        let mut take =
            |text| document.take_cases(text, "1.txt", &Language::new("en"), &MarkSet::default());
        let error = take("So it is another Text.").unwrap_err();
        assert!(error.to_string().starts_with("1.txt has only 1 of the 10 words"), "{error}");
        take("So ask • the UN and then ask Ann again.").unwrap();
        assert_eq!(document.cases[2..5], [None, Some(Case::Lower), Some(Case::Upper)]);
    }

    #[test]
    fn a_word_keeps_the_line_of_its_file() {
        let document = read("# A title\r\n\r\nSo [door slams] we—\r\nleft.");
        assert_eq!((0..5).map(|row| document.line(row)).collect::<Vec<_>>(), [1, 1, 3, 3, 4]);
    }
}
