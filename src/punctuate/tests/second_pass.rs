//! Punctuating what has been punctuated changes nothing.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

/// Is sure of a few marks. Its other marks and its capitals depend on the length of all the words
/// before them, as a real member's depend on where its windows fall.
fn wavering() -> Punctuator {
    scripted(|words, index| {
        let byte = |text: String| blake3::hash(text.as_bytes()).as_bytes()[0];
        let offset: usize = words[..index].iter().map(String::len).sum();
        let word = words[index].trim_end_matches('.');
        let symbol = match (byte(format!("{index} {word}")), byte(offset.to_string())) {
            _ if index == 2 || index + 1 == words.len() => ".",
            (..3, _) => ".",
            (3..6, _) => ",",
            (_, ..3) => "~.",
            (_, 3..6) => "~,",
            _ => "0",
        };
        (symbol, (byte(format!("case {offset}")) < 20).then_some(Case::Capital))
    })
}

#[test]
fn a_second_pass_changes_nothing() {
    let words: Vec<_> =
        "so we saw the old farm and i sold it to ann for 20 ms example.org".split(' ').collect();
    let punctuator = wavering();
    let mut long_runs = 0;
    for seed in 0..60 {
        let rng = &mut StdRng::seed_from_u64(seed);
        // The stop after `b` joins its word, and so moves every later vote.
        let mut source = String::from("take plan b then rest, ");
        for _ in 0..rng.random_range(1..5) {
            source += ["", "It rained. ", "Well, Bo said, ", "Yes. Then "].choose(rng).unwrap();
            for _ in 0..rng.random_range(1..120) {
                source.extend([words.choose(rng).unwrap(), " "]);
            }
        }
        let options = Options::new().language("en");
        let once = run(&punctuator, &source, options.clone());
        assert_eq!(run(&punctuator, &once, options), once, "{source}");
        let runs = once.split(". ").flat_map(|sentence| sentence.split(", "));
        long_runs += runs.filter(|run| run.split(' ').count() > 40).count();
    }
    assert!(long_runs > 10, "only {long_runs} long runs were tried");
}

#[test]
fn a_long_run_is_repaired_from_its_first_sure_mark() {
    let punctuator = scripted(|words, index| match &*words[index] {
        "maybe" => ("~,", None),
        "stop" => (".", None),
        _ => ("0", None),
    });
    let filler = "la ".repeat(12);
    let template =
        format!("Yes. We {filler}maybe {filler}stop«|.» «s|S»o {filler}maybe«|,» {filler}end.");
    check(&punctuator, Options::new(), &template);
}

#[test]
fn a_long_run_in_capitals_is_recased_with_its_names() {
    let source = format!("YES. WE MET ANN {}END.", "LA ".repeat(45));
    let recased = run(&knowing("Ann"), &source, Options::new().recase(true));
    assert!(recased.starts_with("Yes. We met Ann la"), "{recased}");
}
