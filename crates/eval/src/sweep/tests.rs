use std::sync::Arc;

use rand::prelude::*;
use rand_distr::{StandardNormal, weighted::WeightedIndex};
use virgule_core::{
    monitor::Monitor,
    prediction::{Head, HeadPrediction, Prediction, StoredPrediction},
    vote::{Rule, Vote},
};
use virgule_corpus::Document;
use virgule_spec::{EnsembleSpec, MemberOrigin, MemberSpec, Metric, SweepSpec};
use virgule_text::{Label, MarkSet};

use super::{
    evaluator::RowEvaluator,
    folds::Folds,
    inputs::{GridPoint, LabelledSplit},
    plan::plan,
    scorer::Scorer,
    *,
};
use crate::metrics::Counts;

const SHARES: [f32; 6] = [0.7, 0.12, 0.1, 0.03, 0.03, 0.02];

fn point(members: usize) -> GridPoint {
    let member = |index| MemberSpec {
        subtasks: None,
        merge_adapters: false,
        name: format!("m{index}"),
        origin: MemberOrigin::Predictions("unused".into()),
        window: Default::default(),
        weight: 1.,
    };
    let (marks, vote) = Default::default();
    let speed = Some(Speed { words: 6000, seconds: 10. });
    GridPoint {
        seed: 1,
        changes: Vec::new(),
        ensemble: EnsembleSpec {
            idle_keys: Default::default(),
            int8: false,
            marks,
            vote,
            members: (0..members).map(member).collect(),
        },
        counts: None,
        members: vec![MemberFacts { speed, ..MemberFacts::default() }; members],
    }
}

/// Simulates six documents, and members that each observe the gold with independent noise. `skills`
/// are their signal-to-noise ratios. Their probabilities are the true posteriors.
fn labelled_split(seed: u64, words: usize, skills: &[f32]) -> LabelledSplit {
    let mut rng = StdRng::seed_from_u64(seed);
    let shares = WeightedIndex::new(SHARES).unwrap();
    let gold: Vec<_> = (0..6 * words).map(|_| Label(rng.sample(&shares) as u8)).collect();
    let member = |&skill: &f32| {
        let mut labels = Vec::new();
        let mut probabilities = Vec::new();
        for gold in &gold {
            let odds = [0, 1, 2, 3, 4, 5].map(|label| {
                let heard =
                    skill * f32::from(label == gold.index()) + rng.sample::<f32, _>(StandardNormal);
                SHARES[label] * (skill * heard).exp()
            });
            labels.extend(
                (0..6).max_by(|&a, &b| odds[a].total_cmp(&odds[b])).map(|l| Label(l as u8)),
            );
            probabilities.extend(odds.map(|odd| odd / odds.iter().sum::<f32>()));
        }
        let marks = HeadPrediction { labels, probabilities: Some(probabilities), abstains: false };
        Arc::new(StoredPrediction::from(&Prediction::default().with(Head::Mark, marks)))
    };
    let predictions = vec![skills.iter().map(member).collect()];
    LabelledSplit {
        name: "en/dev".into(),
        unseen: false,
        source_words: vec![6 * words],
        marks: MarkSet::default(),
        overlap: None,
        shares_source: false,
        gold: gold.chunks(words).map(document).collect(),
        predictions,
    }
}

fn document(labels: &[Label]) -> Document {
    Document::predicted(labels.iter().map(|_| "w").collect(), labels.into(), &MarkSet::default())
}

fn run(spec: &str, dev: LabelledSplit, other: Option<LabelledSplit>) -> Sweep {
    let points = [point(dev.predictions[0].len())];
    Sweep::run(
        &toml::from_str(spec).unwrap(),
        &points,
        dev,
        other.into_iter().map(Ok),
        &Monitor::default(),
    )
    .unwrap()
}

fn row<'a>(set: &'a SetRows, name: &str) -> &'a SweepRow {
    set.rows.iter().find(|row| row.name() == name).expect(name)
}

