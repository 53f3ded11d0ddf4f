//! Plain text as it is copied from meetings, web pages and terminals, or partly punctuated.

use super::*;

#[test]
fn a_character_reference_is_one_character() {
    let template = "«s|S»he called it &quot;the big one&quot;«|.» «d|D»o «r|R»&amp;«b|B» or caf&eacute;«|,» it&#39;s«|?»";
    let punctuator = knowing("one. R&B café, it's?");
    check(&punctuator, Options::new(), template);
    check(&punctuator, Options::new().repunctuate(true), template);
    check(&always("0"), Options::new(), "«s|S»o«|.» &gt;&gt; «y|Y»es");
}

#[test]
fn colour_codes_are_unseen_and_unchanged() {
    let template = "\x1b[32m«m|M»r «s|S»mi\x1b[38;5;71mth agreed«|.» \x1b[0m";
    check(&knowing("Smith agreed."), Options::new(), template);
}

#[test]
fn a_label_that_repeats_is_no_change_of_speaker() {
    let template =
        "Ana: «w|W»e should move the\nAna: launch«|.»\nBo (0:12): «y|Y»es\nBo (0:15): sure";
    check(&always("0"), Options::new(), template);
    let text = run(&always("0"), &side(template, 0), Options::new().layout(Layout::Paragraphs));
    assert_eq!(text, "Ana: We should move the launch.\n\nBo (0:12): Yes sure\n");
}

#[test]
fn names_come_in_many_shapes() {
    let template = "Ana: «r|R»eady«|.»\nJan van der Berg: «y|Y»es«|.»\nRuiz, Ana: «w|W»hen«|.»\nbo lind: «n|N»ow«|.»\n\
                    [Bo Lind] 13:32:23\n«s|S»o that was«|.»\n\n[Ana Ruiz] 13:32:25\n«s|S»orry\n[door slams] come in";
    check(&always("0"), Options::new().repunctuate(true), template);
    let words = always("0").punctuate_with(&side(template, 0), &Options::new()).unwrap().words;
    let mut names: Vec<_> = words.into_iter().filter_map(|word| word.speaker).collect();
    names.dedup();
    assert_eq!(names, ["Ana", "Jan van der Berg", "Ruiz, Ana", "bo lind", "Bo Lind", "Ana Ruiz"]);
}

#[test]
fn a_time_may_open_a_line_of_speech() {
    check(&always(","), Options::new(), "5:01 «w|W»e«|,»\n5:02 went«|,» 12:30«|,»\n");
    let panel = "0:099 seconds«w|W»e«|,»\n1:001 minuteso«|,»\n1:071 minute, 7 secondsnew«|,»\n1:00:021 hour, 2 secondsend«|,»";
    check(&always(","), Options::new(), panel);
}

#[test]
fn a_bleep_is_a_word() {
    for bleep in ["[ __ ]", "[\u{a0}__\u{a0}]", "[&nbsp;__&nbsp;]", "****"] {
        check(&closing(), Options::new(), &format!("«i|I»t hurt like {bleep}«|?»\n"));
    }
    check(&closing(), Options::new(), "«s|S»o«|?» [ a bell ]");
}

#[test]
fn punctuated_text_is_left_alone() {
    for source in
        ["Why hello there, Bo.", "\"Is it hot?\" asked the boy.", "Well... i said so! 5 of us did."]
    {
        check(&always("?"), Options::new(), source);
    }
    let sentences = run(
        &always("?"),
        "\"Hot?\" he asked. \"No!\" She left.",
        Options::new().layout(Layout::Sentences),
    );
    assert_eq!(sentences, "\"Hot?\" he asked.\n\"No!\"\nShe left.\n");
}

#[test]
fn a_bare_stretch_between_punctuated_ones_is_repaired() {
    let bare = format!("«s|S»o {}stop«|.» «s|S»o {}", "la ".repeat(30), "la ".repeat(30));
    let template = format!("We stop here, do we? {bare}end. They stop too, I think.");
    check(&knowing("stop."), Options::new(), &template);
}

#[test]
fn live_words_come_out_at_a_blank_line_a_new_speaker_and_a_flush() {
    let mut stream = closing().stream(&Options::new().lookahead(16)).unwrap();
    assert_eq!(stream.push("ANN: are you\n").unwrap(), "ANN: ");
    assert_eq!(stream.push("\n").unwrap(), "Are you?\n\n");
    assert_eq!(stream.push("well\nBO: ").unwrap(), "Well?\nBO: ");
    assert_eq!(stream.push("am i ").unwrap(), "");
    assert_eq!(stream.flush().unwrap(), "Am I? ");
    assert_eq!(stream.flush().unwrap(), "");
    assert_eq!(stream.push("so").unwrap() + &stream.finish().unwrap(), "So?");
    let mut records = closing().stream(&of(Format::Kaldi)).unwrap();
    assert_eq!(records.push("a so\nb w").unwrap() + &records.flush().unwrap(), "a So?\n");
    assert_eq!(records.push("e\n").unwrap() + &records.finish().unwrap(), "b We?\n");
}

#[test]
fn a_flush_holds_a_word_that_may_be_unfinished() {
    for (before, after, expected) in
        [("wonder", "ful", "Wonderful?"), ("1,2", "00", "1,200?"), ("Ann caf", "é", "Ann? Café?")]
    {
        let mut stream = closing().stream(&Options::new().lookahead(16)).unwrap();
        let early = stream.push(before).unwrap() + &stream.flush().unwrap();
        assert_eq!(early + &stream.push(after).unwrap() + &stream.finish().unwrap(), expected);
    }
}

#[test]
fn a_speaker_may_be_named_after_a_device() {
    let template = "Ana: «r|R»eady«|.»\nBo's iPhone: «y|Y»es«|.»\nAna iPad: «g|G»ood";
    check(&always("0"), Options::new(), template);
}

#[test]
fn an_exclamation_mark_in_a_name_ends_no_sentence() {
    check(&always(","), Options::new(), "Yahoo! is old. We saw Jeopardy! on Monday.");
    check(&always("0"), Options::new(), "Stop! «w|W»e are here");
}
