//! Plain text as it occurs in practice.

use super::*;

#[track_caller]
fn gives(punctuator: Punctuator, source: &str, expected: &str) {
    assert_eq!(punctuator.punctuate(source).unwrap(), expected);
}

#[test]
fn spacing_is_kept() {
    gives(always("."), "", "");
    gives(always("."), " \r\n\n", " \r\n\n");
    gives(always("."), "cheers", "Cheers.");
    gives(
        knowing("well, home."),
        "\u{feff} well\ti went  home\r\n\r\nit rained\n",
        "\u{feff} Well,\tI went  home.\r\n\r\nIt rained\n",
    );
}

#[test]
fn a_word_is_never_cut() {
    let source = "2.75 4,500 10\u{a0}000 isn't qu'est-ce half-baked naïve🙂 12:30";
    gives(
        always(","),
        source,
        "2.75, 4,500, 10\u{a0}000, isn't, qu'est-ce, half-baked, naïve🙂, 12:30,",
    );
    gives(
        always("."),
        "bo@example.com https://example.com/x?y=2 example.com",
        "bo@example.com. https://example.com/x?y=2. example.com.",
    );
}

#[test]
fn a_mark_that_is_there_gets_no_second() {
    for source in ["Wait!", "In 1999.", "Quoi ?", "So -", "So-", "So…", "\"Why?\"", "So [sighs],"]
    {
        let last =
            scripted(|words, index| (if index + 1 == words.len() { "," } else { "0" }, None));
        gives(last, source, source);
    }
    gives(always("."), "wait! who, me", "Wait! Who, me.");
    gives(knowing("asked."), "\"why?\" he asked", "\"Why?\" he asked.");
    gives(always(","), "so ...and", "So ...and,");
}

#[test]
fn an_abbreviation_keeps_its_one_stop() {
    gives(
        knowing("u.k.. etc.,"),
        "mr. lee left the u.k. ink etc. stayed",
        "Mr. lee left the u.k. Ink etc., stayed",
    );
    gives(always("0"), "u.k. firms", "U.K. firms");
    gives(always(","), "Mm. Plan B. Go", "Mm. Plan, B. Go,");
    assert_eq!(run(&always("?"), "Bin 21. So", Options::new().language("de")), "Bin? 21. So?");
}

#[test]
fn a_cue_or_tag_may_touch_its_word() {
    gives(always(","), "Done.[Music] <i>yes.</i> so 🙂.", "Done.[Music] <i>Yes.</i> So 🙂.");
    gives(
        always(","),
        "So[door slams] \"[a bell]\" <b>no</b>",
        "So,[door slams] \"[a bell]\" <b>no,</b>",
    );
    gives(always(","), "See f(x) a[0] http://a.org/b,(c)", "See, f(x), a[0], http://a.org/b,(c),");
}

#[test]
fn a_mark_follows_closing_quotes() {
    gives(knowing("no."), "say \"no\" then", "Say \"no\". Then");
    gives(knowing("non."), "dire « non » puis", "Dire « non ». Puis");
}

#[test]
fn capitals_come_from_the_vote_and_never_go() {
    gives(
        knowing("NATO Paris MEPs EBAY"),
        "in paris nato meps use eBay DAILY",
        "In Paris NATO MEPs use eBay DAILY",
    );
    gives(always("."), "eBay ßo émile", "eBay. ßo. Émile.");
    assert_eq!(
        run(&knowing("Paris."), "i saw paris then", Options::new().no_case(true)),
        "i saw paris. then"
    );
    assert_eq!(
        run(&always("0"), "tutti i giorni", Options::new().language("it")),
        "Tutti i giorni"
    );
}

#[test]
fn an_opening_interjection_is_no_acronym() {
    let shouting = knowing("HI HMM. EU virus.");
    assert_eq!(
        run(&shouting, "hi the hi virus hmm eu", Options::new().language("en")),
        "Hi the HI virus. Hmm. EU"
    );
    let options = Options::new().language("en");
    assert_eq!(run(&knowing("Mm-Mm Uh-Huh"), "mm-mm or uh-huh", options), "Mm-mm or uh-huh");
}

#[test]
fn what_nobody_says_is_left_alone_and_unseen() {
    gives(
        always("."),
        "[door slams] hi <noise> 🙂 \u{9c} (laughs) bye :)",
        "[door slams] Hi. <noise> 🙂 \u{9c} (laughs) Bye. :)",
    );
    gives(
        always(","),
        "0:01\nsee you\n0:04\nat\n12:30 sharp",
        "0:01\nSee, you,\n0:04\nat,\n12:30, sharp,",
    );
    let marks = |source| {
        let words = erratic().punctuate_with(source, &Options::new()).unwrap().words;
        words.into_iter().map(|word| word.mark).collect::<Vec<_>>()
    };
    assert_eq!(marks("“Yes” \u{9c} IT’S [cough] o\u{ad}k 🙂 now"), marks("yes it's ok now"));
}

#[test]
fn a_bracket_that_never_closes_silences_little() {
    let punctuated = always(",").punctuate(&format!("[{}", "la ".repeat(30))).unwrap();
    assert_eq!(punctuated.matches(',').count(), 18);
}

#[test]
fn a_new_speaker_starts_a_sentence() {
    let labels = [
        "ANN:",
        "Speaker 2:",
        "speaker b:",
        "Dr. Lee:",
        "[SPK_1]:",
        ">>",
        ">> BO:",
        "-",
        "Ann Lee 0:12\n",
    ];
    for label in labels {
        gives(always("0"), &format!("ready\n{label} sure"), &format!("Ready.\n{label} Sure"));
    }
    gives(always("0"), "ann: ready\nbo: sure", "ann: Ready.\nbo: Sure");
    gives(always("0"), "take the\nfollowing: salt", "Take the\nfollowing: salt");
}

