//! Chooses each text's language, and with it the ensemble that reads the text.

use std::{
    collections::BTreeSet,
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use virgule_core::{
    built_in,
    error::{Error, Reason, Result},
    message::{Message, Setting},
    refuse,
};
use virgule_text::{Language, is_line_break};
use virgule_transcript::Format;

use super::detection::{describe, detect, is_clearly_english, leans_to, outweighs_english};
use crate::punctuate::{
    edits::{DIGIT_LANGUAGES, has_digits},
    options::Options,
    voters::Voters,
};

/// A language is detected from a text's first words. These are the most words and bytes for that.
const SAMPLE_WORDS: usize = 100;
const SAMPLE_BYTES: usize = 1 << 13;

/// The most languages that get a message. Records may name any number, and nobody would read a
/// warning for each.
const MAX_REPORTED: usize = 100;

/// What files write in place of a language that they do not know.
const UNNAMED: [&str; 6] = ["", "auto", "mul", "und", "unknown", "zxx"];

/// The start of a text, collected until it is enough to detect the language from.
#[derive(Clone)]
pub(crate) struct Sample {
    pub text: String,
    words_left: usize,
    /// Whether the first line that has any words is enough.
    ends_with_line: bool,
}

impl Sample {
    fn new(words: usize, ends_with_line: bool) -> Self {
        Self { text: String::new(), words_left: words, ends_with_line }
    }

    /// Takes what it needs from the front of `text`. Once it is complete, it returns the rest.
    pub(crate) fn fill<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        for (at, c) in text.char_indices() {
            let ends_word =
                c.is_whitespace() && self.text.ends_with(|own: char| !own.is_whitespace());
            self.words_left -= usize::from(ends_word);
            self.text.push(c);
            let ends_line = self.ends_with_line && is_line_break(c) && self.has_words();
            if self.words_left == 0 || ends_line || self.text.len() >= SAMPLE_BYTES {
                return Some(&text[at + c.len_utf8()..]);
            }
        }
        None
    }

    pub(crate) fn has_words(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }
}

/// A text's language, and the ensemble for it.
pub(crate) struct Choice {
    pub language: Language,
    pub voters: Arc<dyn Voters>,
}

/// Chooses for all the texts of one source, so that it says each thing once.
pub(crate) struct LanguageChooser {
    pub voters: Arc<dyn Voters>,
    named: Option<Language>,
    trained: Vec<Language>,
    /// An empty sample of the size that the options leave time for.
    sample: Sample,
    reports_detection: bool,
    is_plain: bool,
    writes_digits: bool,
    state: Mutex<State>,
}

struct State {
    /// The language of the texts around a short one, if that is not English.
    usual: Option<Language>,
    /// Whether the source has had only English so far. `None` until a text shows its language.
    is_all_english: Option<bool>,
    /// Whether a language may be chosen from fewer words than a full sample has.
    chooses_early: bool,
    reported: BTreeSet<Language>,
    /// The detected languages whose numbers have been said to stay words.
    without_digits: BTreeSet<Language>,
    messages: Vec<Message>,
    /// The start of the whole source, until it has been looked at.
    opening: Option<Sample>,
}

impl LanguageChooser {
    pub(crate) fn new(voters: &Arc<dyn Voters>, options: &Options) -> Arc<Self> {
        let is_plain = options.format == Format::Text;
        let lookahead = options.lookahead.filter(|_| is_plain);
        let words = lookahead.map_or(SAMPLE_WORDS, |words| SAMPLE_WORDS.min(words + 1));
        let named = options.language.as_deref().map(Language::new);
        let opening = named.is_none().then(|| Sample::new(SAMPLE_WORDS, false));
        Arc::new(Self {
            voters: voters.clone(),
            named,
            trained: trained_languages(&**voters),
            sample: Sample::new(words, options.lines || lookahead.is_some()),
            reports_detection: options.reports_detection,
            is_plain,
            writes_digits: options.digits,
            state: Mutex::new(State {
                usual: None,
                is_all_english: None,
                chooses_early: lookahead.is_some(),
                reported: BTreeSet::new(),
                without_digits: BTreeSet::new(),
                messages: Vec::new(),
                opening,
            }),
        })
    }

    /// The sample to fill for a text whose source names `header`, or `None` if its words make no
    /// difference to the choice.
    pub(crate) fn sample(&self, header: Option<&Language>) -> Option<Sample> {
        (self.named(header).is_none() && self.trained.len() != 1).then(|| self.sample.clone())
    }

