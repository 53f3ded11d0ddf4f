use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::{learn::MAX_WORDS, *};

impl Lexicon {
    fn in_english(&self, word: &str, case: Case) -> String {
        self.apply(word, case, &Language::new("en"))
    }
}

/// Learns from a list of spellings and their counts for each corpus.
fn learnt(corpora: &[&[(&str, u64)]], earlier: &Lexicon) -> Lexicon {
    let mut counts = SpellingCounts::default();
    for (corpus, spellings) in corpora.iter().enumerate() {
        spellings.iter().for_each(|&(spelling, count)| {
            counts.add(corpus, &Language::default(), spelling, count)
        });
    }
    counts.learn(earlier)
}

#[test]
fn a_word_with_one_spelling_gets_it_whatever_the_head_says() {
    let spellings = "GitHub iPhone McDonald's O'Brien R&D macOS PhD API Halloween D'Angelo";
    let counts: Vec<_> = spellings.split(' ').map(|spelling| (spelling, 9)).collect();
    let lexicon = learnt(&[&counts], &Lexicon::default());
    for (spelling, case) in spellings.split(' ').flat_map(|word| Case::ALL.map(|case| (word, case)))
    {
        assert_eq!(lexicon.in_english(&spelling.to_lowercase(), case), spelling);
    }
    for (word, expected) in [
        ("github’s", "GitHub’s"),
        ("non-api-based", "non-API-based"),
        ("GITHUB", "GITHUB"),
        ("github.com", "github.com"),
    ] {
        assert_eq!(lexicon.in_english(word, Case::Lower), expected);
    }
    assert_eq!(serde_json::from_value::<Lexicon>(serde_json::json!(lexicon)).unwrap(), lexicon);
}

#[test]
fn the_head_decides_a_word_that_depends_on_its_context() {
    let parliament = [("US", 50), ("us", 60), ("Commission", 9000), ("Pebble", 2)];
    let podcasts = [("commission", 4), ("LaTeX", 7), ("latex", 5)];
    let lexicon = learnt(&[&parliament, &podcasts], &Lexicon::default());
    for word in ["us", "commission", "pebble", "latex"] {
        assert_eq!(lexicon.in_english(word, Case::Lower), word);
    }
    assert_eq!(lexicon.in_english("us", Case::Upper), "US");
    assert_eq!(lexicon.in_english("latex", Case::Capital), "LaTeX");
}

#[test]
fn new_text_overrules_an_earlier_lexicon_only_where_it_has_the_word_often() {
    let earlier = learnt(&[&[("GitHub", 9), ("REST", 9), ("OpenAi", 9)]], &Lexicon::default());
    let lexicon = learnt(&[&[("github", 1), ("rest", 20), ("OpenAI", 3)]], &earlier);
    let spell = |lexicon: &Lexicon| {
        ["github", "rest", "openai"].map(|w| lexicon.in_english(w, Case::Lower))
    };
    assert_eq!(spell(&lexicon), ["GitHub", "rest", "OpenAI"]);
    let joined = Lexicon::joined([&lexicon, &earlier].into_iter());
    assert_eq!(spell(&joined), ["GitHub", "REST", "OpenAI"]);
}

#[test]
fn the_rarest_words_go_when_a_lexicon_is_full() {
    let mut counts = SpellingCounts::default();
    (0..MAX_WORDS as u64 + 5)
        .for_each(|index| counts.add(0, &Language::default(), &format!("xY{index}"), 2 + index));
    let lexicon = counts.learn(&Lexicon::default());
    assert_eq!(lexicon.entries().count(), MAX_WORDS);
    assert_eq!(["xy4", "xy5"].map(|word| lexicon.in_english(word, Case::Lower)), ["xy4", "xY5"]);
}

#[test]
fn any_lexicon_changes_only_the_case_of_letters() {
    let parts =
        ["a", "A", "ß", "İ", "i", "é", "E\u{301}", "e\u{301}", "-", "’s", "'s", "\u{ad}", "Σ"];
    let random = &mut StdRng::seed_from_u64(1);
    let mut word = |length| (0..length).map(|_| *parts.choose(random).unwrap()).collect::<String>();
    let [always, when_capitalised] = [(); 2].map(|()| (0..600).map(|n| word(1 + n % 3)).collect());
    let lexicon = Lexicon::from(StoredLexicon {
        in_any_language: StoredSpellings { always, when_capitalised },
        ..Default::default()
    });
    let mut changed = 0;
    for index in 0..5000 {
        let word = word(1 + index % 4);
        let cased = lexicon.in_english(&word, Case::ALL[index % 7]);
        assert_eq!(cased.chars().count(), word.chars().count(), "{word}");
        let is_same = |(old, new): (char, char)| old == new || new.to_lowercase().eq([old]);
        assert!(word.chars().zip(cased.chars()).all(is_same), "{word} became {cased}");
        changed += usize::from(cased != Case::ALL[index % 7].apply(&word));
    }
    assert!(changed > 100, "{changed}");
}

#[test]
fn each_language_keeps_its_own_spellings() {
    let mut counts = SpellingCounts::default();
    for (language, spellings) in [("de", "Kind AfD"), ("fr", "ONU Aix-en-Provence"), ("en", "UN")] {
        spellings.split(' ').for_each(|word| counts.add(0, &Language::new(language), word, 9));
    }
    let lexicon = counts.learn(&Lexicon::default());
    for (language, case, expected) in [
        ("de", Case::Lower, "Kind AfD AfD-fraktion un"),
        ("fr", Case::Lower, "kind un l'ONU d'Aix-en-Provence"),
        ("nl", Case::Lower, "kind un"),
        ("", Case::Lower, "kind un"),
        ("", Case::Upper, "AfD"),
    ] {
        let spell =
            |word: &str| lexicon.apply(&word.to_lowercase(), case, &Language::new(language));
        assert_eq!(expected.split(' ').map(spell).collect::<Vec<_>>().join(" "), expected);
    }
    assert_eq!(serde_json::from_value::<Lexicon>(serde_json::json!(lexicon)).unwrap(), lexicon);
}