#[test]
fn dashes_and_french_marks_bring_a_space() {
    let punctuator = knowing("alors- voici: quoi?");
    assert_eq!(run(&punctuator, "alors voici quoi", Options::new()), "Alors - voici: quoi?");
    assert_eq!(
        run(&punctuator, "alors voici quoi", Options::new().language("fr-FR")),
        "Alors - voici\u{a0}: quoi\u{a0}?"
    );
}

#[test]
fn a_forbidden_mark_gives_way_to_its_like() {
    let punctuator = knowing("so- this: why? yes,");
    let with = |marks| run(&punctuator, "so this why yes", Options::new().marks(marks));
    assert_eq!(with(",."), "So, this, why. Yes,");
    assert_eq!(with("?"), "So this why? Yes");
    assert_eq!(with(""), "So this why yes");
    assert_eq!(run(&always("."), "so\n>> yes", Options::new().marks("?")), "So\n>> Yes");
    assert!(refusal("so", Options::new().marks(".!")).contains("does not know the mark '!'"));
}

#[test]
fn shouting_is_lowered_only_on_request() {
    let (punctuator, source) = (knowing("Rome."), "I SAW ROME THEN WWW.EXAMPLE.COM");
    let kept = punctuator.punctuate_with(source, &Options::new()).unwrap();
    assert_eq!(kept.text, "I SAW ROME. THEN WWW.EXAMPLE.COM");
    assert!(matches!(&kept.advice[..], [hint] if hint.contains("recasing")));
    assert_eq!(
        run(&punctuator, source, Options::new().recase(true)),
        "I saw Rome. Then WWW.EXAMPLE.COM"
    );
}

#[test]
fn marks_are_replaced_only_on_request() {
    let (punctuator, source) =
        (knowing("late. Ann end."), "it got. Late so, - we met. Ann in the u.k. end.");
    let kept = punctuator.punctuate_with(source, &Options::new()).unwrap();
    assert!(matches!(&kept.advice[..], [hint] if hint.contains("repunctuating")));
    let replaced = punctuator.punctuate_with(source, &Options::new().repunctuate(true)).unwrap();
    assert_eq!(replaced.text, "It got late. So we met Ann in the u.k. end.");
    assert!(replaced.advice.is_empty());
}

#[test]
fn an_untrained_language_gets_a_warning() {
    let advice = |language| {
        always("0").punctuate_with("ja", &Options::new().language(language)).unwrap().advice
    };
    assert!(
        advice("German")[0]
            .contains("the language is German (de), but the ensemble is for English (en)")
    );
    assert!(advice("en-GB").is_empty());
}

#[test]
fn lines_can_be_texts_of_their_own() {
    assert_eq!(
        run(&closing(), "one\r\n\r\ntwo three\n", Options::new()),
        "One\r\n\r\ntwo three?\n"
    );
    assert_eq!(
        run(&closing(), "one\r\n\r\ntwo three\n", Options::new().lines(true)),
        "One?\r\n\r\nTwo three?\n"
    );
}

#[test]
fn layouts_break_where_they_say() {
    let (punctuator, source) = (knowing("one. three?"), " one two\nthree [bell]\n\nfour\nBO: five");
    let laid_out = |layout| run(&punctuator, source, Options::new().layout(layout));
    assert_eq!(laid_out(Layout::Sentences), "One.\nTwo three?\n[bell] Four.\nBO: Five\n");
    assert_eq!(laid_out(Layout::Paragraphs), "One. Two three? [bell]\n\nFour.\n\nBO: Five\n");
    let paragraphs = |source| run(&always("0"), source, Options::new().layout(Layout::Paragraphs));
    assert_eq!([paragraphs("a\rb\r\rc"), paragraphs("a\r\nb\r\n\r\nc")], ["A b\n\nc\n"; 2]);
}

#[test]
fn only_a_sentence_that_is_too_long_is_cut_at_a_semicolon() {
    let lengths = |clauses: usize| -> Vec<usize> {
        let source = format!("{}end; ", "La ".repeat(34)).repeat(clauses) + "end.";
        let text = run(&always("0"), &source, Options::new().layout(Layout::Paragraphs));
        text.split("\n\n").map(|paragraph| paragraph.split(' ').count()).collect()
    };
    assert_eq!(lengths(4), [141]);
    assert_eq!(lengths(7), [140, 106]);
}

#[test]
fn json_lists_each_word_with_its_votes() {
    let listed = |source| run(&always("?"), source, Options::new().layout(Layout::Json));
    let expected = serde_json::json!({"version": 1, "members": ["sure", "silent"], "words": [{
        "word": "où", "start": 2, "end": 5, "text": "\"Où\"?", "mark": "?", "confidence": 0.5312,
        "ends_sentence": true, "votes": {"sure": "?", "silent": "0"},
    }]});
    assert_eq!(serde_json::from_str::<serde_json::Value>(&listed(" \"où\"")).unwrap(), expected);
    assert!(listed("").ends_with("\"words\":[\n]}\n"));
}

#[test]
fn text_without_spaces_is_refused_past_the_limit() {
    assert!(
        refusal(&format!("ok\n{}", "a".repeat(1 << 21)), Options::new())
            .starts_with("line 2: over 1 MiB")
    );
}
