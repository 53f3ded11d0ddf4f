//! Votes on many texts whose members read them together, in batches that span texts.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    error::Result,
    prediction::Prediction,
    stream::{Ending, InputWord, Voted},
    vote::Vote,
};

/// Words that have all arrived, and that the members read apart from any others.
#[derive(Debug, Clone, PartialEq)]
pub struct InputText {
    pub words: Vec<InputWord<'static>>,
    pub ending: Ending,
}

impl InputText {
    /// A text of which only the votes on the `wanted` words will be used.
    pub fn new(mut words: Vec<InputWord<'static>>, wanted: Range<usize>, ending: Ending) -> Self {
        for (index, word) in words.iter_mut().enumerate() {
            word.is_context = !wanted.contains(&index);
        }
        Self { words, ending }
    }
}

/// Votes on each text. `predict` is given a member's index in `vote`, and returns that member's
/// prediction for every text.
pub fn vote_on_each(
    vote: &Vote,
    texts: &[InputText],
    predict: impl Fn(usize, &[InputText]) -> Result<Vec<Prediction>> + Sync,
) -> Result<Vec<Voted>> {
    let names = vote.member_names();
    let read = |members: &[usize], texts: &[InputText], by_text: &mut [Vec<Prediction>]| {
        let results: Vec<_> = members.par_iter().map(|&member| predict(member, texts)).collect();
        for (&member, result) in members.iter().zip(results) {
            let predictions = result.map_err(|e| e.at(format!("member `{}`", names[member])))?;
            for (of_text, prediction) in by_text.iter_mut().zip(predictions) {
                of_text[member] = prediction;
            }
        }
        Result::<()>::Ok(())
    };
    let (dear, cheap): (Vec<_>, Vec<_>) = (0..names.len()).partition(|&m| vote.is_dear(m));
    let mut by_text = vec![vec![Prediction::default(); names.len()]; texts.len()];
    read(&cheap, texts, &mut by_text)?;
    if !dear.is_empty() {
        let mut asked = texts.to_vec();
        for (text, members) in asked.iter_mut().zip(&by_text) {
            let are_sure = vote.sure_words(members, 0..text.words.len());
            for (word, is_sure) in text.words.iter_mut().zip(are_sure) {
                word.is_context |= is_sure;
            }
        }
        read(&dear, &asked, &mut by_text)?;
    }
    by_text.into_iter().map(|members| Voted::new(vote, members)).collect()
}
