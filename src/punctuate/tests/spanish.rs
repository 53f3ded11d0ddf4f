//! The opening question mark, from an ensemble that has no head for it.

use rand::prelude::*;

use super::{promise::FORMATS, *};

fn spanish(format: Format) -> Options {
    of(format).language("es")
}

fn asking() -> Punctuator {
    knowing("bueno, hay? vienes? llueve. frío, verdad? perros?")
}

#[test]
fn a_question_opens_where_it_begins_and_only_in_spanish() {
    let source = "bueno qué hay hoy llueve tú vienes hace frío verdad";
    let whole = asking().punctuate_with(source, &spanish(Format::Text)).unwrap();
    assert_eq!(whole.text, "Bueno, ¿qué hay? Hoy llueve. ¿Tú vienes? Hace frío, ¿verdad?");
    let opened = whole.words.iter().filter(|word| word.mark_before.as_deref() == Some("¿"));
    assert_eq!(opened.map(|word| &word.text).collect::<Vec<_>>(), ["¿qué", "¿Tú", "¿verdad?"]);
    assert!(whole.edits.contains(&Edit::new(6..6, "¿")));
    assert!(
        run(&asking(), source, spanish(Format::Text).layout(Layout::Json))
            .contains(r#""mark_before":"¿""#)
    );
    assert_eq!(run(&asking(), source, spanish(Format::Text).marks(",.¿?")), whole.text);
    for options in [Options::new().language("it"), spanish(Format::Text).marks(",.")] {
        assert!(!run(&asking(), source, options).contains('¿'));
    }
}

#[test]
fn the_mark_goes_inside_its_words_own_cell_or_tag() {
    for (format, template) in [
        (
            Format::Srt,
            "1\n00:00:01,000 --> 00:00:02,000\n<i>«t|¿T»ú</i>\n\n2\n00:00:02,000 --> 00:00:03,000\nvienes«|?»\n",
        ),
        (Format::Ctm, "r 1 0.1 0.1 «b|B»ueno«|,»\nr 1 0.2 0.1 «|¿»qué\nr 1 0.3 0.1 hay«|?»\n"),
        (Format::Kaldi, "u «t|¿T»ú vienes«|?»\n"),
        (
            Format::Xml,
            "<tt><p begin=\"1s\" dur=\"1s\">«b|B»ueno«|,» <span>«|¿»&#113;ué</span> hay«|?»</p></tt>",
        ),
        (
            Format::Json,
            r#"{"text": " Bueno«|,» «|¿»Qué hay«|?»", "segments": [{"text": " «b|B»ueno«|,» «|¿»qué hay«|?»",
            "words": [{"word": " «b|B»ueno«|,»"}, {"word": " «|¿»qué"}, {"word": " hay«|?»"}]}]}"#,
        ),
    ] {
        check(&asking(), spanish(format), template);
    }
    let rows = "r 1 0.1 0.1 veinte\nr 1 0.2 0.1 mil\nr 1 0.3 0.1 perros\n";
    assert_eq!(
        run(&asking(), rows, spanish(Format::Ctm).digits(true)),
        "r 1 0.1 0.2 ¿20000\nr 1 0.3 0.1 perros?\n"
    );
}

#[test]
fn the_sources_own_opening_marks_are_closed_or_replaced() {
    assert_eq!(
        run(&asking(), "y ¿hoy llueve ¿tú vienes", spanish(Format::Text)),
        "Y ¿hoy llueve? ¿Tú vienes?"
    );
    let replaced = run(
        &asking(),
        "¿Hoy llueve? ¡Tú vienes! ¿Qué hay?",
        spanish(Format::Text).repunctuate(true),
    );
    assert_eq!(replaced, "Hoy llueve. ¿Tú vienes? ¿Qué hay?");
}

#[test]
fn a_pair_of_the_source_that_the_vote_divides_opens_again() {
    assert_eq!(
        run(&knowing("mañana."), "¿tú vienes mañana o te quedas en casa?", spanish(Format::Text)),
        "¿Tú vienes mañana? ¿O te quedas en casa?"
    );
}

