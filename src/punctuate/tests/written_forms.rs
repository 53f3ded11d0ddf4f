//! Numbers and other written forms, and the capitals and marks around them.

use super::*;

fn digits(language: &str) -> Options {
    Options::new().digits(true).language(language)
}

#[test]
fn forms_take_the_marks_and_capitals_of_their_words() {
    let punctuator = knowing("cents, s. m. mai. com?");
    for (language, source, expected) in [
        ("en", "twelve dollars and five cents and no one else", "$12.05, and no one else"),
        ("en", "two million dollars in the u s we hope", "$2 million in the U.S. We hope"),
        ("en", "at eight fifteen p m", "At 8:15 p.m."),
        ("en", "example dot com", "example.com?"),
        ("en", "just twenty. three more", "Just 20. Three more"),
        ("en", "wrapped sixty\nfour", "Wrapped sixty\nfour"),
        ("en", "say \"twenty five\" or twenty \"six\"", "Say \"25\" or 20 \"six\""),
        ("it", "l’ottanta per cento", "L’80%"),
        ("de", "am dritten mai", "Am 3. mai."),
    ] {
        assert_eq!(run(&punctuator, source, digits(language)), expected);
    }
    assert!(refusal("so", digits("fi")).contains("name the language"));
}

#[test]
fn a_name_in_the_vocabulary_keeps_its_words() {
    let options = digits("en").vocabulary(["Twenty One Pilots"]).unwrap();
    let output = run(&always("0"), "twenty one pilots sold twenty one", options);
    assert_eq!(output, "Twenty One Pilots sold 21");
}

#[test]
fn joined_words_keep_their_span_of_time() {
    let options = |format| of(format).digits(true);
    let rows = "r A 0.1 0.2 «two|206.» 1\nr B 0.2 0.1 «o|O»h\n«r A 0.4 0.3 hundred 1\nr A 0.8 0.4 six 1\n|»r A 2 1 «s|S»o 1\n";
    check(&knowing("six."), options(Format::Ctm), &rows.replace("0.2 «two", "«0.2|1.1» «two"));
    let rows = "r A 0 «1 six\nr A 1 1 dollars|2 $6»\nr A 2 «1 b\nr A 3 1 b\nr A 4 1 c|3 BBC»\n";
    check(&always("0"), options(Format::Ctm), rows);
    let whisper = r#"{"text": " «sixty six|66.» «s|S»o", "segments": [{"text": " «sixty six|66.» «s|S»o", "words": [
      {"word": " «sixty|66.»", "start": 0, "end": «1|2.5»}«, {"word": " six", "start": 1, "end": 2.5}|», {"word": " «s|S»o"}]}]}"#;
    check(&knowing("six."), options(Format::Json), whisper);
}

#[test]
fn each_rewrite_is_listed_with_its_words_and_their_time() {
    let rows = "r A 0 1 pay\nr A 1 1 six\nr A 2 1 euros\nr A 3 1 fifty\n";
    let result = always("0").punctuate_with(rows, &of(Format::Ctm).digits(true)).unwrap();
    let [rewrite] = &result.rewrites[..] else { panic!("{:?}", result.rewrites) };
    assert_eq!((&*rewrite.before, &*rewrite.after), ("six euros fifty", "€6.50"));
    assert_eq!(rewrite.time, Some(1.0..4.0));
    assert_eq!(result.words[1].time, rewrite.time);
}

#[test]
fn no_mark_is_put_inside_a_number() {
    for options in [digits("en"), digits("en").lookahead(0), digits("en").lookahead(2)] {
        for (source, expected) in [
            ("twenty five ok", "25. Ok."),
            ("two hundred and six ok", "206. Ok."),
            ("one point two six billion ok", "1.26 billion. Ok."),
            ("nineteen eighty four ok", "1984. Ok."),
            ("twenty and so", "20. And. So."),
        ] {
            assert_eq!(run(&always("."), source, options.clone()), expected);
        }
    }
    let in_words = run(&always("."), "three point oh or forty two percent", Options::new());
    assert_eq!(in_words, "Three point oh. Or. Forty two percent.");
    assert_eq!(
        run(&knowing("dollars."), "five dollars fifty today", digits("en")),
        "Five dollars fifty today"
    );
}

#[test]
fn endless_numbers_flow_through_with_their_values() {
    let source = "twenty five goats ".repeat(400);
    let mut stream = always("0").stream(&digits("en")).unwrap();
    let early = stream.push(&source).unwrap();
    assert!(early.len() > 1000);
    assert_eq!(early + &stream.finish().unwrap(), "25 goats ".repeat(400));
}

#[test]
fn capitals_do_no_harm_and_a_second_pass_changes_nothing() {
    let punctuator = knowing("Ms ML MW 3ML I Look Paris s.");
    for (source, expected) in [
        ("ask ms lee for 20 ms, five mw or 3ml", "Ask Ms lee for 20 ms, five mw or 3ml"),
        ("the k g b and the u s", "The K G B and the U S."),
        ("go look at paris", "Go look at Paris"),
    ] {
        let once = run(&punctuator, source, Options::new());
        assert_eq!(once, expected);
        assert_eq!(run(&punctuator, &once, Options::new()), once);
    }
    assert_eq!(run(&always(","), "We left the U.S.", Options::new()), "We left the U.S.");
    assert_eq!(run(&always("0"), "IT IS 5 MW", Options::new().recase(true)), "It is 5 MW");
}
