//! The task's rows: `token<TAB>sentence end<TAB>mark`. Tokens are opaque, so there is no quoting.
//! A fourth column holds the mark before the word, in a language that has such marks.

use std::{fs, path::Path};

use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_text::{Label, MarkSet, closing_form};

use super::document::{Document, quote};

/// This matches the longest text without a space that `punctuate` accepts.
const MAX_ROW_BYTES: usize = 1 << 20;

const COLUMNS: &str = "token, sentence end (0 or 1) and mark, separated by tabs";

impl Document {
    /// Reads rows of three columns, or of tokens alone. `file` names the text in messages.
    pub fn parse(text: &str, file: &str, marks: &MarkSet) -> Result<Self> {
        let mut document = Self::default();
        document.origin.file = file.into();
        for (index, line) in text.split('\n').enumerate() {
            // Spreadsheets pad rows with empty cells, and joined files keep their byte order marks.
            let row = line.trim_start_matches('\u{feff}').trim_ascii_end();
            if row.is_empty() {
                document.origin.blank_lines.push(document.len() as u32);
            } else {
                document.push_row(row, marks).map_err(|e| e.at(format!("{file}:{}", index + 1)))?;
            }
        }
        if document.origin.tokens_alone && document.is_running_text() {
            refuse!(
                "{file}: this is running text, and not one token a row; give it to \
                 `virgule punctuate`, or make rows of it with `virgule corpus prepare`"
            );
        }
        if !document.marks_before.is_empty() {
            document.marks_before.resize(document.len(), Label::NONE);
        }
        // Blank lines at the end come before no row.
        let rows = document.len() as u32;
        document.origin.blank_lines.retain(|&before| before < rows);
        Ok(document)
    }

    /// A token may have a space in it, as `1 000` does, but few have.
    fn is_running_text(&self) -> bool {
        let words = self.words.iter().flat_map(|token| token.split(' '));
        words.filter(|word| word.contains(char::is_alphabetic)).count() > 2 * self.len()
    }

    fn push_row(&mut self, row: &str, marks: &MarkSet) -> Result<()> {
        if row.len() > MAX_ROW_BYTES && !row.contains('\r') {
            refuse!("a row is at most 1 MiB, and holds one word: {COLUMNS}");
        }
        let row = self.take_mark_before(row, marks)?;
        // Rows are short, so a plain scan beats a vectorised search.
        let tab = row.bytes().position(|byte| byte == b'\t');
        if self.len() == 0 {
            self.origin.tokens_alone = tab.is_none();
        }
        let (token, (end, mark)) = match (tab, self.origin.tokens_alone) {
            (Some(0), _) => refuse!("the token is empty; a row is {COLUMNS}"),
            (Some(tab), false) => (&row[..tab], labels(&row[tab + 1..], marks)?),
            (None, true) => (lone_token(row, marks)?, (false, Label::NONE)),
            (None, false) => refuse!("{} has 1 column, not 3: {COLUMNS}", quote(row)),
            (Some(_), true) => refuse!(
                "this row has labels but the first, {}, has none; remove any title, \
                 and give every row {COLUMNS}",
                quote(&self.words[0])
            ),
        };
        self.words.push(token);
        self.ends.push(end);
        self.marks.push(mark);
        Ok(())
    }

    /// Reads the row's fourth column if it is a mark before the word, and returns the rest.
    fn take_mark_before<'a>(&mut self, row: &'a str, marks: &MarkSet) -> Result<&'a str> {
        let has_four = row.bytes().filter(|&byte| byte == b'\t').count() == 3;
        let Some((rest, cell)) = has_four.then(|| row.rsplit_once('\t')).flatten() else {
            return Ok(row);
        };
        let mark = match (cell.trim(), cell.trim().parse().ok().and_then(closing_form)) {
            (_, Some(closing)) => marks.parse(closing)?,
            ("0", _) => Label::NONE,
            _ => return Ok(row),
        };
        self.marks_before.resize(self.len(), Label::NONE);
        self.marks_before.push(mark);
        Ok(rest)
    }

    pub fn to_tsv(&self, marks: &MarkSet) -> String {
        let mut text = String::with_capacity(12 * self.len());
        let mut before = self.marks_before.iter().map(|&mark| marks.opening_form(mark));
        for ((word, &end), &mark) in self.words.iter().zip(&self.ends).zip(&self.marks) {
            text.extend([word, if end { "\t1\t" } else { "\t0\t" }, marks.symbol(mark)]);
            if let Some(opening) = before.next() {
                text.extend(['\t', opening.unwrap_or('0')]);
            }
            text.push('\n');
        }
        text
    }

    /// Writes the file and its folders directly, so `path` belongs in a staged folder of `disk`.
    pub fn write(&self, path: &Path, marks: &MarkSet) -> Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| fs::write(path, self.to_tsv(marks)))
            .map_err(|e| Error::writing(path, e))
    }
}

