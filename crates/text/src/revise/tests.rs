use super::*;
use crate::{TextKind, split};

/// The words that are left, each with its given mark or else its own. `(,)` is left to the vote.
fn revised(text: &str, language: &str, revisions: Revisions) -> String {
    let language = Language::new(language);
    let pieces = split(text, &language, TextKind::Recognised).unwrap();
    let mut reviser = Reviser::new(revisions);
    let mut words = Vec::new();
    let mut restored = String::new();
    for event in reviser.revise(pieces.into_iter().map(SplitEvent::Piece).collect(), &language) {
        let SplitEvent::Piece(mut piece) = event else { continue };
        if let Some(word) = &piece.word {
            let mark = match &word.given_mark {
                Some(GivenMark::Written(mark)) => mark,
                Some(GivenMark::CommaIfVoted) => "(,)",
                Some(GivenMark::SentenceEnd) => "(.)",
                None => piece.written_marks(),
            };
            words.push(format!("{}{mark}", word.correction.as_deref().unwrap_or(piece.spelling())));
        }
        reviser.ledger.settle(&mut piece);
        restored += &piece.text;
    }
    assert_eq!(restored, text);
    words.join(" ")
}

fn cleaned(text: &str, language: &str) -> String {
    revised(text, language, Revisions { clean: true, ..Revisions::default() })
}

fn dictated(text: &str, language: &str) -> String {
    revised(text, language, Revisions { dictation: true, ..Revisions::default() })
}

fn corrected(text: &str, lines: &[&str]) -> String {
    let vocabulary = Arc::new(Vocabulary::new(lines).unwrap());
    revised(text, "en", Revisions { vocabulary, clean: true, ..Revisions::default() })
}

#[test]
fn fillers_and_stutters_go() {
    for (language, said, left) in [
        ("en", "uh so um we we uh we sold the uh the farm er", "so we sold the farm"),
        ("en", "Um, we sold, uh, the farm, uh. Uh, um, yes.", "We sold(,) the farm. Yes."),
        ("en", "The, the farm. I, I, I know.", "The farm. I know."),
        ("en", "it's a it's a farm in the in the hills", "it's a farm in the hills"),
        ("en", "and it it was envi- environmental", "and it was environmental"),
        ("de", "äh wir wir kommen ähm um acht", "wir kommen um acht"),
        ("fr", "euh je je pense que le le train part", "je pense que le train part"),
        ("es", "eh vamos a a la la playa", "vamos a la playa"),
        ("it", "ehm parliamo di di calcio", "parliamo di calcio"),
        ("nl", "eh ik ik ben er uh al", "ik ben er al"),
        ("pt", "ahn eu eu tenho um carro", "eu tenho um carro"),
    ] {
        assert_eq!(cleaned(said, language), left);
    }
}

#[test]
fn words_that_are_meant_stay() {
    for (language, said) in [
        ("en", "he said that that was very very odd and she had had enough"),
        ("en", "call five five five or 2 2 and ask for a a r p"),
        ("en", "i saw it it was going on on monday thank you you too"),
        ("en", "So do we. We agree."),
        ("en", "leave the heating on on sunday with sixteen mm or thirty-five mm pipes"),
        ("en", "did he call you mm mm"),
        ("en", "the man i gave it to to sign"),
        ("en", "uh huh take a 5 mm screw to the er"),
        ("en", "She teaches at UM now"),
        ("en", "if we win we win more and more and more"),
        ("de", "er sagt dass die die um acht kommen sie sie sehen"),
        ("de", "die U- und S-Bahn"),
        ("fr", "nous nous levons et vous vous couchez en en parlant"),
        ("nl", "hij zegt dat dat er er twee zijn en dat het het beste is"),
        ("pt", "um um dois e se se perder"),
    ] {
        assert_eq!(cleaned(said, language), said);
    }
    assert_eq!(cleaned("he wrote \"um\" there", "en"), "he wrote um\" there");
    assert_eq!(cleaned("ANN: we saw the\nBO: the barn", "en"), "we saw the the barn");
}

#[test]
fn a_doubled_filler_stays_where_it_may_be_an_answer() {
    for said in [
        "uh uh the doctor said not to",
        "did he pay uh uh he never does",
        "She said uh uh.",
        "Sure? Mm, mm.",
    ] {
        assert_eq!(cleaned(said, "en"), said);
    }
    assert_eq!(cleaned("hum hum obrigado", "pt"), "hum hum obrigado");
    for (said, left) in [
        ("we sold uh uh farms and uh uh i think so", "we sold farms and i think so"),
        ("Uh, uh, we won.", "We won."),
    ] {
        assert_eq!(cleaned(said, "en"), left);
    }
}

