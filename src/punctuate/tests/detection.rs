//! Telling a text's language from its words.

use std::{collections::BTreeMap, env, path::Path};

use virgule_corpus::CorpusTree;
use virgule_text::MarkSet;

use crate::punctuate::language::chooser::DETECTOR;

fn code(text: &str) -> String {
    DETECTOR.detect(text, &[]).map_or("en".into(), |language| language.to_string())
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
