//! The statistics on simulated systems. Their agreement with SciPy is tested through `compare`.

use std::slice;

use rand::prelude::*;
use rand_distr::{Binomial, StandardNormal};
use virgule_spec::Metric;
use virgule_text::{Label, MarkSet};

use super::*;

/// The English `dev` that the results are measured on: 129,000 words in 13 documents.
const DOCUMENTS: [usize; 13] = [9914; 13];
/// How often each label occurs there, and about how often a member finds it.
const LABELS: [(f64, f64); 6] =
    [(0.905, 0.98), (0.05, 0.65), (0.04, 0.8), (0.0012, 0.55), (0.003, 0.1), (0.0013, 0.25)];

/// The gold's tallies, and those of systems whose recall of marks is `skills` times the usual.
fn simulate(rng: &mut StdRng, documents: &[usize], skills: &[f64]) -> (Resampler, Vec<Resampled>) {
    let marks = MarkSet::default();
    let units = ResamplingUnits::new(documents);
    let classes = Classes::new(&marks);
    let label = |mark| (mark, marks.ends_sentence(mark));
    let mut tallies = vec![vec![0.; units.len() * classes.width()]; skills.len() + 1];
    for (unit, words) in units.ranges.iter().enumerate() {
        let place = unit * classes.width()..(unit + 1) * classes.width();
        // Some passages are harder, and some suit one system. Both affect all of a passage's words.
        let ease = rng.random_range(0.8..1.);
        for (mark, (share, recall)) in marks.iter().zip(LABELS) {
            let count = rng.sample(Binomial::new(words.len() as u64, share).unwrap());
            classes.add(&mut tallies[0][place.clone()], label(mark), label(mark), count as f64);
            let mistake = if mark == Label::NONE { Label(1) } else { Label::NONE };
            for (system, skill) in tallies[1..].iter_mut().zip(skills) {
                let luck = ease * skill * rng.random_range(0.8..1.);
                let recall =
                    if mark == Label::NONE { recall } else { (recall * luck).clamp(0., 1.) };
                let hits = rng.sample(Binomial::new(count, recall).unwrap());
                let tally = &mut system[place.clone()];
                classes.add(tally, label(mark), label(mark), hits as f64);
                classes.add(tally, label(mark), label(mistake), (count - hits) as f64);
            }
        }
    }
    let resampler = Resampler::new(&units, &tallies[0], 199, rng.random());
    let systems = resampler.resample_all(&tallies[1..]);
    (resampler, systems)
}

/// The share of `trials` in which any system differs significantly from the first, before and after
/// p is adjusted.
fn rejections(trials: u32, skills: &[f64]) -> [f64; 2] {
    let mut rng = StdRng::seed_from_u64(1);
    let mut shares = [0.; 2];
    for _ in 0..trials {
        let (resampler, systems) = simulate(&mut rng, &DOCUMENTS, skills);
        let test = |system| {
            let [a, b] = [&systems[0], system].map(slice::from_ref);
            resampler.test(a, b, SeedPairing::Paired, Metric::MacroF1.into())
        };
        let tests: Vec<_> = systems[1..].iter().map(test).collect();
        let adjusted = adjust(&tests.iter().collect::<Vec<_>>(), |_| false);
        assert!(tests.iter().zip(&adjusted).all(|(test, &p)| p >= test.difference.p_value));
        let alone = tests.iter().any(|test| test.difference.p_value <= 0.05);
        for (share, found) in shares.iter_mut().zip([alone, adjusted.iter().any(|&p| p <= 0.05)]) {
            *share += f64::from(found) / f64::from(trials);
        }
    }
    println!("{} systems, {trials} trials: {shares:.3?}", skills.len());
    shares
}

#[test]
fn equal_systems_are_told_apart_one_time_in_twenty() {
    let [share, _] = rejections(1000, &[1., 1.]);
    assert!((0.03..0.07).contains(&share), "{share}");
}

#[test]
fn so_are_twenty_equal_systems_once_p_is_adjusted() {
    let [alone, adjusted] = rejections(300, &[1.; 21]);
    assert!(alone > 0.25 && (0.02..0.09).contains(&adjusted), "{alone} {adjusted}");
}

#[test]
fn a_worse_system_is_found_out() {
    let [_, adjusted] = rejections(30, &[1., 1., 1., 0.7]);
    assert!(adjusted > 0.9, "{adjusted}");
}

