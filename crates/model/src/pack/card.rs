//! The model card of a packed ensemble, in the Markdown with a YAML header that the hub shows.

use std::{collections::BTreeSet, fmt::Write, path::Path};

use serde_json::json;
use virgule_core::{disk, location::ModelLocation, prediction::Subtasks};
use virgule_spec::{EnsembleSpec, MemberOrigin, MemberSpec};

use crate::{checkpoint::ModelInfo, shared_languages};

pub const CARD_FILE: &str = "README.md";

/// What an ensemble reads from outside its folder `out`, each once.
pub(super) fn needs(spec: &EnsembleSpec, models: &[Option<ModelInfo>], out: &Path) -> Vec<String> {
    let mut needs = Vec::new();
    for (member, model) in spec.members.iter().zip(models) {
        let need = match (&member.origin, model.as_ref().map(|model| &model.model_config.base)) {
            (MemberOrigin::Predictions(path), _) => {
                format!("the files in {}", code(disk::relative(path, out).display()))
            }
            (_, Some(ModelLocation::Hub { name, revision: Some(commit) })) => {
                format!("{} at commit {}, from the hub", code(name), code(commit))
            }
            (_, Some(ModelLocation::Folder { folder })) => {
                format!("the folder {}", code(disk::relative(folder, out).display()))
            }
            _ => continue,
        };
        if !needs.contains(&need) {
            needs.push(need);
        }
    }
    needs
}

/// `models` has an entry for each member, which is `None` unless that member is an encoder.
pub(super) fn card(spec: &EnsembleSpec, models: &[Option<ModelInfo>], out: &Path) -> String {
    let trainings = models.iter().flatten().filter_map(|model| model.training.as_ref());
    let languages = shared_languages(trainings.map(|training| &training.languages));
    let bases = models.iter().flatten().filter_map(|model| match &model.model_config.base {
        ModelLocation::Hub { name, .. } => Some(name),
        _ => None,
    });
    let bases: BTreeSet<_> = bases.collect();
    let mut card = "---\nlibrary_name: virgule\npipeline_tag: token-classification\n".to_owned();
    for (key, values) in [("language", BTreeSet::from_iter(&languages)), ("base_model", bases)] {
        if !values.is_empty() {
            let _ = writeln!(card, "{key}: {}", json!(values));
        }
    }
    let marks: Vec<_> =
        spec.marks.iter().skip(1).map(|mark| code(spec.marks.symbol(mark))).collect();
    let needs: String = needs(spec, models, out).iter().map(|need| format!("- {need}\n")).collect();
    let rows: String = spec.members.iter().zip(models).map(row).collect();
    card + &format!(
        "tags: [\"punctuation\"]\n---\n\n\
         # An ensemble that restores punctuation\n\n\
         ```sh\n\
         echo \"hello how are you\" | virgule punctuate --ensemble THIS_FOLDER\n\
         ```\n\n\
         Virgule {} packed this ensemble. It predicts the marks {}, and its members vote by the \
         `{}` rule.\n\n\
         ## What it needs\n\n\
         This folder holds only the weights that were trained. The rest, and the tokenizers, come from:\n\n\
         {needs}\n\
         A model on the hub is downloaded on first use, and its own licence applies to it. A path \
         starts from this folder.\n\n\
         ## Members\n\n\
         | Name | Weight | Predicts | What was trained | Words trained on |\n|---|--:|---|---|--:|\n{rows}",
        env!("CARGO_PKG_VERSION"),
        marks.join(" "),
        spec.vote.rule,
    )
}

fn row((member, model): (&MemberSpec, &Option<ModelInfo>)) -> String {
    let training = model.as_ref().and_then(|model| model.training.as_ref());
    let recipe = training.map(|training| &training.recipe);
    let subtasks = member.subtasks.or(recipe.map(|recipe| recipe.subtasks)).unwrap_or_default();
    let mut predicts = match subtasks {
        Subtasks::Marks => "marks",
        Subtasks::Both => "marks, sentence ends",
        Subtasks::Ends => "sentence ends",
    }
    .to_owned();
    if training.is_some_and(|training| training.marks_before) {
        predicts += ", marks before words";
    }
    if training.is_some_and(|training| training.casing) {
        predicts += ", capitals";
    }
    let trained = match recipe.map(|recipe| (recipe.adapter_rank, recipe.bottleneck)) {
        Some((Some(rank), _)) => format!("Low-rank adapters of rank {rank}"),
        Some((_, Some(width))) => format!("Bottleneck adapters of width {width}"),
        Some(_) => "The whole encoder".into(),
        None if member.is_timing() => "A model of pauses and word lengths".into(),
        None => "Not by Virgule".into(),
    };
    let words =
        training.and_then(|training| training.curve.last()).map(|point| point.words.to_string());
    let name = code(&member.name);
    let weight = member.weight;
    format!("| {name} | {weight} | {predicts} | {trained} | {} |\n", words.unwrap_or_default())
}

/// Puts a user's text into a code span, which nothing in the text can end.
fn code(text: impl ToString) -> String {
    let text = text.to_string().replace(char::is_control, "\u{fffd}");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let space = if longest > 0 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}
