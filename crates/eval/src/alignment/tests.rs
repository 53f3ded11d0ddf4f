use rand::prelude::*;
use virgule_corpus::Document;
use virgule_text::{Label, Language, MarkSet};

use super::{
    Projection,
    levenshtein::{Token, align},
};
use crate::metrics::Counts;

/// The fewest edits, and then the fewest differing marks, from the whole table.
fn brute_force(a: &[Token], b: &[Token]) -> (usize, usize) {
    let alone = |(edits, marks), token: Token| (edits + 1, marks + usize::from(token.mark.0 > 0));
    let mut table = vec![vec![(0, 0); b.len() + 1]; a.len() + 1];
    for (i, j) in (0..=a.len()).flat_map(|i| (0..=b.len()).map(move |j| (i, j))).skip(1) {
        let paired = (i > 0 && j > 0).then(|| {
            let (edits, marks) = table[i - 1][j - 1];
            let x = a[i - 1];
            let y = b[j - 1];
            (edits + usize::from(x.word != y.word), marks + usize::from(x.mark != y.mark))
        });
        let deleted = (i > 0).then(|| alone(table[i - 1][j], a[i - 1]));
        let inserted = (j > 0).then(|| alone(table[i][j - 1], b[j - 1]));
        table[i][j] = [paired, deleted, inserted].into_iter().flatten().min().unwrap();
    }
    table[a.len()][b.len()]
}

#[test]
fn an_alignment_costs_what_the_whole_table_says() {
    let mut rng = StdRng::seed_from_u64(1);
    for trial in 0..400 {
        // The long ones need more edits than the first band holds.
        let (longest, vocabulary) = if trial % 20 == 0 { (300, 40) } else { (14, 3) };
        let [a, b] = [(); 2].map(|()| -> Vec<_> {
            let length = rng.random_range(0..longest);
            let token = |_| Token {
                word: rng.random_range(0..vocabulary),
                mark: Label(rng.random_range(0..3)),
            };
            (0..length).map(token).collect()
        });
        assert_eq!(cost(&a, &b), brute_force(&a, &b), "trial {trial}");
    }
}

/// The edits and the differing marks of the alignment that is found.
fn cost(a: &[Token], b: &[Token]) -> (usize, usize) {
    let pairs = align(a, b).unwrap();
    assert!(pairs.is_sorted_by(|p, q| p.0 < q.0 && p.1 < q.1));
    let marked = |tokens: &[Token]| tokens.iter().filter(|token| token.mark.0 > 0).count();
    let mut edits = a.len() + b.len();
    let mut marks = marked(a) + marked(b);
    for (x, y) in pairs.into_iter().map(|(i, j)| (a[i], b[j])) {
        edits = edits + usize::from(x.word != y.word) - 2;
        marks = marks + usize::from(x.mark != y.mark) - marked(&[x, y]);
    }
    (edits, marks)
}

fn random_tokens(rng: &mut StdRng, length: usize) -> Vec<Token> {
    let token = |_| Token { word: rng.random_range(0..50), mark: Label(rng.random_range(0..3)) };
    (0..length).map(token).collect()
}

#[test]
fn a_long_alignment_costs_what_the_whole_table_says() {
    let mut rng = StdRng::seed_from_u64(2);
    let said = random_tokens(&mut rng, 2000);
    let mut heard = Vec::new();
    for &token in &said {
        let others = rng.random_range(0..3);
        match rng.random_bool(0.6) {
            true => heard.push(token),
            false => heard.extend(random_tokens(&mut rng, others)),
        }
    }
    assert_eq!(cost(&said, &heard), brute_force(&said, &heard));
    let unrelated = random_tokens(&mut rng, 700);
    assert_eq!(cost(&said, &unrelated).0, brute_force(&said, &unrelated).0);
}

#[test]
fn texts_past_the_limit_are_refused() {
    let mut rng = StdRng::seed_from_u64(3);
    let said = random_tokens(&mut rng, 320_000);
    let error = align(&said, &said[..300_000]).unwrap_err().to_string();
    assert!(error.contains("too many to align"), "{error}");
}

