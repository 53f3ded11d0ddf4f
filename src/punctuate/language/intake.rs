//! Holds back the start of each text until there is enough of it to tell its language.

use std::{mem, sync::Arc};

use virgule_text::{Language, is_line_break};

use super::chooser::{LanguageChooser, Sample};

/// What the pipeline is to do next.
pub(crate) enum Step {
    /// Choose the language of the text that starts, from its header and its first words.
    Choose(Option<Language>, String),
    StartAt(usize),
    Read(String),
    Pause,
    EndText,
}

pub(crate) struct Intake {
    languages: Arc<LanguageChooser>,
    each_line_is_a_text: bool,
    /// The language that the source names for the current text.
    header: Option<Language>,
    /// The start of the current text, while its language is open.
    sample: Option<Sample>,
    has_chosen: bool,
    steps: Vec<Step>,
}

impl Intake {
    pub(crate) fn new(languages: Arc<LanguageChooser>, each_line_is_a_text: bool) -> Self {
        Self {
            languages,
            each_line_is_a_text,
            header: None,
            sample: None,
            has_chosen: false,
            steps: Vec::new(),
        }
    }

    /// Starts a text at `offset`. `header` is the language that the source names for it.
    pub(crate) fn start_text(&mut self, offset: usize, header: Option<&Language>) {
        self.steps.push(Step::StartAt(offset));
        self.sample = self.languages.sample(header);
        self.header = header.cloned();
        if self.sample.is_none() {
            self.steps.push(Step::Choose(header.cloned(), String::new()));
        }
    }

    pub(crate) fn push(&mut self, mut speech: &str) {
        while !speech.is_empty() {
            let line_has_ended = if let Some(sample) = &mut self.sample {
                let Some(rest) = sample.fill(speech) else { return };
                let line_has_ended = sample.text.ends_with(is_line_break);
                self.release();
                speech = rest;
                line_has_ended
            } else {
                let part = match speech.split_inclusive(is_line_break).next() {
                    Some(line) if self.each_line_is_a_text => line,
                    _ => speech,
                };
                self.steps.push(Step::Read(part.into()));
                speech = &speech[part.len()..];
                part.ends_with(is_line_break)
            };
            if self.each_line_is_a_text && line_has_ended {
                self.sample = self.languages.sample(self.header.as_ref());
            }
        }
    }

    /// Stops the words so far from waiting for more.
    pub(crate) fn pause(&mut self) {
        if self.sample.as_ref().is_some_and(Sample::has_words) {
            self.release();
        }
        self.steps.push(Step::Pause);
    }

    pub(crate) fn end_text(&mut self) {
        match self.sample.take_if(|sample| self.has_chosen && !sample.has_words()) {
            // A blank line at the end is no reason to load another ensemble.
            Some(blank) => self.steps.push(Step::Read(blank.text)),
            None => self.release(),
        }
        self.steps.push(Step::EndText);
    }

    pub(crate) fn take(&mut self) -> Vec<Step> {
        mem::take(&mut self.steps)
    }

    fn release(&mut self) {
        if let Some(Sample { text, .. }) = self.sample.take() {
            self.has_chosen = true;
            self.steps.extend([Step::Choose(self.header.clone(), text.clone()), Step::Read(text)]);
        }
    }
}