#[test]
fn marks_inside_a_word_count() {
    for (repunctuate, source, expected) in [
        (true, "¿Vienes?—preguntó ella.", "¿Vienes?—preguntó ella."),
        (true, "¿Tú vienes?—preguntó ella.", "¿Tú vienes?—preguntó ella."),
        (true, "¡Ven!—dijo ella.", "¡Ven!—dijo ella."),
        (false, "¿vienes?—preguntó ella", "¿Vienes?—preguntó ella."),
        (false, "dijo—¿viene ella", "Dijo—¿viene ella?"),
    ] {
        let options = spanish(Format::Text).repunctuate(repunctuate);
        assert_eq!(run(&knowing("ella."), source, options), expected);
    }
}

#[test]
fn a_live_pair_is_closed_on_a_word() {
    let live = |lookahead| spanish(Format::Text).lookahead(lookahead);
    assert_eq!(run(&always("0"), "qué dices si llueve.", live(1)), "¿Qué dices si llueve?.");
    assert_eq!(run(&always("0"), "qué dices\n", live(0)), "Qué dices\n");
    assert_eq!(run(&asking(), "frío verdad\n", live(0)), "Frío, ¿verdad?\n");
}

#[test]
fn live_words_do_not_wait_for_the_end_of_their_question() {
    let mut stream = asking().stream(&spanish(Format::Text).lookahead(1)).unwrap();
    assert_eq!(stream.push("bueno qué dices ").unwrap(), "Bueno, ¿qué ");
    assert_eq!(stream.push("si llueve tú vienes ").unwrap(), "dices si llueve? Tú ");
    assert_eq!(stream.finish().unwrap(), "vienes. ");
}

#[test]
fn the_marks_always_come_in_pairs() {
    let words =
        ["qué", "no", "ya", "\"sí\"", "b.", "eh-", "dos", "mil", "[música]", "\n", "\n\n", ">>"];
    let (punctuator, mut pairs) = (erratic(), 0);
    for seed in 0..300 {
        let random = &mut StdRng::seed_from_u64(seed);
        let (has_pairs, mut own) = (seed % 3 == 0, ["¿tú", "ves?"].iter().cycle());
        let token = |_| {
            let is_own = has_pairs && random.random_bool(0.2);
            format!("{} ", if is_own { own.next() } else { words.choose(random) }.unwrap())
        };
        let tokens: Vec<_> = (0..seed % 60).map(token).collect();
        let options =
            spanish(Format::Text).digits(seed % 2 == 0).lines(seed % 7 == 0 && !has_pairs);
        let lookahead = [None, None, Some(0), Some(3)].choose(random).unwrap();
        let options = lookahead.iter().copied().fold(options, Options::lookahead);
        let (mut stream, mut output) = (punctuator.stream(&options).unwrap(), String::new());
        for token in &tokens {
            output += &stream.push(token).unwrap();
            if seed % 5 == 0 && random.random_bool(0.1) {
                output += &stream.flush().unwrap();
            }
        }
        output += &stream.finish().unwrap();
        let marks: String = output.matches(['¿', '?']).collect();
        // The source's own `¿` may stay open, as it does before `eh-`, but every `?` is opened.
        let unpaired = marks.replace("¿?", "");
        assert!(unpaired.chars().all(|c| has_pairs && c == '¿'), "seed {seed}: {output}");
        assert!(
            seed % 5 == 0 || output == run(&punctuator, &tokens.concat(), options),
            "seed {seed}"
        );
        pairs += marks.matches('¿').count();
    }
    assert!(pairs > 300, "{pairs}");
}

#[test]
fn every_format_gets_both_marks() {
    for format in FORMATS {
        let mut pairs = 0;
        for seed in 0..20 {
            let source = super::promise::file(&mut StdRng::seed_from_u64(seed), format);
            let edits = always("?").punctuate_with(&source, &spanish(format)).unwrap().edits;
            let count = |mark| edits.iter().filter(|edit| edit.text == mark).count();
            assert!(source.contains('¿') || count("¿") == count("?"), "{format:?}: {source}");
            pairs += count("¿");
        }
        assert!(pairs > 0, "{format:?}");
    }
}
