//! Gathers what goes into a run's `report.html`.

use std::{fs, path::Path};

use virgule_core::{disk, error::Result};
use virgule_eval::metrics::Scores;
use virgule_report::{LossCurves, Provenance};

use crate::experiment::{FinishedRun, Plan};

/// The page for a run whose results and manifest have been written.
pub(crate) fn page(plan: &Plan, scores: &Scores) -> Result<String> {
    let analyses = FinishedRun::open(&plan.out, &[], plan.monitor)?.analyses()?;
    let mut curves = Vec::new();
    for ensemble in &plan.ensembles {
        let mut members = Vec::new();
        for member in &ensemble.members {
            let curve = member.how_trained()?.into_iter().flat_map(|training| training.curve);
            members.push((&*member.spec.name, curve.map(|own| (own.words, own.loss)).collect()));
        }
        curves.push(LossCurves { language: ensemble.spec.folder.as_deref(), members });
    }
    virgule_report::page(&plan.spec.name, &provenance(plan), scores, &analyses, &curves)
}

fn provenance(plan: &Plan) -> Provenance {
    let shown = |path: &Path| disk::resolve(path).display().to_string();
    let read = |path: &Path| Some((shown(path), fs::read_to_string(path).ok()?));
    // A built-in ensemble has no file of its own, so the run's copy stands for it.
    let ensembles = plan.ensembles.iter();
    let ensembles =
        ensembles.map(|own| read(&own.spec.path).or_else(|| read(&plan.out.join(&own.file))));
    let mut texts = Vec::new();
    for data in plan.ensembles.iter().map(|ensemble| &ensemble.data) {
        let train = (format!("{}/train", data.languages.join("+")), &data.train);
        let sets = [train].into_iter().chain(data.sets.iter().map(|set| (set.name.clone(), set)));
        let read = sets.filter(|(_, set)| set.words > 0);
        texts.extend(
            read.map(|(name, set)| (name, set.documents.len(), set.words, set.digest.clone())),
        );
    }
    Provenance {
        seeds: plan.spec.seeds.clone(),
        specs: [read(&plan.spec.source.path)].into_iter().chain(ensembles).flatten().collect(),
        overrides: plan.spec.source.overrides.clone(),
        corpora: plan.spec.corpora.iter().map(|corpus| shown(&corpus.path)).collect(),
        texts,
    }
}
