//! Gathers what goes into a run's `report.html`.

use virgule_core::error::Result;
use virgule_eval::{metrics::Scores, report::LossCurves};

use crate::experiment::{FinishedRun, Plan};

/// The page for a run whose results and manifest have been written.
pub(crate) fn page(plan: &Plan, scores: &Scores) -> Result<String> {
    let overviews = FinishedRun::open(&plan.out, &[], plan.monitor)?.overviews(scores)?;
    let mut curves = Vec::new();
    for ensemble in &plan.ensembles {
        let mut members = Vec::new();
        for member in &ensemble.members {
            let curve = member.how_trained()?.into_iter().flat_map(|training| training.curve);
            members.push((&*member.spec.name, curve.map(|own| (own.words, own.loss)).collect()));
        }
        curves.push(LossCurves { language: ensemble.spec.folder.as_deref(), members });
    }
    virgule_eval::report::page(&plan.spec.name, scores, &overviews, &curves)
}
