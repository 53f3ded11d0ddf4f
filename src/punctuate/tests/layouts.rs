//! Where paragraphs, cues and lines end.

use super::*;

/// A CTM file of words that each last `seconds`. A `_` is a silence of that length.
fn timed(text: &str, seconds: f64) -> String {
    let words = text.split(' ').enumerate().filter(|&(_, word)| word != "_");
    words.map(|(at, word)| format!("r A {:.2} {seconds} {word}\n", at as f64 * seconds)).collect()
}

#[test]
fn a_long_turn_is_cut_between_sentences() {
    let source = "and the boats came slowly back into the harbour at dusk ".repeat(60);
    let options = Options::new().layout(Layout::Paragraphs);
    for options in [options.clone(), options.lookahead(4)] {
        let mut stream = knowing("dusk.").stream(&options).unwrap();
        let text = stream.push(&source).unwrap() + &stream.finish().unwrap();
        assert_eq!(text.split_whitespace().count(), 660);
        for paragraph in text.trim_end().split("\n\n") {
            assert!((40..=150).contains(&paragraph.split(' ').count()), "{paragraph}");
            assert!(paragraph.ends_with("dusk."));
        }
    }
}

#[test]
fn a_pause_ends_a_paragraph_only_after_a_sentence() {
    let source = timed("we _ _ _ apologize _ _ _ next slide", 1.);
    let options = of(Format::Ctm).layout(Layout::Paragraphs).timestamps(true);
    let text = run(&knowing("apologize."), &source, options.clone());
    assert_eq!(text, "[00:00:00] We apologize.\n\n[00:00:08] Next slide\n");
    assert!(refusal("so we", options.clone().format(Format::Text)).contains("need times"));
    assert!(refusal(&source, options.layout(Layout::Srt)).contains("timestamps open"));
}

#[test]
fn a_cue_is_held_until_it_can_be_read() {
    let source = timed("nobody expected quite such results _ _ _ _ _ _ yes", 0.2);
    let cues = run(&knowing("results."), &source, of(Format::Ctm).layout(Layout::Srt));
    assert!(cues.starts_with("1\n00:00:00,000 --> 00:00:01,751\n"), "{cues}");
}

#[test]
fn no_line_ends_with_an_article_or_a_preposition() {
    let english = "we walked slowly down to the harbour with a basket of apples for the crew";
    let german = "wir gingen langsam mit einem korb zu dem hafen an der alten mauer";
    for (language, text) in [("en", english), ("de", german)] {
        for length in 20..45 {
            let options =
                of(Format::Ctm).layout(Layout::Srt).line_length(length).language(language);
            let cues = run(&always("0"), &timed(text, 0.3), options);
            let leaning = "to the with a of for mit einem zu dem an der".split(' ');
            let ends: Vec<_> = leaning.map(|word| format!(" {word}\n")).collect();
            assert!(!ends.iter().any(|end| cues.contains(end)), "{cues}");
        }
    }
}

#[test]
fn a_dash_is_spaced_alike_whatever_the_source() {
    let laid_out = |source: &str, format| {
        run(&knowing("wait-"), source, of(format).layout(Layout::Paragraphs))
    };
    assert_eq!(laid_out("wait no", Format::Text), "Wait - no\n");
    assert_eq!(laid_out(&timed("wait no", 0.5), Format::Ctm), "Wait - no\n");
    check(&knowing("wait-"), of(Format::Ctm), "r A 0 1 «w|W»ait«|-»\nr A 1 1 no\n");
}
