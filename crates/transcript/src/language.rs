//! Tells a text's language from its words.
//!
//! `whatlang` knows 70 languages and says how sure it is. `whichlang` knows few, but answers for
//! the shortest text, and confuses Spanish and Portuguese far less often.

use virgule_text::Language;
use whatlang::{Detector, Lang, Script};

/// A text in the Latin script with fewer words is too short to tell.
const FEWEST_WORDS: usize = 4;

/// The confidence with which a common language must beat English.
const LIKELY: f64 = 0.5;

/// The confidence with which any other language must beat English and the common ones.
const SURE: f64 = 0.9;

/// The fewest bytes of text that can overrule a file's layout, and the most that are looked at.
const MIN_SAMPLE: usize = 20;
pub(super) const MAX_SAMPLE: usize = 4000;

/// Detects the language of texts that are most often in one of a few common ones.
pub struct LanguageDetector {
    common: Vec<Lang>,
}

impl LanguageDetector {
    pub fn new(is_common: impl Fn(&Language) -> bool) -> Self {
        let all = Lang::all().iter().copied();
        Self { common: all.filter(|&lang| is_common(&language_of(lang))).collect() }
    }

    /// The language of `text` if that is surely not English. The `trained` languages, which an
    /// ensemble knows, need less evidence than other rare ones.
    pub fn detect(&self, text: &str, trained: &[Language]) -> Option<Language> {
        let words = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
        let is_short = words.count() < FEWEST_WORDS;
        let found = whatlang::detect(text)?;
        let any = found.lang();
        if found.script() != Script::Latin {
            let is_short =
                is_short && text.chars().filter(|c| c.is_alphabetic()).count() < 3 * FEWEST_WORDS;
            return (!is_short).then(|| language_of(any));
        } else if is_short || any == Lang::Eng {
            return None;
        }
        let is_common = |lang: &Lang| self.common.contains(lang);
        let mut lang = Detector::with_allowlist(self.common.clone()).detect_lang(text)?;
        if !is_common(&any)
            && (confidence(text, any, lang) >= SURE || trained.contains(&language_of(any)))
        {
            lang = any;
        } else if lang != Lang::Eng {
            lang = likeliest_language(text).filter(is_common).unwrap_or(lang);
        }
        let needed = if is_common(&lang) { LIKELY } else { SURE };
        (lang != Lang::Eng && confidence(text, lang, Lang::Eng) >= needed)
            .then(|| language_of(lang))
    }
}

/// The language's name with its code, such as `German (de)`.
pub fn describe_language(language: &Language) -> String {
    match Lang::all().iter().find(|&&lang| language_of(lang) == *language) {
        Some(lang) => format!("{} ({language})", lang.eng_name()),
        None => language.to_string(),
    }
}

pub(super) fn language_of(lang: Lang) -> Language {
    Language::new(lang.code())
}

/// How surely `text` is in `lang` rather than in `other`, from 0 to 1.
fn confidence(text: &str, lang: Lang, other: Lang) -> f64 {
    let winner = Detector::with_allowlist(vec![lang, other]).detect(text);
    winner.filter(|winner| winner.lang() == lang).map_or(0., |winner| winner.confidence())
}

pub(super) fn likeliest_language(text: &str) -> Option<Lang> {
    Lang::from_code(whichlang::detect_language(text).three_letter_code())
}

/// The language of `text`, if one detector is sure of it or the two agree.
pub(super) fn evident_language(text: &str) -> Option<Lang> {
    let sample = &text[..text.floor_char_boundary(MAX_SAMPLE)];
    let guess = whatlang::detect(sample)?;
    let is_evident = guess.is_reliable() || likeliest_language(sample) == Some(guess.lang());
    (is_evident && text.len() >= MIN_SAMPLE).then_some(guess.lang())
}

/// The language of `second`, if it is not that of `first`.
pub(super) fn other_language(first: &str, second: &str) -> Option<Lang> {
    let guess = |text: &str| {
        if text.len() < 2 * MIN_SAMPLE || !text.contains(char::is_alphabetic) {
            return None;
        }
        evident_language(text).or_else(|| likeliest_language(text))
    };
    let one = guess(first)?;
    let other = guess(second)?;
    let is_confirmed = confidence(first, one, other) > 0. || confidence(second, other, one) > 0.;
    let is_refuted = confidence(first, other, one) > SURE || confidence(second, one, other) > SURE;
    (one != other && is_confirmed && !is_refuted).then_some(other)
}
