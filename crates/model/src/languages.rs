//! Which languages an ensemble knows.

use std::collections::BTreeSet;

/// The languages that every member was trained on or, if they share none, that any was. `members`
/// gives each one's languages. An empty list says nothing, and is passed over.
pub fn shared_languages<'a>(members: impl Iterator<Item = &'a Vec<String>>) -> Vec<String> {
    let lists: Vec<_> = members.filter(|list| !list.is_empty()).collect();
    let all: BTreeSet<_> = lists.iter().copied().flatten().cloned().collect();
    let mut shared = all.clone();
    shared.retain(|language| lists.iter().all(|list| list.contains(language)));
    Vec::from_iter(if shared.is_empty() { all } else { shared })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ensemble_has_the_languages_that_its_members_share() {
        let of = |members: &[&str]| {
            let lists: Vec<Vec<_>> = members
                .iter()
                .map(|codes| codes.split_whitespace().map(String::from).collect())
                .collect();
            shared_languages(lists.iter()).join(" ")
        };
        assert_eq!(of(&["en", "de en fr"]), "en");
        assert_eq!(of(&["fr de", "de en fr", ""]), "de fr");
        assert_eq!(of(&["fr", "de"]), "de fr");
        assert_eq!(of(&[""]), "");
    }
}