#[test]
fn spoken_marks_become_marks() {
    for (language, said, written) in [
        ("en", "he slept comma ate full stop any pain question mark", "he slept, ate. any pain?"),
        ("en", "Slept well, period. ate new paragraph next", "Slept well. Ate(.) Next"),
        ("de", "er kam komma sah und ging punkt", "er kam, sah und ging."),
        ("fr", "il dort point virgule et toi point d'interrogation", "il dort; et toi?"),
        ("es", "vino coma vio punto y coma venció punto", "vino, vio; venció."),
        ("it", "ecco due punti pane virgola vino punto", "ecco: pane, vino."),
        ("nl", "hij kwam komma zag uitroepteken", "hij kwam, zag!"),
        ("pt", "veio vírgula viu ponto final", "veio, viu."),
    ] {
        assert_eq!(dictated(said, language), written);
    }
    for (language, said) in [
        ("en", "comma is a word and a comma splice spoils the period of time"),
        ("en", "our grace period ended so check for colon cancer with a new line of tests"),
        ("de", "der punkt ist dreiundzwanzig komma fünf"),
        ("fr", "mon point de vue est à trois virgule cinq"),
        ("es", "está en coma hasta cierto punto"),
    ] {
        assert_eq!(dictated(said, language), said);
    }
}

#[test]
fn a_vocabulary_corrects_only_at_the_seams_of_its_words() {
    let lines = ["ZipRecruiter", "ChatGPT Plus", "Therapist", "ISA", "at and t => AT&T", "Um Qasr"];
    for (said, written) in [
        ("try zip recruiter’s or zip-recruiter", "try ZipRecruiter’s or ZipRecruiter"),
        ("chat g p t plus from at and t", "ChatGPT Plus from AT&T"),
        ("the rapist is a man with an i s a", "the rapist is a man with an ISA"),
        ("zip uh recruiter, at um uh and, uh, t", "ZipRecruiter, AT&T"),
        ("a zip uh file or zip um qasr", "a zip file or zip um qasr"),
        ("a zip. recruiter in um qasr", "a zip. recruiter in um qasr"),
    ] {
        assert_eq!(corrected(said, &lines), written);
    }
    assert_eq!(corrected("linked in", &["LinkedIn", "Linked In"]), "linked in");
    assert_eq!(corrected("the mercy er now", &["Mercy Hall", "er => ER"]), "the mercy ER now");
    assert_eq!(corrected("mr kim um came", &["Kim Lee", "Um"]), "mr kim um came");
}

#[test]
fn a_vocabulary_names_its_bad_lines() {
    assert!(Vocabulary::new(["20,000 Leagues", "e w f => Earth, Wind & Fire"]).is_ok());
    for line in ["Bo, Cy", "=> Bo", "bo =>", "a => b => c"] {
        let error = Vocabulary::new(["Ann", line]).unwrap_err();
        assert!(error.to_string().starts_with("line 2 of the vocabulary is not"), "{line}");
    }
}

#[test]
fn a_filler_of_a_doubted_language_stays_unless_a_common_word_settles_it() {
    let language = Language::new("en");
    for (text, words) in [("um acht uhr", 3), ("um we agree", 2)] {
        let mut reviser = Reviser::new(Revisions { clean: true, ..Revisions::default() });
        reviser.doubts_language = true;
        let pieces = split(text, &language, TextKind::Recognised).unwrap();
        let events = reviser.revise(pieces.into_iter().map(SplitEvent::Piece).collect(), &language);
        let left = events.iter().filter(|event| matches!(event, SplitEvent::Word { .. }));
        assert_eq!(left.count(), words, "{text}");
    }
}

#[test]
fn the_end_of_a_number_is_no_spoken_mark() {
    for (language, said) in [
        ("es", "subió treinta y dos puntos hoy"),
        ("fr", "il a vingt deux points ce soir"),
        ("pt", "subiu vinte e dois pontos hoje"),
        ("it", "sono cento due punti oggi"),
    ] {
        assert_eq!(dictated(said, language), said);
    }
    assert_eq!(dictated("capítulo tres dos puntos hoy", "es"), "capítulo tres: hoy");
    assert_eq!(dictated("one comma two", "en"), "one, two");
}

#[test]
fn a_small_first_letter_of_a_name_is_no_word() {
    assert_eq!(corrected("when i phone home", &["iPhone"]), "when i phone home");
}

#[test]
fn a_letter_is_no_article_before_a_spoken_mark() {
    assert_eq!(dictated("take plan a comma then rest", "en"), "take plan a, then rest");
}