#[test]
fn a_number_is_no_word_error_in_any_of_its_forms() {
    let marks = MarkSet::default();
    for (code, written, said, errors) in [
        (
            "en",
            "It rose 25%, to 1,200.",
            "it rose twenty five percent, to one thousand two hundred.",
            0,
        ),
        ("en", "By 25 %, or 30%.", "by twenty-five per cent, or 30 percent.", 0),
        ("en", "In 2019, and 2019.", "in twenty nineteen, and two thousand and nineteen.", 0),
        ("en", "So 105 and then 150.", "so a hundred and five and then one hundred and fifty.", 0),
        (
            "en",
            "It cost $1.5 million, or $5.99.",
            "it cost one point five million dollars, or five dollars and ninety nine cents.",
            0,
        ),
        ("en", "On the 21st, at 9:05.", "on the twenty first, at nine oh five.", 0),
        ("en", "Twenty-five, 1000, 5 5.", "twenty five, 1,000, five five.", 0),
        (
            "en",
            "So 1,500, or $2,350.",
            "so fifteen hundred, or twenty three hundred fifty dollars.",
            0,
        ),
        (
            "en",
            "So 10-15%, or 100–200.",
            "so ten to fifteen percent, or a hundred to two hundred.",
            0,
        ),
        (
            "en",
            "With COVID-19, in Q3, 24/7.",
            "with covid nineteen, in q three, twenty four seven.",
            0,
        ),
        ("en", "Take 1/2, 3/4, or 2/3.", "take a half, three quarters, or two thirds.", 0),
        ("en", "So one hundred, or 1 million.", "so a hundred, or a million.", 0),
        ("en", "In Q3, one day, 1/2.", "in q4, a day, 1/3.", 3),
        ("de", "Mit COVID-19, ja.", "mit covid neunzehn, ja.", 0),
        ("en", "It rose 25%, we hear.", "it froze twenty five percent, he hear.", 2),
        ("en", "It rose 25, then.", "it rose twenty six, then.", 2),
        (
            "de",
            "Es sind 3,5 %, seit 1999 schon.",
            "es sind drei Komma fünf Prozent, seit neunzehnhundertneunundneunzig schon.",
            0,
        ),
        ("fr", "Il a 21 ans.", "il a vingt-et-un ans.", 0),
    ] {
        let language = Language::new(code);
        let read =
            |text| Document::from_transcript(text, "a.txt".as_ref(), &language, &marks).unwrap();
        for (reference, hypothesis) in [(read(written), read(said)), (read(said), read(written))] {
            let projection =
                Projection::aligned(&reference, &hypothesis, &language, &marks).unwrap();
            assert_eq!(projection.word_errors(), errors, "{written}");
            assert_eq!(projection.predicted.marks, reference.marks, "{written}");
        }
    }
}

/// The marks that are substituted, deleted and inserted.
fn slot_errors(reference: &str, hypothesis: &str) -> [u64; 3] {
    let marks = MarkSet::default();
    let [gold, theirs] = [reference, hypothesis].map(|text| {
        Document::from_transcript(text, "a.txt".as_ref(), &Language::new("en"), &marks).unwrap()
    });
    let projection = Projection::aligned(&gold, &theirs, &Language::new("en"), &marks).unwrap();
    let score = Counts::of(&gold, &projection, &marks).score(&marks).unwrap();
    let edits = score.recognition.unwrap().slot_errors;
    [edits.substitutions, edits.deletions, edits.insertions]
}

#[test]
fn a_mark_is_right_if_it_lies_between_the_same_words() {
    for (hypothesis, expected) in [
        ("well, we won the game. did you?", [0, 0, 0]),
        ("well uh, we won the game. did you?", [0, 0, 0]),
        ("well, uh we won the game. did you?", [0, 0, 0]),
        ("well, we won the. did you?", [0, 0, 0]),
        ("well, we won aim. did you?", [0, 0, 0]),
        ("well, we won the game game. did you?", [0, 0, 0]),
        ("well, uh, we won the game. did you?", [0, 0, 1]),
        ("so. well, we won the game. did you?", [0, 0, 1]),
        ("well, we won, did you?", [1, 0, 0]),
        ("we won the game. did you?", [0, 1, 0]),
        ("well, we won the game did. you?", [0, 1, 1]),
        ("well, we won the game. did you", [0, 1, 0]),
        ("well—we won the game...did you?", [1, 0, 0]),
        ("", [0, 3, 0]),
    ] {
        let reference = "well, we won the game. did you?";
        assert_eq!(slot_errors(reference, hypothesis), expected, "{hypothesis}");
    }
}

#[test]
fn a_word_before_a_colon_is_a_speaker_only_in_a_dialogue() {
    assert_eq!(slot_errors("Ann: Yes.\nBo Lee: No.\nAnn: Why?", "Yes. No. Why?"), [0, 0, 0]);
    assert_eq!(slot_errors("Listen: yes.\nNo.", "Listen, yes. No."), [1, 0, 0]);
}

#[test]
fn fuzzed_transcripts_are_refused_or_keep_every_mark() {
    let marks = MarkSet::default();
    let language = Language::new("en");
    let read = |text: &str| Document::from_transcript(text, "a".as_ref(), &language, &marks);
    let gold = read("Well, we won. Did you?").unwrap();
    let seeds = [
        "ANN: Well, we won [laughs].\r\nDid you?",
        "b A 0.1 0.2 won.\na A 0.0 0.1 Well,\n",
        "1\n00:00:01,000 --> 00:00:02,000\n<i>Well,</i> we won.\n",
        "well\tCOMMA\nwe\tO\nwon\tPERIOD\n",
    ];
    virgule_fuzz::text(&seeds, |text| {
        let Ok(theirs) = read(text) else { return false };
        let Projection { predicted, inserted_marks, .. } =
            Projection::aligned(&gold, &theirs, &language, &marks).unwrap();
        let mut kept: Vec<_> =
            inserted_marks.iter().map(|(_, (mark, _))| *mark).chain(predicted.marks).collect();
        let mut written = theirs.marks;
        for list in [&mut kept, &mut written] {
            list.retain(|&mark| mark != Label::NONE);
            list.sort();
        }
        assert_eq!(kept, written);
        true
    });
}
