//! Gathers what goes into a run's `report.html`, and into the model card of its packed ensemble.

use std::{fs, path::Path};

use virgule_core::{disk, error::Result};
use virgule_eval::metrics::Scores;
use virgule_report::{LossCurves, Markup, Provenance, run_scores};
use virgule_spec::run_holding;

use super::{FinishedRun, Manifest, Plan};

/// The page for a run whose results and manifest have been written.
pub(super) fn page(plan: &Plan, scores: &Scores) -> Result<String> {
    let analyses = FinishedRun::open(&plan.out, &[], plan.monitor)?.analyses()?;
    let mut curves = Vec::new();
    for ensemble in &plan.ensembles {
        let mut members = Vec::new();
        for member in &ensemble.members {
            let curve = member.how_trained()?.into_iter().flat_map(|training| training.curve);
            members
                .push((&*member.spec.name, curve.map(|point| (point.words, point.loss)).collect()));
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
    let ensembles = ensembles
        .map(|ensemble| read(&ensemble.spec.path).or_else(|| read(&plan.out.join(&ensemble.file))));
    let mut texts = Vec::new();
    for data in plan.ensembles.iter().map(|ensemble| &ensemble.data) {
        let train = (format!("{}/train", data.trained_languages.join("+")), &data.train);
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

/// A section with the scores of the trained ensemble at `spec`. There is one only if a finished
/// run scored that very ensemble.
pub fn model_card_scores(spec: &Path) -> Option<String> {
    let run = run_holding(spec)?;
    let manifest = Manifest::read(&run).ok()?;
    let record =
        manifest.ensembles.iter().find(|record| run.join(&record.file) == disk::resolve(spec))?;
    record.ensemble(&run).ok()?;
    let mut scores = Scores::read(&run.join("scores.json")).ok()?;
    scores.unlabelled.clear();
    scores.sets.retain(|name, scores| {
        let set = record.sets.iter().find(|set| set.name == *name);
        scores.overlap = set.and_then(|set| set.overlap);
        set.is_some()
    });
    if scores.sets.is_empty() {
        return None;
    }
    let tables = run_scores(&scores).render(Markup::Markdown);
    Some(format!(
        "\n## Scores\n\nThese are the run's, from before the weights were packed.\n\n{tables}"
    ))
}