#[test]
fn every_row_equals_its_vote_scored_word_by_word() {
    let skills = [2., 1.5, 2.2];
    let marks = MarkSet::default();
    let dev = labelled_split(1, 300, &skills);
    let mut test = labelled_split(2, 300, &skills);
    // A sentence end need not follow from the mark.
    test.gold[0].ends[..20].fill(true);
    let spec = SweepSpec::default();
    let points = [point(3)];
    let scorer = Scorer::by_seed(&points, &dev).remove(0);
    let folds = Folds::new(&scorer.units, 5);
    let candidates = [plan(&spec, &scorer, &folds, &Monitor::default()).unwrap()];
    let scorers = Scorer::by_seed(&points, &test);
    let evaluator = RowEvaluator::new(&spec, &scorers, &candidates, None).unwrap();
    let (measured, _) = evaluator.rows(&test).unwrap();
    assert!(measured.rows.len() > 7 * 9);
    for row in &measured.rows {
        let members = row.members.iter().map(String::as_str).zip(row.weights.iter().copied());
        let vote = Vote::new(&row.vote, &marks, members, None).unwrap();
        let members: Vec<_> = (row.members.iter())
            .map(|name| &test.predictions[0][name[1..].parse::<usize>().unwrap()])
            .map(|stored| Prediction::from(StoredPrediction::clone(stored)))
            .collect();
        let mut counts = Counts::new(&marks);
        for (gold, voted) in
            test.gold.iter().zip(vote.decide(&members).unwrap().marks().labels.chunks(300))
        {
            counts.add(gold, &document(voted));
        }
        let score = counts.score(&marks).unwrap();
        for (metric, path) in Metric::ALL.into_iter().zip([
            "macro_f1",
            "sentence_end/f1",
            "micro_f1_marks",
            "iwslt/f1",
        ]) {
            assert_eq!(Some(row.measured.of(metric)), score.estimate(path), "{}", row.name());
        }
        assert!((row.words_per_second.unwrap() * members.len() as f64 - 600.).abs() < 1e-9);
    }
}

#[test]
fn a_fold_is_scored_by_a_fit_that_never_saw_it() {
    let spec: SweepSpec = toml::from_str("subsets = 'greedy'").unwrap();
    let fits = |dev: &LabelledSplit| -> Vec<_> {
        let points = [point(3)];
        let scorer = Scorer::by_seed(&points, dev).remove(0);
        let rows =
            plan(&spec, &scorer, &Folds::new(&scorer.units, 5), &Monitor::default()).unwrap();
        rows.into_iter().map(|row| row.by_fold).filter(|fits| !fits.is_empty()).collect()
    };
    let mut dev = labelled_split(1, 300, &[2., 1.5, 2.2]);
    let before = fits(&dev);
    dev.gold[1] = document(&[Label(4); 300]);
    let after = fits(&dev);
    assert_eq!(before.len(), 9);
    for (before, after) in before.iter().zip(&after) {
        assert!(before[1] == after[1] && before[0] != after[0]);
    }
}

#[test]
fn a_fitted_rows_figure_is_that_of_its_folds_votes() {
    let points = [point(2)];
    let dev = labelled_split(1, 300, &[1.2, 1.]);
    let scorer = Scorer::by_seed(&points, &dev).remove(0);
    let folds = Folds::new(&scorer.units, 5);
    let candidates = plan(&SweepSpec::default(), &scorer, &folds, &Monitor::default()).unwrap();
    let sweep = run("", labelled_split(1, 300, &[1.2, 1.]), None);
    let mut fitted = 0;
    let mut flattered = 0;
    for (candidate, row) in candidates.iter().zip(&sweep.fitted_on.rows).filter(|(_, r)| r.fitted) {
        let macro_f1 = |by_fold: bool| {
            let mut counts = Counts::new(scorer.marks);
            for (unit, gold) in dev.gold.iter().enumerate() {
                let fitted = &candidate.by_fold[folds.of(unit)].0;
                let variant = if by_fold { fitted } else { &candidate.variant };
                let vote = scorer.vote(variant).unwrap();
                let members = scorer.members(variant);
                let voted: Vec<_> = vote.winners(&members, 300 * unit..300 * (unit + 1)).collect();
                counts.add(gold, &document(&voted));
            }
            counts.score(scorer.marks).unwrap().macro_f1
        };
        assert_eq!(row.measured.of(Metric::MacroF1).value, macro_f1(true), "{}", row.name());
        fitted += 1;
        flattered += usize::from(macro_f1(false) > macro_f1(true));
    }
    assert!(fitted == 6 && flattered >= 5, "{flattered} of {fitted}");
}

