//! Tells a text's language from its words.
//!
//! `whatlang` knows 70 languages and says how sure it is, so it decides whether a text is English
//! and names a language that no built-in knows. `whichlang` knows few, but confuses Spanish and
//! Portuguese far less often, so it chooses among the built-in ones.

use virgule_text::Language;
use whatlang::{Detector, Lang, Script};

/// A text in the Latin script with fewer words is too short to tell.
const FEWEST_WORDS: usize = 4;

/// The confidence with which a built-in language must beat English.
const LIKELY: f64 = 0.5;

/// The confidence with which any other language must beat English and the built-in ones.
const SURE: f64 = 0.9;

/// The languages of the built-in ensembles.
const COMMON: [Lang; 7] =
    [Lang::Eng, Lang::Deu, Lang::Fra, Lang::Ita, Lang::Spa, Lang::Por, Lang::Nld];

fn language_of(lang: Lang) -> Language {
    Language::new(lang.code())
}

/// The language's name with its code, such as `German (de)`.
pub(crate) fn describe(language: &Language) -> String {
    match Lang::all().iter().find(|&&lang| language_of(lang) == *language) {
        Some(lang) => format!("{} ({language})", lang.eng_name()),
        None => language.to_string(),
    }
}

/// How surely `text` is in `lang` rather than in `other`, from 0 to 1.
fn confidence(text: &str, lang: Lang, other: Lang) -> f64 {
    let winner = Detector::with_allowlist(vec![lang, other]).detect(text);
    winner.filter(|winner| winner.lang() == lang).map_or(0., |winner| winner.confidence())
}

/// The language of `text` if that is surely not English. The `trained` languages, which an ensemble
/// knows, need less evidence than other rare ones.
pub(crate) fn detect(text: &str, trained: &[Language]) -> Option<Language> {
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
    let mut lang = Detector::with_allowlist(COMMON.into()).detect_lang(text)?;
    let beats = |other| confidence(text, any, other) >= SURE;
    if !COMMON.contains(&any) && (beats(lang) || trained.contains(&language_of(any))) {
        lang = any;
    } else if lang != Lang::Eng {
        let second = Lang::from_code(whichlang::detect_language(text).three_letter_code());
        lang = second.filter(|second| COMMON.contains(second)).unwrap_or(lang);
    }
    let needed = if COMMON.contains(&lang) { LIKELY } else { SURE };
    (lang != Lang::Eng && confidence(text, lang, Lang::Eng) >= needed).then(|| language_of(lang))
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use std::{collections::BTreeMap, env, path::Path};

    use virgule_corpus::CorpusTree;
    use virgule_text::MarkSet;

    use super::*;

    fn code(text: &str) -> String {
        detect(text, &[]).map_or("en".into(), |language| language.to_string())
    }

    #[test]
    fn every_language_has_its_usual_code() {
        assert!(Lang::all().iter().all(|&lang| language_of(lang).code().len() == 2));
        assert_eq!(describe(&Language::new("sv")), "Swedish (sv)");
    }

    #[test]
    fn a_sentence_is_enough_and_doubt_means_english() {
        for (expected, text) in [
            ("de", "wir haben noch brot käse und wurst im kühlschrank"),
            ("fr", "ben euh en fait je ne sais pas si tu viens demain"),
            ("fr", "je ne sais pas si tu viens demain avec nous"),
            ("de", "guten tag wie geht es ihnen"),
            ("it", "non so ancora se domani vengo anche io alla festa"),
            ("es", "bueno y tú qué vas a hacer mañana con los niños"),
            ("pt", "não sei se amanhã vou com os meus irmãos à praia"),
            ("nl", "ik weet nog niet of ik morgen naar het feest kom"),
            (
                "sv",
                "jag vet inte om jag kommer på festen i morgon för att det är så långt att åka och jag har ingen bil just nu",
            ),
            ("el", "δεν ξέρω αν θα έρθω αύριο"),
            ("en", "we met in los angeles and then flew to rio de janeiro"),
            ("en", "guten tag"),
            ("en", "12 13 14 15 16"),
            ("en", ""),
        ] {
            assert_eq!(code(text), expected, "{text}");
        }
    }

    /// Prints how often the pieces of each `dev` set get their own language.
    #[test]
    #[ignore = "a measurement: VIRGULE_CORPORA lists the corpora's folders, as PATH does"]
    fn accuracy_on_dev() {
        let mut counts: BTreeMap<(String, usize), [u32; 2]> = BTreeMap::new();
        for path in env::split_paths(&env::var_os("VIRGULE_CORPORA").unwrap()) {
            let tree = CorpusTree::open(Path::new(&path)).unwrap();
            for name in tree.names().iter().filter(|name| name.contains("/dev/")) {
                let (language, _) = name.split_once('/').unwrap();
                let document = tree.read(name, &MarkSet::default()).unwrap();
                let words: Vec<_> = document.words.iter().collect();
                for length in [4, 5, 6, 8, 10, 15, 20, 30, 100] {
                    for piece in words.chunks_exact(length.max(30)) {
                        let [right, all] = counts.entry((language.into(), length)).or_default();
                        *right += u32::from(code(&piece[..length].join(" ")) == language);
                        *all += 1;
                    }
                }
            }
        }
        assert!(!counts.is_empty(), "the corpora have no dev sets");
        for ((language, length), [right, all]) in counts {
            println!("{language}, {length} words: {right} of {all}");
        }
    }
}