/// The sentence end and the mark, from what follows a token's tab.
fn labels(cells: &str, marks: &MarkSet) -> Result<(bool, Label)> {
    if let [end @ (b'0' | b'1'), b'\t', ..] = cells.as_bytes()
        && let Some(mark) = marks.find(&cells[2..])
    {
        return Ok((*end == b'1', mark));
    }
    if cells.contains('\r') {
        refuse!("lines end in a lone carriage return; save the file with LF or CRLF line ends");
    }
    match cells.splitn(3, '\t').map(str::trim).collect::<Vec<_>>()[..] {
        [end @ ("0" | "1"), mark] => {
            let mark = marks.parse(&mark.chars().take(40).collect::<String>())?;
            Ok((end == "1", mark))
        }
        [end, _] => refuse!(
            "the sentence end is {}, not 0 or 1; a row is {COLUMNS}, and there is no header",
            quote(end)
        ),
        _ => refuse!("{} columns, not 3: {COLUMNS}", cells.split('\t').count() + 1),
    }
}

/// Refuses a labelled row with another separator, which would pass for one unlabelled token.
fn lone_token<'a>(row: &'a str, marks: &MarkSet) -> Result<&'a str> {
    if row.contains('\r') {
        refuse!("lines end in a lone carriage return; save the file with LF or CRLF line ends");
    }
    for separator in [',', ';', ' ', '|'] {
        let mut cells = row.rsplit(separator).filter(|cell| !cell.is_empty());
        if let (Some(mark), Some("0" | "1"), Some(token)) =
            (cells.next(), cells.next(), cells.next())
            && marks.find(mark).is_some()
            // A list of numbers such as 2,1,0 is a token.
            && token.contains(char::is_alphabetic)
        {
            refuse!("the columns are separated by {separator:?}; a row is {COLUMNS}");
        }
    }
    Ok(row)
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    fn parse(text: &str) -> Result<Document> {
        Document::parse(text, "f.tsv", &MarkSet::default())
    }

    #[test]
    fn untidy_files_read_as_clean_ones() {
        let tokens = ["\"", "null", "0", "été", "l'", "1 000", "#", "\u{a0}", ",", "中"];
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..300 {
            let (mut clean, mut untidy) = (String::new(), String::new());
            untidy += ["", "\u{feff}"].choose(&mut rng).unwrap();
            for row in 0..rng.random_range(0..12) {
                let token = tokens.choose(&mut rng).unwrap();
                let mark = ["0", ",", ".", "?", "-", ":"].choose(&mut rng).unwrap();
                let cells = format!("{token}\t{}\t{mark}", rng.random_range(0..2));
                if row > 0 {
                    untidy += ["\n", "\r\n", "\n\n", "\n\u{feff}", "\t\r\n\t\t\r\n"]
                        .choose(&mut rng)
                        .unwrap();
                }
                untidy += &cells;
                clean += &(cells + "\n");
            }
            assert_eq!(parse(&untidy).unwrap().to_tsv(&MarkSet::default()), clean);
        }
    }

    #[test]
    fn fuzzed_rows_are_refused_or_read_and_written_alike() {
        let marks = MarkSet::default();
        virgule_fuzz::text(&["a\t0\t0\nété\t1\t?\r\n\n\"\t0\t-\n", "a\n2,1,0\nb\n"], |text| {
            let read = parse(text).inspect_err(|e| assert!(e.to_string().starts_with("f.tsv:")));
            read.inspect(|read| assert_eq!(parse(&read.to_tsv(&marks)).unwrap().marks, read.marks))
                .is_ok()
        });
    }

    #[test]
    fn a_fourth_column_is_the_mark_before_the_word() {
        let clean = "ya\t0\t,\t0\nqué\t0\t0\t¿\nhay\t1\t?\t0\n";
        for text in [clean, &clean.replace('\n', "\t\r\n"), &clean.replace("\t0\n", "\n")] {
            assert_eq!(parse(text).unwrap().to_tsv(&MarkSet::default()), clean);
        }
        let error = parse("ay\t1\t.\t¡\n").unwrap_err().to_string();
        assert!(error.starts_with("f.tsv:1: unknown label \"!\""), "{error}");
    }

    #[test]
    fn zeros_and_lone_tokens_are_unlabelled() {
        assert!(!parse("a\t0\t0\nb\t0\t0\n").unwrap().is_labelled());
        assert!(!parse("a\n2,1,0\n1 000\nnew york city\n").unwrap().is_labelled());
        assert!(parse("a\t0\t0\nb\t1\t0\n").unwrap().is_labelled());
    }

    #[test]
    fn a_bad_row_is_named_with_its_cause() {
        for (text, message) in [
            ("a\t0\t0\n\nb\t0\n", "f.tsv:3: 2 columns"),
            ("a\t0\t0\nb\n", "f.tsv:2: \"b\" has 1 column"),
            ("a\t0\t0\tx\n", "f.tsv:1: 4 columns"),
            ("a\t0\t!\n", "f.tsv:1: unknown label \"!\""),
            ("token\tend\tmark\n", "no header"),
            ("My title\na\t0\t0\n", "remove any title"),
            ("hello\nhow are you today\n", "f.tsv: this is running text"),
            ("a;0;0\n", "separated by ';'"),
            ("a\t0\t0\rb\t0\t0\r", "carriage return"),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn a_difference_is_placed_in_both_files() {
        let gold = Document::parse("a\nb\nc\n", "gold.tsv", &MarkSet::default()).unwrap();
        let error = |text| parse(text).unwrap().check_against(&gold).unwrap_err().to_string();
        assert!(
            error("a\t0\t0\n\nx\t0\t0").starts_with("f.tsv:3: the token is \"x\", but gold.tsv:2")
        );
        assert!(error("a\t0\t0\n").starts_with("f.tsv:2: 1 rows, but gold.tsv has 3"));
    }
}
