//! Votes on many texts whose members have read them together, in batches that span texts.

use std::{ops::Range, sync::Arc};

use crate::{
    error::Result,
    prediction::Prediction,
    stream::{Ending, EnsembleStream, InputWord, MemberStream, Voted},
    vote::Vote,
};

/// Words that have all arrived, and that the members read apart from any others.
#[derive(Debug, Clone, PartialEq)]
pub struct InputText {
    pub words: Vec<InputWord<'static>>,
    pub ending: Ending,
    /// The words whose votes will be used. A member may give the others any label.
    pub wanted: Range<usize>,
}

/// Votes on each text. `members` holds each member's prediction for every text, in the order in
/// which `vote` lists the members.
pub fn vote_on_each(
    vote: &Arc<Vote>,
    texts: &[InputText],
    members: Vec<Result<Vec<Prediction>>>,
) -> Result<Vec<Voted>> {
    let mut by_text: Vec<Vec<Box<dyn MemberStream>>> = texts.iter().map(|_| Vec::new()).collect();
    for (predictions, name) in members.into_iter().zip(vote.member_names()) {
        let predictions = predictions.map_err(|e| e.at(format!("member `{name}`")))?;
        for (members, prediction) in by_text.iter_mut().zip(predictions) {
            members.push(Box::new(prediction));
        }
    }
    let finish = |(text, members): (&InputText, _)| {
        EnsembleStream::new(vote.clone(), members).finish(&text.words, text.ending)
    };
    texts.iter().zip(by_text).map(finish).collect()
}