#[test]
fn choosing_by_folds_takes_the_luck_out_of_the_winner() {
    let mut of_winner = 0.;
    let mut by_folds = 0.;
    for seed in 0..10 {
        let sweep = run("resamples = 100", labelled_split(seed, 100, &[1.5; 3]), None);
        let figure = |measured: &row::RowScores| measured.of(Metric::MacroF1).value / 10.;
        of_winner += figure(&sweep.fitted_on.rows[sweep.best].measured);
        by_folds += figure(&sweep.chosen_by_folds.unwrap());
    }
    assert!(of_winner > by_folds + 0.003, "{of_winner} {by_folds}");
}

#[test]
fn stacking_finds_bayes_rule() {
    // For independent posteriors, that is their product over the prior. A copy adds nothing.
    let mut dev = labelled_split(1, 8000, &[1.5, 1.5]);
    dev.predictions[0].extend_from_within(1..);
    let sweep = run("rules = ['stacking']\noffsets = false", dev, None);
    let vote = &row(&sweep.fitted_on, "stacking").vote;
    for (symbol, share) in ["0", ",", "."].into_iter().zip(SHARES) {
        for (member, expected) in [("m0", 1.), ("m1", 0.5), ("m2", 0.5)] {
            assert!((vote.stacking[member][symbol] - expected).abs() < 0.1, "{vote:?}");
        }
        let bias = vote.offsets[symbol] - vote.offsets["0"];
        assert!((bias - f64::from(SHARES[0] / share).ln()).abs() < 0.25, "{vote:?}");
    }
}

#[test]
fn offsets_lift_the_rare_labels_and_the_winner_holds_them() {
    let sweep = run("", labelled_split(1, 2000, &[1.2]), Some(labelled_split(2, 2000, &[1.2])));
    let winner = sweep.held_out[0].winner();
    assert_eq!(sweep.held_out[0].rows.len(), 2);
    assert_eq!(winner.name(), sweep.fitted_on.rows[sweep.best].name());
    assert!(winner.fitted && winner.real && winner.measured.difference.estimate.low > Some(0.));
    assert_eq!(sweep.best_ensemble.vote.rule, Rule::LogAverage);
    assert!(sweep.best_ensemble.vote.offsets[":"] > 0.5);
    assert!(sweep.chosen_by_folds.unwrap().difference.estimate.low > Some(0.));
}

#[test]
fn many_members_are_chosen_greedily() {
    let mut skills = [0.5; 11];
    (skills[4], skills[7]) = (3., 2.5);
    let sweep = run("rules = []", labelled_split(1, 500, &skills), None);
    let greedy: Vec<_> = sweep.fitted_on.rows.iter().filter(|row| row.fitted).collect();
    assert_eq!(greedy.len(), 10);
    assert_eq!(greedy[0].name(), "m4 alone; greedy");
    assert!(greedy[2].members.contains(&"m7".into()));
}

#[test]
fn eight_members_have_every_subset_weight_and_tie_break() {
    let spec = "rules = ['majority']\nmember_weights = {}\nresamples = 100\n\
                tie_breaks = ['least-common', 'most-common', 'first-member']";
    assert_eq!(run(spec, labelled_split(1, 50, &[2.; 8]), None).fitted_on.rows.len(), 255 * 3 * 3);
}

fn run_points(spec: &str, points: &[GridPoint], dev: LabelledSplit) -> Sweep {
    let spec = toml::from_str(spec).unwrap();
    Sweep::run(&spec, points, dev, std::iter::empty(), &Monitor::default()).unwrap()
}

