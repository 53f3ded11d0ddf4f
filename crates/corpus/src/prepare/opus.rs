//! OPUS's XML: `<s>` sentences of `<w>` tokens or, in its raw edition, of plain text.

use quick_xml::{Reader, escape::resolve_predefined_entity, events::Event};
use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_text::{Label, closing_form, is_mark, is_spoken_symbol, normalise};

use super::{
    drops::{DropCounts, DropReason},
    spacing::spaced,
    task_rules::TaskRules,
};
use crate::rows::{LabelledWord, TextStyle, close};

const MAX_DEPTH: usize = 128;

pub(super) fn rows(
    xml: &str,
    style: TextStyle,
    rules: Option<TaskRules>,
    drops: &mut DropCounts,
) -> Result<Vec<LabelledWord>> {
    let xml = xml.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(xml);
    let fault = |offset: u64, cause: &dyn std::fmt::Display| {
        let line = xml.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count() + 1;
        Error::input(format!(
            "line {line}: this is not valid XML ({cause}); mend it, or fetch it again"
        ))
    };
    let (mut rows, mut sentence, mut has_tokens) = (Vec::new(), None::<String>, false);
    let (mut depth, mut has_sentences) = (0, false);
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
                        (sentence, has_tokens, has_sentences) = (Some(String::new()), false, true)
                    }
                    b"w" => has_tokens = true,
                    _ => {}
                }
            }
            (Event::End(tag), text) => {
                depth -= 1;
                match (tag.name().as_ref(), text) {
                    (b"w", Some(text)) => text.push(' '),
                    (b"s", text) => rows.extend(read_sentence(
                        &text.take().unwrap_or_default(),
                        has_tokens,
                        style,
                        rules,
                        drops,
                    )?),
                    _ => {}
                }
            }
            (Event::Text(part), Some(text)) => *text += &part.decode().map_err(|e| here(&e))?,
            (Event::CData(part), Some(text)) => *text += &part.decode().map_err(|e| here(&e))?,
            (Event::GeneralRef(entity), Some(text)) => {
                let name = entity.decode().map_err(|e| here(&e))?;
                match (entity.resolve_char_ref(), resolve_predefined_entity(&name)) {
                    (Ok(Some(letter)), _) => text.push(letter),
                    (_, Some(meaning)) => *text += meaning,
                    _ => drops.add(DropReason::Debris, 1),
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

fn read_sentence(
    text: &str,
    has_tokens: bool,
    style: TextStyle,
    rules: Option<TaskRules>,
    drops: &mut DropCounts,
) -> Result<Vec<LabelledWord>> {
    let text = rules.map_or(text, |rules| rules.without_opening_cues(text, drops));
    let mut rows = if has_tokens {
        tokens(text, style, rules, drops)
    } else {
        let read = TextStyle { by_line: Some(true), ..style }
            .rows(&spaced(&text.replace(['\n', '\r'], " "), style.language))?;
        drops.add_unread(&read);
        read.rows
    };
    close(&mut rows, style.marks);
    Ok(rows)
}

/// OPUS has split the sentence already, and its tokens stay as they are.
fn tokens(
    text: &str,
    style: TextStyle,
    rules: Option<TaskRules>,
    drops: &mut DropCounts,
) -> Vec<LabelledWord> {
    let (mut rows, mut has_other_punctuation) = (Vec::<LabelledWord>::new(), false);
    let mut mark_before = Label::NONE;
    for token in text.split_whitespace() {
        let token =
            if token == "--" && rules != Some(TaskRules::Proceedings) { "-" } else { token };
        let word = normalise(token);
        let is_row =
            rules.is_some() && TaskRules::keeps_as_row(&word, style.marks.find(&word).is_some());
        let is_entity =
            word.len() > 2 && word.starts_with('&') && (word.ends_with(';') || word.contains('#'));
        let is_punctuation = !is_row && word.bytes().all(|byte| byte.is_ascii_punctuation());
        let lone = word.chars().next().filter(|first| first.len_utf8() == word.len());
        if word.is_empty() || is_entity {
            drops.add(DropReason::Debris, 1);
            has_other_punctuation |= rules == Some(TaskRules::Surprise) && word.is_empty();
        } else if let Some(opening) = lone.filter(|&symbol| closing_form(symbol).is_some()) {
            match style.marks.opened_by(opening).filter(|_| style.language.has_opening_marks()) {
                Some(mark) => mark_before = mark,
                None => drops.add(DropReason::Symbol, 1),
            }
        } else if let Some(symbol) = lone.filter(|&symbol| is_mark(symbol) && !is_row) {
            if let Some(last) = rows.last_mut().filter(|last| last.mark == Label::NONE) {
                last.mark = style.marks.nearest(symbol);
            }
        } else {
            has_other_punctuation |= is_punctuation;
            if is_punctuation && !lone.is_some_and(is_spoken_symbol) {
                drops.add(DropReason::Symbol, u64::from(rules.is_none()));
            } else {
                let spelling = token.into();
                rows.push(LabelledWord {
                    word,
                    spelling,
                    mark_before: std::mem::take(&mut mark_before),
                    has_other_punctuation,
                    ..LabelledWord::default()
                });
            }
        }
    }
    rows.iter_mut().for_each(|row| row.has_other_punctuation = has_other_punctuation);
    rows
}