    /// Chooses for a text that starts with `sample`.
    pub(crate) fn choose(&self, header: Option<&Language>, sample: &str) -> Result<Choice> {
        let named = self.named(header);
        let mut language = named.cloned().or_else(|| self.detect(sample));
        let mut picked = self.voters.for_language(language.as_ref());
        // A guess must not fail a text that the English built-in can read.
        if let Err(error) = picked.clone()
            && error.reason() != Reason::Cancelled
            && let Some(detected) = language.take_if(|_| named.is_none())
        {
            picked =
                self.voters.for_language(None).inspect(|_| self.report_failure(&detected, &error));
        }
        let picked = picked?;
        let (name, voters) = picked.unzip();
        let voters = voters.unwrap_or_else(|| self.voters.clone());
        let trained = if name.is_some() { &trained_languages(&*voters) } else { &self.trained };
        if let Some(language) = &language {
            self.report(language, named.is_none(), name, trained);
        }
        let only = trained.first().filter(|_| trained.len() == 1);
        let is_detected = named.is_none() && language.is_some();
        let language = language.or(only.cloned()).unwrap_or_default();
        if self.writes_digits && !has_digits(&language) {
            if !is_detected {
                refuse!(Setting::Language => "{DIGIT_LANGUAGES}; name the language");
            }
            let mut state = self.state();
            if state.without_digits.insert(language.clone()) {
                let name = describe(&language);
                let warning = format!(
                    "warning: numbers stay words in what looks like {name}; {DIGIT_LANGUAGES}"
                );
                state.messages.push(warning.into());
            }
        }
        Ok(Choice { language, voters })
    }

    /// Notes that a pause has cut a sample short, so that later words may show another language.
    pub(crate) fn note_early_choice(&self) {
        self.state().chooses_early = true;
    }

    /// Reads more of the source's speech, to judge the source as a whole.
    pub(crate) fn observe(&self, speech: &str) {
        let is_complete =
            self.state().opening.as_mut().is_some_and(|own| own.fill(speech).is_some());
        if is_complete {
            self.conclude();
        }
    }

    /// Judges the source by what has been observed. Later calls do nothing.
    pub(crate) fn conclude(&self) {
        let Some(opening) = self.state().opening.take() else { return };
        let is_wanted = self.trained.len() == 1 || self.state().chooses_early || !self.is_plain;
        let Some(language) = is_wanted.then(|| detect(&opening.text, &self.trained)).flatten()
        else {
            return;
        };
        if self.trained.len() == 1 {
            if !self.trained.contains(&language) {
                self.report(&language, true, None, &self.trained);
            }
        } else if !self.is_plain {
            let mut state = self.state();
            (state.usual, state.is_all_english) = (Some(language), Some(false));
        } else if self.state().reported.insert(language.clone()) {
            let warning = format!(
                "warning: this looks like {}, which its first words did not show; name the language",
                describe(&language)
            );
            self.state().messages.push(Message::from(warning).hint(Setting::Language));
        }
    }

    pub(crate) fn take_messages(&self) -> Vec<Message> {
        mem::take(&mut self.state().messages)
    }

    pub(crate) fn named<'a>(&'a self, header: Option<&'a Language>) -> Option<&'a Language> {
        self.named.as_ref().or(header.filter(|own| !UNNAMED.contains(&own.code())))
    }

    /// A text that is too short to tell has the language of those around it, unless it looks more
    /// like English.
    fn detect(&self, sample: &str) -> Option<Language> {
        if sample.is_empty() {
            return None;
        }
        let mut state = self.state();
        let detected = detect(sample, &self.trained)
            .filter(|_| state.is_all_english != Some(true) || outweighs_english(sample));
        if detected.is_some() {
            state.usual.clone_from(&detected);
            state.is_all_english = Some(false);
        } else if is_clearly_english(sample) {
            state.usual = None;
            state.is_all_english.get_or_insert(true);
        }
        detected.or_else(|| state.usual.clone().filter(|own| leans_to(sample, own)))
    }

    /// Says once that a detected language is read as English, since its built-in gave `error`.
    fn report_failure(&self, language: &Language, error: &Error) {
        let mut state = self.state();
        if state.reported.insert(language.clone()) {
            let warning = format!(
                "warning: this looks like {}, but is read as English, as its built-in did not load: ",
                describe(language)
            );
            state.messages.push(Message::from(warning).then(error.message()));
        }
    }

    /// Says what was chosen, once for each language. `built_in` is the ensemble that it picked.
    fn report(
        &self,
        language: &Language,
        is_detected: bool,
        built_in: Option<&str>,
        trained: &[Language],
    ) {
        let mut state = self.state();
        if state.reported.len() >= MAX_REPORTED || !state.reported.insert(language.clone()) {
            return;
        }
        let subject = match is_detected {
            true => format!("this looks like {}", describe(language)),
            false => format!("the language is {language}"),
        };
        let mut message = if !trained.is_empty() && !trained.contains(language) {
            let remedy = match built_in::languages().contains(language) {
                true => {
                    let name = built_in::for_language(Some(language.code()));
                    Message::from(format!("use the built-in `{name}`"))
                        .hint(Setting::Ensemble.to(name))
                }
                false => "train an ensemble on it, as no built-in knows it".into(),
            };
            let trained = trained.iter().map(Language::to_string).collect::<Vec<_>>().join(", ");
            let problem = format!("warning: {subject}, but the ensemble was trained on {trained}");
            Message::from(problem).then("; expect poor marks, or ").then(remedy)
        } else if let Some(name) = built_in.filter(|_| language.code() != "en") {
            format!("{subject}, so the built-in `{name}` reads it").into()
        } else if is_detected && self.reports_detection {
            format!("{subject}, so it gets that typography").into()
        } else {
            return;
        };
        if is_detected {
            let remedy = "; if the guess is wrong, name the language";
            message = message.then(remedy).hint(Setting::Language);
        }
        state.messages.push(message);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn trained_languages(voters: &dyn Voters) -> Vec<Language> {
    voters.languages().iter().map(|name| Language::new(name)).collect()
}
