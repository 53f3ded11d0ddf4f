//! A share of the training text, for a learning curve.
//!
//! The documents of each set are shuffled by the seed alone, and the share is taken from the front.
//! So every member gets the same text, and a smaller share always lies within a larger one.

use rayon::prelude::*;
use virgule_core::error::Result;
use virgule_corpus::Corpora;
use virgule_text::MarkSet;

/// Returns the documents that hold `share` of the words of each set, in their own order. Each comes
/// with the number of its words that are needed.
pub(super) fn nested_subset<'a>(
    corpora: &Corpora,
    names: &'a [String],
    share: f64,
    seed: u64,
    marks: &MarkSet,
) -> Result<Vec<(&'a String, usize)>> {
    let lengths = names.par_iter().map(|name| Ok((name, corpora.read(name, marks)?.len())));
    let mut documents = lengths.collect::<Result<Vec<_>>>()?;
    let set_of = |name: &'a String| name.rsplit_once('/').map(|(set, _)| set);
    for set in documents.chunk_by_mut(|a, b| set_of(a.0) == set_of(b.0)) {
        let words: usize = set.iter().map(|(_, words)| words).sum();
        let mut wanted = (share * words as f64).ceil() as usize;
        let mut shuffled: Vec<_> = set.iter_mut().collect();
        shuffled.sort_by_cached_key(|(name, _)| {
            *blake3::hash(format!("{seed}/{name}").as_bytes()).as_bytes()
        });
        for (_, words) in shuffled {
            *words = wanted.min(*words);
            wanted -= *words;
        }
    }
    documents.retain(|&(_, words)| words > 0);
    Ok(documents)
}

#[cfg(test)]
mod tests {
    use virgule_core::disk;
    use virgule_spec::CorpusSpec;

    use super::*;

    #[test]
    fn shares_are_nested_exact_and_taken_from_every_language() {
        let folder = tempfile::tempdir().unwrap();
        let mut names = Vec::new();
        for (language, number) in
            ["de", "en"].into_iter().flat_map(|code| (1..=4).map(move |n| (code, n)))
        {
            names.push(format!("{language}/train/{number}.tsv"));
            disk::write(
                &folder.path().join(&names[names.len() - 1]),
                "a\t1\t.\n".repeat(10 * number),
            )
            .unwrap();
        }
        let spec =
            serde_json::json!({ "path": folder.path(), "languages": [], "unlabelled_marks": [] });
        let corpora =
            Corpora::open(&[serde_json::from_value::<CorpusSpec>(spec).unwrap()]).unwrap();
        let subset = |share, seed| {
            nested_subset(&corpora, &names, share, seed, &MarkSet::default()).unwrap()
        };
        for seed in 0..20 {
            let mut smaller = Vec::new();
            for (share, words) in [(0.01, 1), (0.25, 25), (0.5, 50), (0.875, 88)] {
                let larger = subset(share, seed);
                for language in ["de", "en"] {
                    let documents = larger.iter().filter(|(name, _)| name.starts_with(language));
                    assert_eq!(documents.map(|(_, words)| words).sum::<usize>(), words);
                }
                let is_within = |&(name, words): &(&String, usize)| {
                    larger.iter().any(|&(other, more)| other == name && more >= words)
                };
                assert!(smaller.iter().all(is_within));
                smaller = larger;
            }
        }
        assert!((1..20).any(|seed| subset(0.25, seed) != subset(0.25, 0)));
    }
}