/// The share of `trials` in which any of several systems differs significantly from the first. Each
/// has a skill and a number of seeds, and a seed moves that skill by about `spread`.
fn rejections_over_seeds(
    trials: u32,
    systems: &[(f64, usize)],
    spread: f64,
    pairing: SeedPairing,
) -> f64 {
    let mut rng = StdRng::seed_from_u64(2);
    let mut found = 0;
    for _ in 0..trials {
        let skills = systems.iter().flat_map(|&(skill, seeds)| vec![skill; seeds]);
        let skills: Vec<_> =
            skills.map(|skill| skill + spread * rng.sample::<f64, _>(StandardNormal)).collect();
        let (resampler, all) = simulate(&mut rng, &[4000; 30], &skills);
        let mut rest = &all[..];
        let baseline = rest.split_off(..systems[0].1).unwrap();
        let test = |&(_, seeds): &(f64, usize)| {
            resampler.test(
                baseline,
                rest.split_off(..seeds).unwrap(),
                pairing,
                Metric::MacroF1.into(),
            )
        };
        let tests: Vec<_> = systems[1..].iter().map(test).collect();
        found += u32::from(
            adjust(&tests.iter().collect::<Vec<_>>(), |_| true).iter().any(|&p| p <= 0.05),
        );
    }
    let share = f64::from(found) / f64::from(trials);
    let seeds = [systems[0].1, systems[1].1];
    let count = systems.len();
    println!(
        "{count} systems, {seeds:?} seeds, spread {spread}, {pairing:?}, {trials} trials: {share:.3}"
    );
    share
}

#[test]
fn equal_systems_that_differ_by_seed_fool_a_test_of_one_seed() {
    assert!(rejections_over_seeds(200, &[(1., 1); 2], 0.2, SeedPairing::Paired) > 0.3);
}

#[test]
fn equal_systems_with_several_seeds_are_rarely_told_apart() {
    use SeedPairing::*;
    for (seeds, spread, pairing) in [
        ([3, 3], 0.05, Paired),
        ([3, 3], 0.05, Independent),
        ([3, 3], 0.2, Paired),
        ([3, 3], 0.2, Independent),
        ([3, 3], 0., Paired),
        ([2, 2], 0.2, Paired),
        ([2, 5], 0.2, Independent),
    ] {
        let share = rejections_over_seeds(500, &seeds.map(|seeds| (1., seeds)), spread, pairing);
        assert!(share <= 0.07, "{share}");
    }
}

#[test]
fn so_are_many_equal_systems_with_three_seeds() {
    for count in [3, 5, 11] {
        assert!(
            rejections_over_seeds(300, &vec![(1., 3); count], 0.2, SeedPairing::Paired) <= 0.07
        );
    }
}

#[test]
fn a_worse_way_of_training_is_found_out_with_three_seeds() {
    for pairing in [SeedPairing::Paired, SeedPairing::Independent] {
        assert!(rejections_over_seeds(100, &[(1., 3), (0.75, 3)], 0.02, pairing) > 0.7);
    }
}

#[test]
fn the_seeds_errors_have_students_distribution() {
    // These have a standard error of 1/√3 each, and t's quantiles are from SciPy.
    let seeds = seeds::SeedResampler::new(100_000, 1);
    let values = [1., 2., 3.];
    for (errors, expected) in [
        (seeds.errors(&values), 4.3027 / 3f64.sqrt()),
        (seeds.errors_of_difference(&values, &values), 2.7764 * (2. / 3f64).sqrt()),
    ] {
        let (low, high) = resample::central_range(errors);
        assert!(((high - low) / 2. / expected - 1.).abs() < 0.03, "{low} {high} {expected}");
    }
}

#[test]
fn units_are_documents_or_blocks_and_cover_every_word() {
    for (lengths, count, kind) in [
        (vec![2600, 0, 10, 1400], 5, "blocks of 10 to 1,400 words"),
        (vec![5000; 29], 145, "blocks of 1,000 words"),
        (vec![10; 6], 6, "documents"),
        (vec![5000; 30], 30, "documents"),
        (vec![7; 5000], 1667, "runs of 3 documents"),
        (vec![5_000_000], 1667, "blocks of 2,000 to 3,000 words"),
    ] {
        let units = ResamplingUnits::new(&lengths);
        assert_eq!((units.len(), units.kind.as_str()), (count, kind));
        assert_eq!(units.ranges[count - 1].end, lengths.iter().sum::<usize>());
    }
}
