//! The letters and marks of other languages and scripts.

use super::*;

fn in_language(code: &str) -> Options {
    Options::new().language(code)
}

#[test]
fn turkish_keeps_its_two_letters_apart() {
    let punctuator = knowing("geldi. Irak");
    check(&punctuator, in_language("tr"), "«i|İ»lk gemi geldi«|.» «ı|I»şık yandı");
    let recased = run(&punctuator, "İLK IŞIK GELDİ", in_language("tr").recase(true));
    assert_eq!(recased, "İlk ışık geldi.");
    let listed = in_language("tr").vocabulary(["İzmit", "Iğdır"]).unwrap();
    assert_eq!(run(&punctuator, "ya izmit ya ığdır", listed), "Ya İzmit ya Iğdır");
}

#[test]
fn canadian_french_has_a_space_only_before_a_colon() {
    let punctuator = knowing("écoute: viens?");
    assert_eq!(
        run(&punctuator, "écoute tu viens", in_language("fr-CA")),
        "Écoute\u{a0}: tu viens?"
    );
    assert_eq!(run(&punctuator, "tu viens", in_language("fr-FR")), "Tu viens\u{a0}?");
}

#[test]
fn a_script_gets_its_own_marks_whatever_language_is_named() {
    let punctuator = knowing("हाँ, हूँ. نعم, بخير? κάνεις? ΗΠΑ");
    for (code, source, expected) in [
        ("hi", "हाँ मैं ठीक हूँ", "हाँ, मैं ठीक हूँ।"),
        ("ar", "نعم هل أنت بخير", "نعم، هل أنت بخير؟"),
        ("el", "τι κάνεις στις ηπα", "Τι κάνεις; Στις ΗΠΑ"),
    ] {
        for options in [in_language(code), in_language("en"), Options::new()] {
            assert_eq!(run(&punctuator, source, options), expected);
        }
    }
    assert_eq!(run(&always("."), "ٹھیک", in_language("ur")), "ٹھیک۔");
    assert_eq!(run(&closing(), "έχεις free wifi", in_language("el")), "Έχεις free wifi;");
    assert_eq!(run(&closing(), "is it called λόγος", in_language("en")), "Is it called λόγος?");
}

#[test]
fn a_greek_question_that_is_written_ends_its_sentence() {
    let options = in_language("el").layout(Layout::Sentences);
    assert_eq!(
        run(&always("0"), "Τι κάνεις; Καλά\u{b7} εσύ;", options),
        "Τι κάνεις;\nΚαλά\u{b7} εσύ;\n"
    );
}

#[test]
fn text_without_spaces_is_refused_but_a_name_is_not() {
    for source in ["明天见", "きょうは いい てんき", "ไปกินข้าวกันไหม"]
    {
        for options in [Options::new(), in_language("en")] {
            assert!(refusal(source, options).contains("no spaces between words"), "{source}");
        }
    }
    assert_eq!(run(&closing(), "did you meet 李小华", in_language("en")), "Did you meet 李小华?");
}

#[test]
fn an_abbreviation_of_the_language_ends_no_sentence() {
    let options = in_language("es").layout(Layout::Sentences);
    assert_eq!(run(&always("0"), "Vino la Sra. Ruiz. Ya.", options), "Vino la Sra. Ruiz.\nYa.\n");
}
