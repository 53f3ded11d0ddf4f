//! A run's `report.html`.

use minijinja::{Environment, context};

use super::scores::systems;
use crate::{
    error::{Error, Result},
    metrics::Scores,
};

/// The page for the run called `name`.
pub(crate) fn page(name: &str, scores: &Scores) -> Result<String> {
    let sets: Vec<_> = scores.sets.iter().map(|(name, set)| (name, systems(set))).collect();
    let values = context! { name, sets, unlabelled => scores.unlabelled };
    // The template's extension turns escaping on.
    let page = Environment::new().render_named_str("page.html", include_str!("page.html"), values);
    page.map_err(Error::other)
}
