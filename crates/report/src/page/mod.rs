//! A run's `report.html`: one page that needs no other file and no script.

mod paper;

use indicatif::HumanCount;
use minijinja::{Environment, Value, context};
use plotters::style::RGBColor;
use serde::Serialize;
use virgule_core::error::{Error, Result};
use virgule_eval::{
    errors::SetErrors,
    metrics::{Score, Scores, SetScores},
    sweep::{Overview, SweepRow},
};
use virgule_spec::Metric;

use super::{
    errors::groups,
    plots,
    printout::{about_intervals, set_title},
    scores::{about_set, system_title},
    sweep::{cost_plot, one_seed_caveat_for, speed, verdict},
    table::Table,
};

/// A loss curve is averaged down to this many points, because single steps are mostly noise.
const CURVE_POINTS: usize = 25;

/// The training loss of one ensemble's members.
pub struct LossCurves<'a> {
    /// The ensemble's language, if each language has its own.
    pub language: Option<&'a str>,
    /// Each member's name and its curve of (words trained on, mean loss). The curve is empty for a
    /// member that Virgule did not train.
    pub members: Vec<(&'a str, Vec<(u64, f64)>)>,
}

/// The documents that the page lists for each set.
const DOCUMENTS: usize = 10;

/// What the page shows of one labelled set, besides its scores.
pub struct SetAnalysis {
    pub overview: Overview,
    pub errors: SetErrors,
    pub train: TextSize,
    /// Whether a sweep chooses on its split. To rank subsets on any other would be to choose there.
    pub is_chosen_on: bool,
}

/// The training text of one ensemble.
pub struct TextSize {
    pub languages: Vec<String>,
    pub words: u64,
}

/// What a run was made from.
#[derive(Serialize)]
pub struct Provenance {
    pub seeds: Vec<u64>,
    /// The path and the text of the experiment's spec, and then of each ensemble's.
    pub specs: Vec<(String, String)>,
    pub overrides: Vec<String>,
    /// Where each corpus is.
    pub corpora: Vec<String>,
    /// The name, the documents, the words and the digest of each text that was read.
    pub texts: Vec<(String, usize, u64, String)>,
}

/// The page for the run called `name`.
pub fn page(
    name: &str,
    provenance: &Provenance,
    scores: &Scores,
    analyses: &[SetAnalysis],
    curves: &[LossCurves],
) -> Result<String> {
    let section = |set: &SetAnalysis| section(&scores.sets[&set.overview.subsets.set], set);
    let sets: Vec<_> = analyses.iter().map(section).collect::<Result<_>>()?;
    let trainings = curves.iter().filter_map(|ensemble| training(ensemble).transpose());
    let trainings: Vec<_> = trainings.collect::<Result<_>>()?;
    let version = env!("CARGO_PKG_VERSION");
    let values =
        context! { name, provenance, sets, trainings, version, unlabelled => scores.unlabelled };
    let mut templates = Environment::new();
    templates.add_filter("count", |number: u64| HumanCount(number).to_string());
    templates.set_trim_blocks(true);
    // The template's extension turns escaping on.
    templates.render_named_str("page.html", include_str!("page.html"), values).map_err(Error::other)
}

fn section(
    set: &SetScores,
    SetAnalysis { overview, errors, train, is_chosen_on }: &SetAnalysis,
) -> Result<Value> {
    let name = &overview.subsets.set;
    let members = set.members.0.len();
    let colour = |system| if system < members { plots::colour(system) } else { plots::INK };
    let systems =
        || set.systems().enumerate().map(|(index, (name, score))| (name, colour(index), score));
    let paper = paper::published(name, set.ensemble.words, train);
    let seeds = set.ensemble.seeds();
    let documents = &errors.documents;
    let intervals = |title: &str, path: &str, paper: Option<f64>| {
        let rows = systems()
            .filter_map(|(name, colour, score)| Some((name, colour, score.estimate(path)?)));
        plots::intervals(title, &rows.collect::<Vec<_>>(), paper).map(Value::from_safe_string)
    };
    let labels: Vec<_> = set.ensemble.labels.iter().map(|(symbol, _)| symbol).collect();
    let f1 =
        |score: &Score| labels.iter().map(|l| score.estimate(&format!("labels/{l}/f1"))).collect();
    let by_label: Vec<_> = systems().map(|(_, colour, score)| (colour, f1(score))).collect();
    let scores = scores(set, &overview.subsets.rows);
    Ok(context! {
        paper, seeds, errors, is_chosen_on,
        has_intervals => set.ensemble.resampling.is_trusted(),
        best => best_fields(&scores, members + 1),
        name => set_title(name, set.unseen),
        unseen => set.unseen,
        cost => Value::from_safe_string(cost_plot(&overview.subsets, Metric::MacroF1, false)?),
        is_timed => overview.subsets.timed,
        warning => about_set(name, set),
        one_seed => one_seed_caveat_for(&overview.subsets.rows, seeds),
        by_document => groups(Table::default(), "Document", &documents[..DOCUMENTS.min(documents.len())], None).cells(),
        by_length => groups(Table::default(), "Sentence length", &errors.sentence_lengths, None).cells(),
        words => HumanCount(set.ensemble.words).to_string(),
        about_intervals => about_intervals(&set.ensemble.resampling, seeds),
        legend => legend(systems().map(|(name, colour, _)| (name, colour))),
        scores => scores.cells(),
        sentence_end =>
            intervals("sentence-end F1", "sentence_end/f1", paper.map(|p| p.sentence_end))?,
        macro_f1 => intervals("macro F1", "macro_f1", paper.map(|p| p.macro_f1))?,
        by_label => Value::from_safe_string(plots::by_label(&labels, &by_label)?),
        confusion => confusion(&set.ensemble),
        members => overview.subsets.rows[0].members,
        agreement => overview.agreement,
        frontier => frontier(overview).cells(),
        disputed => HumanCount(overview.disputed as u64).to_string(),
        examples => overview.examples,
    })
}