/// A sweep of one member and of that member trained anew, whose skills for each seed are given.
fn retrained(skills: &[[f32; 2]]) -> Sweep {
    let mut dev = labelled_split(1, 2000, skills.as_flattened());
    dev.predictions = dev.predictions.remove(0).into_iter().map(|member| vec![member]).collect();
    let trained = |index: usize| {
        let mut point = GridPoint { seed: index as u64 / 2, ..point(1) };
        point.changes.extend((index % 2 == 1).then(|| "train.dropout=0.1".into()));
        point.members[0].training = Some(index.to_string());
        point
    };
    run_points("rules = []", &(0..2 * skills.len()).map(trained).collect::<Vec<_>>(), dev)
}

#[test]
fn a_training_is_called_better_only_if_its_seeds_agree() {
    for (skills, verdict) in [
        (&[[1.5, 2.]][..], Verdict::OneSeed),
        (&[[1.5, 2.], [2., 1.6], [1.5, 1.9]], Verdict::No),
        (&[[1.5, 2.], [1.6, 2.1], [1.4, 1.9]], Verdict::Better),
    ] {
        let sweep = retrained(skills);
        let row = row(&sweep.fitted_on, "train.dropout=0.1");
        assert_eq!((row.verdict, row.real), (verdict, verdict == Verdict::Better), "{row:?}");
    }
}

#[test]
fn a_row_over_seeds_is_the_mean_of_each_seeds_own_sweep() {
    let all = labelled_split(1, 300, &[1.5, 2., 1.7, 1.6]);
    let sweep = |seeds: std::ops::Range<usize>| {
        let predictions = seeds.clone().map(|seed| all.predictions[0][2 * seed..][..2].into());
        let dev =
            LabelledSplit { predictions: predictions.collect(), ..labelled_split(1, 300, &[]) };
        let points: Vec<_> =
            seeds.map(|seed| GridPoint { seed: seed as u64, ..point(2) }).collect();
        run_points("", &points, dev).fitted_on.rows
    };
    let both = sweep(0..2);
    let first = sweep(0..1);
    let second = sweep(1..2);
    assert!(both.iter().any(|row| row.fitted) && both.len() == first.len());
    for rows in both.iter().zip(&first).zip(&second).map(|((a, b), c)| [a, b, c]) {
        let [both, a, b] = rows.map(|row| row.measured.of(Metric::MacroF1));
        assert!((both.value - (a.value + b.value) / 2.).abs() < 1e-12);
        assert!((both.sd.unwrap() - (a.value - b.value).abs() / 2f64.sqrt()).abs() < 1e-12);
    }
}

#[test]
fn nothing_is_called_real_on_too_few_blocks() {
    // Nine blocks can give a p as small as 0.004.
    let mut dev = labelled_split(1, 1400, &[3., 0.5]);
    let labels: Vec<_> = dev.gold.iter().flat_map(|document| document.marks.clone()).collect();
    dev.gold = labels.chunks(934).map(document).collect();
    let sweep = run("rules = []\nmember_weights = {}", dev, None);
    let row = row(&sweep.fitted_on, "m1 alone");
    assert!(sweep.fitted_on.resampling.units == 9 && row.adjusted_p_value < 0.05, "{row:?}");
    assert_eq!((row.real, row.verdict), (false, Verdict::TooLittleText));
}

#[test]
fn timing_noise_puts_no_row_on_the_frontier() {
    let frontier = |seconds: [f64; 2]| {
        let mut point = point(2);
        for (member, seconds) in point.members.iter_mut().zip(seconds) {
            member.speed = Some(Speed { words: 6000, seconds });
        }
        let spec = "rules = []\nmember_weights = {}";
        let set = run_points(spec, &[point], labelled_split(1, 300, &[3., 1.])).fitted_on;
        set.frontier(Metric::MacroF1).iter().map(|&row| set.rows[row].name()).collect::<Vec<_>>()
    };
    assert_eq!(frontier([10., 5.]), ["m1 alone", "m0 alone"]);
    assert_eq!(frontier([10., 9.]), ["m0 alone"]);
    assert_eq!(frontier([0.1, 0.05]), ["m0 alone"]);
}
