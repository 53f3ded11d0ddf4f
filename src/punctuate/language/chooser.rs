//! Decides each text's language from that text alone, and says what it has found.

use std::{
    collections::BTreeSet,
    mem,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use virgule_core::{
    error::{Error, Reason, Result},
    message::{Message, Setting},
    refuse,
};
use virgule_text::{Language, is_line_break};
use virgule_transcript::{LanguageDetector, describe_language as describe};

use super::router::{Quality, Route, Router};
use crate::built_in;
use crate::punctuate::{
    edits::{DIGIT_LANGUAGES, has_digits},
    options::Options,
    voters::Voters,
};

pub(crate) static DETECTOR: LazyLock<LanguageDetector> = LazyLock::new(|| {
    let languages = built_in::languages();
    LanguageDetector::new(|language| languages.contains(language))
});

const IF_WRONG: &str = "; if the guess is wrong, name the language";

/// A language is detected from a text's first words. These are the most words and bytes for that.
const SAMPLE_WORDS: usize = 100;
const SAMPLE_BYTES: usize = 1 << 13;

/// The most languages that get a message. Records may name any number, and nobody would read a
/// warning for each.
const MAX_REPORTED: usize = 100;

/// What files write in place of a language that they do not know.
const UNNAMED: [&str; 6] = ["", "auto", "mul", "und", "unknown", "zxx"];

/// The start of a text, collected until it is enough to detect the language from.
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
                c.is_whitespace() && self.text.ends_with(|last: char| !last.is_whitespace());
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

/// Chooses for all the texts of one source, so that it says each thing once.
pub(crate) struct LanguageChooser {
    pub router: Arc<Router>,
    options: Options,
    named: Option<Language>,
    notes: Mutex<Notes>,
}

/// What has been said about the source. No choice depends on it.
#[derive(Default)]
struct Notes {
    reported: BTreeSet<Language>,
    messages: Vec<Message>,
    /// The start of the whole source, until it has been looked at.
    opening: Option<Sample>,
}

impl Notes {
    /// Whether `language` has yet to be reported. After this call, it counts as reported.
    fn is_new(&mut self, language: &Language) -> bool {
        self.reported.len() < MAX_REPORTED && self.reported.insert(language.clone())
    }
}

impl LanguageChooser {
    pub(crate) fn new(router: &Arc<Router>, options: &Options) -> Arc<Self> {
        let named = options.language.as_deref().map(Language::new);
        let opening = named.is_none().then(|| Sample::new(SAMPLE_WORDS, false));
        let notes = Mutex::new(Notes { opening, ..Notes::default() });
        Arc::new(Self { router: router.clone(), options: options.clone(), named, notes })
    }

    /// The sample to fill for a text whose source names `header`, or `None` if its words make no
    /// difference to the choice.
    pub(crate) fn sample(&self, header: Option<&Language>) -> Option<Sample> {
        self.detects(header).then(|| match self.options.live_lookahead() {
            Some(lookahead) => Sample::new(SAMPLE_WORDS.min(lookahead + 1), true),
            None => Sample::new(SAMPLE_WORDS, self.options.lines),
        })
    }

    /// The language and the ensemble for a text that starts with `sample`.
    pub(crate) fn choose(
        &self,
        header: Option<&Language>,
        sample: &str,
    ) -> Result<(Language, Arc<dyn Voters>)> {
        let detected =
            if self.detects(header) { DETECTOR.detect(sample, self.trained()) } else { None };
        let language = self.named(header).or(detected.as_ref());
        let explain = |error: Error| match &detected {
            Some(language) if error.reason() != Reason::Cancelled => {
                let guess = format!("this looks like {}", describe(language));
                error.at(guess).then(IF_WRONG).hint(Setting::Language)
            }
            _ => error,
        };
        let route = self.router.route(language, &self.options).map_err(explain)?;
        let chosen = match (language, &route.trained[..]) {
            (Some(language), _) | (None, [language]) => language.clone(),
            (None, _) => Language::default(),
        };
        let lacks_digits = self.options.digits && !has_digits(&chosen);
        if lacks_digits && detected.is_none() {
            refuse!(Setting::Language => "{DIGIT_LANGUAGES}; name the language");
        }
        let mut notes = self.notes();
        if language.is_some() && notes.is_new(&chosen) {
            notes.messages.extend(self.report(&chosen, detected.is_some(), &route));
            if (self.options.clean || self.options.dictation)
                && chosen.editing.spoken_marks.is_empty()
            {
                let name = describe(&chosen);
                let warning = format!("warning: no fillers or spoken marks are known in {name}");
                notes.messages.push(warning.into());
            }
            if lacks_digits {
                let name = describe(&chosen);
                let warning = format!("warning: numbers stay words in what looks like {name}; ");
                notes.messages.push(Message::from(warning).then(DIGIT_LANGUAGES));
            }
        }
        Ok((chosen, route.voters.clone()))
    }

    /// Reads more of the source's speech, for [`Self::conclude`].
    pub(crate) fn observe(&self, speech: &str) {
        if self.notes().opening.as_mut().and_then(|opening| opening.fill(speech)).is_some() {
            self.conclude();
        }
    }

    /// Warns if the source's opening is in a language that was not chosen, because the ensemble has
    /// only one or because each choice had too few words. Later calls do nothing.
    pub(crate) fn conclude(&self) {
        let mut notes = self.notes();
        let Some(opening) = notes.opening.take() else { return };
        let Some(language) = DETECTOR.detect(&opening.text, self.trained()) else { return };
        let message = match self.router.fixed_route() {
            Some(route) if route.trained == [language.clone()] => None,
            Some(route) if route.trained.len() == 1 => self.report(&language, true, route),
            _ => {
                let name = describe(&language);
                let warning = format!(
                    "warning: this looks like {name}, which its first words did not show; name the language"
                );
                Some(Message::from(warning).hint(Setting::Language))
            }
        };
        if notes.is_new(&language) {
            notes.messages.extend(message);
        }
    }

    pub(crate) fn take_messages(&self) -> Vec<Message> {
        mem::take(&mut self.notes().messages)
    }

    pub(crate) fn named<'a>(&'a self, header: Option<&'a Language>) -> Option<&'a Language> {
        self.named.as_ref().or(header.filter(|header| !UNNAMED.contains(&header.code())))
    }

    fn detects(&self, header: Option<&Language>) -> bool {
        self.named(header).is_none() && self.trained().len() != 1
    }

    /// The languages of the ensemble that the caller chose, if it chose one.
    fn trained(&self) -> &[Language] {
        self.router.fixed_route().map_or(&[], |route| &route.trained)
    }

    /// What there is to say about giving `language` to `route`.
    fn report(&self, language: &Language, is_detected: bool, route: &Route) -> Option<Message> {
        let subject = if is_detected {
            format!("this looks like {}", describe(language))
        } else {
            format!("the language is {}", describe(language))
        };
        let english = Quality::Standard.built_in(None);
        let usual = Quality::Standard.built_in(Some(language));
        let message = if !route.trained.is_empty() && !route.trained.contains(language) {
            let remedy = if built_in::languages().contains(language) {
                let best = Quality::Best.built_in(Some(language));
                Message::from(format!("use the built-in `{usual}` or `{best}`"))
                    .hint(Setting::Ensemble.to(usual))
            } else {
                "train an ensemble on it, as no built-in knows it".into()
            };
            let trained: Vec<_> = route.trained.iter().map(describe).collect();
            let problem =
                format!("warning: {subject}, but the ensemble is for {}", trained.join(", "));
            Message::from(problem).then("; expect poor marks, or ").then(remedy)
        } else if !self.options.reports_detection || self.named.is_some() || usual == english {
            return None;
        } else if let Some(name) = &route.built_in {
            format!("{subject}, so the built-in `{name}` reads it").into()
        } else if is_detected {
            format!("{subject}, so it gets that typography").into()
        } else {
            return None;
        };
        Some(if is_detected { message.then(IF_WRONG).hint(Setting::Language) } else { message })
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