/// `rows` starts with the ensemble's row, and has a row for each member alone.
fn scores(set: &SetScores, rows: &[SweepRow]) -> Table {
    let estimates = |path| set.systems().map(move |(_, score)| score.estimate(path));
    let alone =
        || set.systems().map(|(name, _)| rows[1..].iter().find(|row| row.members == [name]));
    Table::default()
        .text("System", set.systems().map(|(name, _)| system_title(name, set)))
        .estimates("Sentence-end F1", estimates("sentence_end/f1"))
        .ranked()
        .estimates("Macro F1", estimates("macro_f1"))
        .ranked()
        .differences(
            "Minus the ensemble",
            alone().map(|row| Some(row?.measured.difference.estimate)),
        )
        .p_values("p", alone().map(|row| Some(row?.adjusted_p_value)))
        .text("Real", alone().map(|row| row.map_or("", verdict)))
        .counts("Words/s", alone().map(|row| speed(row.unwrap_or(&rows[0]))))
}

/// For each of a table's `rows`, the fields in which it is the best.
fn best_fields(table: &Table, rows: usize) -> Vec<Vec<usize>> {
    let mut fields = vec![Vec::new(); rows];
    for (row, field) in table.best_cells() {
        fields[row].push(field);
    }
    fields
}

/// For each gold label, each predicted label's words and their share of the row.
fn confusion(score: &Score) -> Vec<(&str, Vec<(String, f64)>)> {
    let row = |(gold, row): (_, &virgule_eval::metrics::NamedList<u64>)| {
        let total = row.iter().map(|(_, words)| words).sum::<u64>().max(1) as f64;
        (
            gold,
            row.iter()
                .map(|(_, &words)| (HumanCount(words).to_string(), words as f64 / total))
                .collect(),
        )
    };
    score.confusion.iter().map(row).collect()
}

/// The best subset for each cost.
fn frontier(Overview { subsets, .. }: &Overview) -> Table {
    let metric = Metric::MacroF1;
    let best: Vec<_> = subsets.frontier(metric).into_iter().map(|row| &subsets.rows[row]).collect();
    Table::default()
        .text("Members", best.iter().map(|row| row.members.join(", ")))
        .estimates("Macro F1", best.iter().map(|row| row.measured.of(metric)))
        .counts("Words/s", best.iter().map(|row| speed(row)))
}

/// The plot of an ensemble's training curves, if any member has one.
fn training(ensemble: &LossCurves) -> Result<Option<Value>> {
    let mut names = Vec::new();
    let mut curves = Vec::new();
    for (index, (name, curve)) in ensemble.members.iter().enumerate() {
        let mean = |stretch: &[(u64, f64)]| {
            let loss = stretch.iter().map(|(_, loss)| loss).sum::<f64>() / stretch.len() as f64;
            (stretch[stretch.len() - 1].0 as f64, loss)
        };
        if !curve.is_empty() {
            names.push((*name, plots::colour(index)));
            let stretches = curve.chunks(curve.len().div_ceil(CURVE_POINTS));
            curves.push((plots::colour(index), stretches.map(mean).collect()));
        }
    }
    if curves.is_empty() {
        return Ok(None);
    }
    let plot = Value::from_safe_string(plots::losses(&curves)?);
    Ok(Some(context! { language => ensemble.language, plot, legend => legend(names.into_iter()) }))
}

fn legend<'a>(entries: impl Iterator<Item = (&'a str, RGBColor)>) -> Vec<(&'a str, String)> {
    entries.map(|(name, RGBColor(r, g, b))| (name, format!("#{r:02x}{g:02x}{b:02x}"))).collect()
}
