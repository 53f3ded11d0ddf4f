//! OPUS's XML: `<s>` sentences of `<w>` tokens or, in its raw edition, of plain text.

use quick_xml::{escape::resolve_predefined_entity, events::Event};
use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_text::{Label, TextKind, closing_form, is_mark, is_spoken_symbol};

use super::{
    drops::DropReason,
    labelling::{LineEnds, Reader},
    row::Row,
    task_rules::TaskRules,
};

const MAX_DEPTH: usize = 128;

impl Reader<'_> {
    pub(super) fn opus(&mut self, xml: &str, rules: Option<TaskRules>) -> Result<Vec<Row>> {
        let xml = xml.trim_start_matches('\u{feff}');
        let mut reader = quick_xml::Reader::from_str(xml);
        let fault = |offset: u64, cause: &dyn std::fmt::Display| {
            let line = xml.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count() + 1;
            Error::input(format!(
                "line {line}: this is not valid XML ({cause}); mend it, or fetch it again"
            ))
        };
        let mut rows = Vec::new();
        let mut sentence: Option<String> = None;
        let mut has_tokens = false;
        let mut has_sentences = false;
        let mut depth = 0;
        loop {
            let event = reader.read_event().map_err(|e| fault(reader.error_position(), &e))?;
            let here = |cause: &dyn std::fmt::Display| fault(reader.buffer_position(), cause);
            match (event, &mut sentence) {
                (Event::Start(_), _) if depth == MAX_DEPTH => {
                    return Err(here(&"over 128 elements deep"));
                }
                (Event::Start(tag), _) => {
                    depth += 1;
                    match tag.name().as_ref() {
                        b"s" if sentence.is_none() => {
                            sentence = Some(String::new());
                            has_tokens = false;
                            has_sentences = true;
                        }
                        b"w" => has_tokens = true,
                        _ => {}
                    }
                }
                (Event::End(tag), text) => {
                    depth -= 1;
                    match (tag.name().as_ref(), text) {
                        (b"w", Some(text)) => text.push(' '),
                        (b"s", text) => {
                            let text = text.take().unwrap_or_default();
                            rows.extend(self.sentence(&text, has_tokens, rules)?);
                        }
                        _ => {}
                    }
                }
                (Event::Text(part), Some(text)) => *text += &part.decode().map_err(|e| here(&e))?,
                (Event::CData(part), Some(text)) => {
                    *text += &part.decode().map_err(|e| here(&e))?
                }
                (Event::GeneralRef(entity), Some(text)) => {
                    let name = entity.decode().map_err(|e| here(&e))?;
                    match (entity.resolve_char_ref(), resolve_predefined_entity(&name)) {
                        (Ok(Some(letter)), _) => text.push(letter),
                        (_, Some(meaning)) => *text += meaning,
                        _ => self.drops.add(DropReason::Debris, 1),
                    }
                }
                (Event::Eof, _) if depth > 0 => return Err(here(&"it is cut off")),
                (Event::Eof, _)
                    if !has_sentences && !xml.contains("<document") && !xml.contains("<text") =>
                {
                    refuse!("this XML has no <s> sentences, as OPUS's has; save it as plain text")
                }
                (Event::Eof, _) => return Ok(rows),
                _ => {}
            }
        }
    }

    fn sentence(
        &mut self,
        mut text: &str,
        has_tokens: bool,
        rules: Option<TaskRules>,
    ) -> Result<Vec<Row>> {
        if let Some(rules) = rules {
            text = rules.without_opening_cues(text, &mut self.drops);
        }
        let mut rows = if has_tokens {
            self.tokens(text, rules)
        } else {
            self.label(&text.replace(['\n', '\r'], " "), TextKind::Prose, LineEnds::Sentences)?
        };
        if let Some(last) = rows.last_mut() {
            last.close(self.marks);
        }
        Ok(rows)
    }

    /// OPUS has split the sentence already, and its tokens stay as they are.
    fn tokens(&mut self, text: &str, rules: Option<TaskRules>) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        let mut has_other_punctuation = false;
        let mut mark_before = Label::NONE;
        for token in text.split_whitespace() {
            let token =
                if token == "--" && rules != Some(TaskRules::Proceedings) { "-" } else { token };
            let word = self.language.normalise(token);
            let is_row =
                rules.is_some() && TaskRules::keeps_as_row(&word, self.marks.find(&word).is_some());
            let is_entity = word.len() > 2
                && word.starts_with('&')
                && (word.ends_with(';') || word.contains('#'));
            let is_punctuation = !is_row && word.bytes().all(|byte| byte.is_ascii_punctuation());
            let lone = word.chars().next().filter(|first| first.len_utf8() == word.len());
            if word.is_empty() || is_entity {
                self.drops.add(DropReason::Debris, 1);
                has_other_punctuation |= rules == Some(TaskRules::Surprise) && word.is_empty();
            } else if let Some(opening) = lone.filter(|&symbol| closing_form(symbol).is_some()) {
                match self.marks.opened_by(opening) {
                    Some(mark) if self.language.has_opening_marks() => mark_before = mark,
                    _ => self.drops.add(DropReason::Symbol, 1),
                }
            } else if let Some(symbol) = lone
                .filter(|&symbol| is_mark(self.language.local_marks.latin_form(symbol)) && !is_row)
            {
                if let Some(last) = rows.last_mut().filter(|last| last.mark == Label::NONE) {
                    last.mark =
                        self.marks.nearest(self.marks.meaning(symbol, self.language.local_marks));
                }
            } else {
                has_other_punctuation |= is_punctuation;
                if is_punctuation && !lone.is_some_and(is_spoken_symbol) {
                    self.drops.add(DropReason::Symbol, u64::from(rules.is_none()));
                } else {
                    let spelling = token.into();
                    rows.push(Row {
                        word,
                        spelling,
                        mark_before: std::mem::take(&mut mark_before),
                        has_other_punctuation,
                        ..Row::default()
                    });
                }
            }
        }
        rows.iter_mut().for_each(|row| row.has_other_punctuation = has_other_punctuation);
        rows
    }
}
