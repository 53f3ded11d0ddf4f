use rand::{RngExt, SeedableRng, rngs::StdRng};
use virgule_text::{Label, MarkSet};

use super::Vote;
use crate::{
    prediction::{Head, HeadPrediction, Prediction, Subtasks},
    vote::{CascadeSpec, Rule, TieBreak, VoteSpec},
};

fn with_probabilities(labels: Vec<Label>, probabilities: Option<Vec<f32>>) -> Prediction {
    Prediction::default()
        .with(Head::Mark, HeadPrediction { labels, probabilities, abstains: false })
}

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

fn vote(spec: &VoteSpec, weights: &[f64], counts: Option<&[u64]>) -> Vote {
    let members = NAMES.into_iter().zip(weights.iter().copied());
    Vote::new(spec, &MarkSet::default(), members, counts).unwrap()
}

fn winner(vote: &Vote, ballot: &[&str]) -> String {
    let marks = MarkSet::default();
    let member = |s: &&str| Prediction::of_marks(vec![marks.parse(s).unwrap()]);
    let voted = vote.decide(&ballot.iter().map(member).collect::<Vec<_>>()).unwrap();
    marks.symbol(voted.marks().labels[0]).into()
}

/// A naive reference for the majority rule. It repeats each vote as often as its weight says, and
/// returns the first label in `precedence` that no other label outnumbers.
fn naive_winner<'a>(ballot: &[&'a str], weights: &[f64], precedence: &[&'a str]) -> &'a str {
    let mut votes = Vec::new();
    for (&symbol, &weight) in ballot.iter().zip(weights) {
        votes.extend(vec![symbol; weight as usize * if symbol == "-" { 2 } else { 1 }]);
    }
    let count = |symbol: &str| votes.iter().filter(|&&vote| vote == symbol).count();
    precedence.iter().find(|a| votes.iter().all(|b| count(a) >= count(b))).unwrap()
}

#[test]
fn every_ballot_of_up_to_five_members_matches_the_naive_winner() {
    let rarest_first = [":", "?", "-", ".", ",", "0"];
    let commonest_first = ["0", ",", ".", "-", "?", ":"];
    for weights in [[1.; 5], [2., 1., 3., 1., 2.]] {
        for size in 1..=5 {
            let [least, most, first] =
                [TieBreak::LeastCommon, TieBreak::MostCommon, TieBreak::FirstMember].map(|ties| {
                    vote(
                        &VoteSpec { tie_break: ties, ..Default::default() },
                        &weights[..size],
                        None,
                    )
                });
            for code in 0..6usize.pow(size as u32) {
                let ballot: Vec<_> =
                    (0..size as u32).map(|m| rarest_first[code / 6usize.pow(m) % 6]).collect();
                assert_eq!(winner(&least, &ballot), naive_winner(&ballot, &weights, &rarest_first));
                assert_eq!(
                    winner(&most, &ballot),
                    naive_winner(&ballot, &weights, &commonest_first)
                );
                assert_eq!(winner(&first, &ballot), naive_winner(&ballot, &weights, &ballot));
            }
        }
    }
}

#[test]
fn the_papers_rule_gives_its_examples() {
    let vote = vote(&VoteSpec::default(), &[1.; 4], None);
    for (ballot, expected) in [
        ([",", ",", ",", "-"], ","),
        ([",", ",", "-", "0"], "-"),
        (["-", ":", ":", "0"], ":"),
        (["0", "0", ",", ","], ","),
        (["0", ",", ".", "?"], "?"),
        (["-", ",", ".", "?"], "-"),
    ] {
        assert_eq!(winner(&vote, &ballot), expected);
    }
}

#[test]
fn training_counts_order_the_ties() {
    let vote = vote(&VoteSpec::default(), &[1.; 2], Some(&[90, 5, 8, 1, 1, 3]));
    assert_eq!(winner(&vote, &[".", ","]), ",");
    let order = ["?", "-", ":", ",", ".", "0"].map(String::from);
    assert_eq!(vote.tie_break(), TieBreak::Order(order.into()));
}

#[test]
fn fractional_weights_tie() {
    let vote = vote(&VoteSpec::default(), &[0.1, 0.2, 0.3], None);
    assert_eq!(winner(&vote, &["0", "0", "?"]), "?");
}

#[test]
fn the_rules_that_read_probabilities_differ_as_they_should() {
    let members = [[0.7, 0.29, 0.01], [0.001, 0.399, 0.6]].map(|p: [f32; 3]| {
        with_probabilities(vec![Label(if p[0] > 0.5 { 0 } else { 2 })], Some([p, [0.; 3]].concat()))
    });
    let winner = |toml: &str| {
        let spec = toml::from_str(toml).unwrap();
        vote(&spec, &[1.; 2], None).decide(&members).unwrap().marks().labels[0].0
    };
    assert_eq!(winner(""), 2);
    assert_eq!(winner("tie_break = 'highest-probability'"), 0);
    assert_eq!(winner("rule = 'average'"), 0);
    assert_eq!(winner("rule = 'average'\noffsets = { '.' = 0.2 }"), 2);
    assert_eq!(winner("rule = 'log-average'"), 1);
    let only = |w| format!("{{ '0' = {w}, ',' = {w}, '.' = {w}, '?' = 1, '-' = 1, ':' = 1 }}");
    let stacking = format!("rule = 'stacking'\nstacking = {{ a = {}, b = {} }}", only(0), only(1));
    assert_eq!(winner(&stacking), 2);
}

#[test]
fn a_member_without_probabilities_is_refused_by_name() {
    let spec = VoteSpec { rule: Rule::Average, ..Default::default() };
    let members =
        [Some(vec![]), None].map(|probabilities| with_probabilities(Vec::new(), probabilities));
    let error = vote(&spec, &[1.; 2], None).decide(&members).unwrap_err();
    assert!(error.to_string().starts_with("member `b` has labels but no probabilities"));
}

#[test]
fn a_member_that_knows_only_sentence_ends_votes_only_on_those() {
    let marks = MarkSet::default();
    let labels = |symbols: &str| symbols.split(' ').map(|s| marks.parse(s).unwrap()).collect();
    let plain = Prediction::of_marks(labels(", . 0 ?"));
    let ends = Prediction::of_marks(labels(". 0 0 .")).for_subtasks(Subtasks::Ends, &marks);
    let decide = |weights: &[f64], members: &[&Prediction]| {
        let voted = vote(&VoteSpec::default(), weights, None).decide(members).unwrap();
        let ends = voted[Head::SentenceEnd].labels.iter().map(|&end| end != Label::NONE);
        (voted.marks().labels.clone(), ends.collect::<Vec<_>>())
    };
    let by_head = vec![true, false, false, true];
    let by_mark = vec![false, true, false, true];
    assert_eq!(
        decide(&[9., 1.], &[&ends, &plain]),
        (plain.marks().labels.clone(), by_head.clone())
    );
    assert_eq!(
        decide(&[1., 1.], &[&plain, &ends]),
        (plain.marks().labels.clone(), by_head.clone())
    );
    assert_eq!(decide(&[1.; 3], &[&plain, &ends, &plain]), (plain.marks().labels.clone(), by_mark));
    assert_eq!(decide(&[1.], &[&ends]), (labels("0 0 0 0"), by_head));
}

#[test]
fn the_voted_probabilities_follow_the_weights_and_the_rule() {
    let members = [[0.75, 0.25], [0.25, 0.75]].map(|p: [f32; 2]| {
        with_probabilities(vec![Label::from(p[1] > 0.5)], Some([&p[..], &[0.; 4]].concat()))
    });
    // With weights of 3 and 1, the geometric mean has odds of the square root of 3.
    let geometric = 3f32.sqrt() / (1. + 3f32.sqrt());
    for (toml, expected) in [
        ("", 0.625),
        ("rule = 'average'", 0.625),
        ("rule = 'log-average'", geometric),
        ("rule = 'average'\noffsets = { ',' = 1.0986123 }", 0.625 / (0.625 + 3. * 0.375)),
    ] {
        let voted = vote(&toml::from_str(toml).unwrap(), &[3., 1.], None).decide(&members).unwrap();
        let found = voted.marks().probabilities_of(0, 6)[0];
        assert!((found - expected).abs() < 1e-5, "{toml}: {found} for {expected}");
    }
}

#[test]
fn members_that_all_abstain_on_marks_still_give_probabilities() {
    let marks = MarkSet::default();
    let ends = Prediction::of_marks(vec![marks.stop()]).for_subtasks(Subtasks::Ends, &marks);
    for rule in [Rule::Majority, Rule::Average, Rule::LogAverage] {
        let voted = vote(&VoteSpec { rule, ..Default::default() }, &[1.], None).decide(&[&ends]);
        assert!(voted.unwrap().marks().probabilities_of(0, 6)[marks.stop().index()] > 0.999);
    }
}

fn random_prediction(random: &mut StdRng, words: usize) -> Prediction {
    let labels = (0..words).map(|_| Label(random.random_range(0..6))).collect();
    with_probabilities(labels, Some((0..6 * words).map(|_| random.random()).collect()))
}

#[test]
fn a_timing_member_that_abstains_changes_nothing_under_any_rule() {
    let marks = MarkSet::default();
    let weights = |weight: f64| marks.iter().map(|m| (marks.symbol(m).into(), weight)).collect();
    let rules = [Rule::Majority, Rule::Average, Rule::LogAverage, Rule::Stacking];
    let ties = [TieBreak::LeastCommon, TieBreak::FirstMember, TieBreak::HighestProbability];
    for seed in 0..120 {
        let random = &mut StdRng::seed_from_u64(seed as u64);
        let (rule, tie_break) = (rules[seed % 4], ties[seed % 3].clone());
        let vote_of = |members: &[(&'static str, f64)]| {
            let stacking =
                members.iter().map(|&(name, weight)| (name.into(), weights(weight))).collect();
            let spec =
                VoteSpec { rule, tie_break: tie_break.clone(), stacking, ..Default::default() };
            let vote = Vote::new(&spec, &marks, members.iter().copied(), None).unwrap();
            vote.with_timing(members.iter().map(|(name, _)| *name == "timing"))
        };
        let [a, mut b] = [(); 2].map(|()| random_prediction(random, 30));
        if seed % 5 == 0 {
            b = b.for_subtasks(Subtasks::Ends, &marks);
        }
        let silent = with_probabilities(vec![Label::NONE; 30], Some(vec![1. / 6.; 180]));
        assert_eq!(
            vote_of(&[("timing", 0.7), ("a", 0.3), ("b", 0.3)]).decide(&[&silent, &a, &b]).unwrap(),
            vote_of(&[("a", 0.3), ("b", 0.3)]).decide(&[&a, &b]).unwrap(),
            "seed {seed}"
        );
    }
}

#[test]
fn times_move_a_sentence_end_though_one_member_has_a_head_for_them() {
    let marks = MarkSet::default();
    let favouring = |label: Label, odds: f32| {
        let row = marks.iter().map(|other| if other == label { odds } else { 1. } / (odds + 5.));
        with_probabilities(vec![label], Some(row.collect()))
    };
    let text = favouring(Label::NONE, 2.);
    let with_head =
        text.clone().with(Head::SentenceEnd, HeadPrediction::of_labels(vec![Label::NONE]));
    let vote = vote(&VoteSpec { rule: Rule::Average, ..VoteSpec::default() }, &[1.; 4], None);
    let members = [with_head, text.clone(), text, favouring(marks.stop(), 10.)];
    let voted = vote.with_timing([false, false, false, true]).decide(&members).unwrap();
    assert_eq!(voted.marks().labels, [marks.stop()]);
    assert_eq!(voted[Head::SentenceEnd].labels, [true.into()]);
}

#[test]
fn a_timing_member_updates_the_others_probabilities_by_bayes_rule() {
    let prior = [0.75, 0.125, 0.125, 0., 0., 0.];
    let likelihoods = [0.03125, 0.125, 0.5, 0.25, 0.0625, 0.03125];
    let members =
        [prior, likelihoods].map(|row| with_probabilities(vec![Label::NONE], Some(row.into())));
    for rule in [Rule::Average, Rule::LogAverage] {
        let vote = vote(&VoteSpec { rule, ..VoteSpec::default() }, &[3., 1.], None);
        let voted = vote.with_timing([false, true]).decide(&members).unwrap();
        assert_eq!(voted.marks().labels, [Label(2)]);
        let expected = [3. / 13., 2. / 13., 8. / 13., 0., 0., 0.];
        let found = voted.marks().probabilities_of(0, 6);
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
    }
}

#[test]
fn a_cascade_is_sure_of_sentence_ends_that_follow_from_sure_marks() {
    let marks = MarkSet::default();
    let rows = [0.9, 0.6].map(|best| {
        let mut row = vec![0.; marks.len()];
        row[..2].copy_from_slice(&[best, 1. - best]);
        row
    });
    let head = HeadPrediction {
        labels: vec![Label::NONE; 2],
        probabilities: Some(rows.concat()),
        abstains: false,
    };
    let member = Prediction::default().with(Head::Mark, head).for_subtasks(Subtasks::Both, &marks);
    let cascade = Some(CascadeSpec { members: vec!["b".into()], below: 0.75 });
    let vote = vote(&VoteSpec { cascade, ..VoteSpec::default() }, &[1., 1.], None);
    assert_eq!(vote.sure_words(&[member.clone(), member], 0..2), [true, false]);
}

#[test]
fn a_cascade_votes_as_the_cheap_members_do_where_they_are_sure_and_as_all_do_elsewhere() {
    const WORDS: usize = 300;
    let marks = MarkSet::default();
    let random = &mut StdRng::seed_from_u64(0);
    // On each head, a member gives one label a probability that half precision holds exactly.
    let members = [0, 1, 2].map(|_| {
        Prediction::from_heads(|head| {
            let count = head.label_count(&marks);
            let mut labels = Vec::new();
            let mut probabilities = Vec::new();
            for word in 0..WORDS {
                let label = if random.random_bool(0.9) { word % 2 } else { 1 - word % 2 };
                let best = if random.random_bool(0.9) { 0.75 } else { 0.625 };
                let rest = (1. - best) / (count - 1) as f32;
                labels.push(Label(label as u8));
                probabilities.extend((0..count).map(|l| if l == label { best } else { rest }));
            }
            HeadPrediction { labels, probabilities: Some(probabilities), abstains: false }
        })
    });
    let is_sure = |word: usize| {
        Head::ALL.into_iter().all(|head| {
            let [a, b] = [0, 1].map(|member| {
                members[member][head].probabilities_of(word, head.label_count(&marks))
            });
            a == b && a.contains(&0.75)
        })
    };
    assert!((20..WORDS - 20).contains(&(0..WORDS).filter(|&word| is_sure(word)).count()));

    for rule in [Rule::Majority, Rule::Average, Rule::LogAverage] {
        let plain = VoteSpec { rule, ..VoteSpec::default() };
        let cascade = Some(CascadeSpec { members: vec!["c".into()], below: 0.75 });
        let spec = VoteSpec { cascade, ..plain.clone() };
        let cheap = vote(&plain, &[1., 2.], None).decide(&members[..2]).unwrap();
        let all = vote(&plain, &[1., 2., 9.], None).decide(&members).unwrap();
        let found = vote(&spec, &[1., 2., 9.], None).decide(&members).unwrap();
        for word in 0..WORDS {
            let expected = if is_sure(word) { &cheap } else { &all };
            for head in Head::ALL {
                assert_eq!(found[head].labels[word], expected[head].labels[word], "{rule} {word}");
                let [found, expected] = [&found, expected]
                    .map(|voted| voted[head].probabilities_of(word, head.label_count(&marks)));
                assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{rule}");
            }
        }
    }
}
