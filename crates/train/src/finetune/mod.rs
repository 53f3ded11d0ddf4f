//! Trains a finished ensemble further on a user's own text, and packs the result.
//!
//! This writes an ordinary experiment into a working folder and trains it, so it checks, saves and
//! resumes as a run does. The members, their windows and the precision stay the parent's, and with
//! them its speed.

mod offsets;
mod output;
mod recipe;
mod spellings;
mod text;

use std::{
    fs,
    path::{Path, PathBuf},
    slice,
};

use indicatif::HumanCount;
use virgule_core::{
    built_in::BuiltIns, disk, error::Result, message::Setting, monitor::Monitor, refuse,
};
use virgule_corpus::{
    Corpora, CorpusTree, Fields, overlap_warning, overlaps, shared_source_warning,
};
use virgule_eval::metrics::{Comparison, SetComparison, System, compare_files};
use virgule_hub::HubClient;
use virgule_model::{
    ops::Compute,
    pack::{Packed, pack},
};
use virgule_report as report;
use virgule_report::Markup;
use virgule_spec::{EnsembleSpec, ExperimentSpec, Metric};

use self::{output::OutputFolder, recipe::ParentMember, text::UserText};
use crate::{
    experiment::{Lock, Plan, Run},
    label_files,
};

/// By default each member reads the text this many times, but no more than this many words.
const PASSES: u64 = 3;
const MOST_WORDS: u64 = 150_000;

const SET_ASIDE: &str = "the part that is set aside";

pub struct FineTuning {
    /// A trained ensemble, by any name that [`EnsembleSpec::load`] takes.
    pub parent: PathBuf,
    pub built_ins: BuiltIns,
    /// Files and folders of punctuated text.
    pub text: Vec<PathBuf>,
    /// The text to score on. If there is none, a part of `text` is set aside.
    pub dev: Vec<PathBuf>,
    /// The columns that are read from a table.
    pub fields: Fields,
    /// The text's language. `None` means the only one that the parent knows.
    pub language: Option<String>,
    /// The members to train. If none is named, they are all those that can be trained.
    pub members: Vec<String>,
    /// How many words each member trains on.
    pub words: Option<u64>,
    /// Marks that the text has too seldom to learn from. Those that it lacks need not be listed.
    pub unlabelled_marks: Vec<String>,
    /// Marks that the text avoids, and that the ensemble is to stop writing.
    pub drop_marks: Vec<String>,
    pub seed: u64,
    /// Changes to every member's training, each as `train.KEY=VALUE`.
    pub overrides: Vec<String>,
}

pub struct FineTuned {
    /// The parent is system A, and the new ensemble is system B.
    pub comparison: Comparison,
    /// What a reader must know before trusting the comparison.
    pub caveats: Vec<String>,
    pub packed: Packed,
    /// The file of the spellings that were learnt from the text, if there are any.
    pub vocabulary: Option<PathBuf>,
}

impl FineTuning {
    /// Writes the new ensemble into `out`. If it is stopped, the same call goes on from there.
    pub fn run(&self, out: &Path, compute: &Compute, monitor: &Monitor) -> Result<FineTuned> {
        let parent = EnsembleSpec::load(&self.parent, self.built_ins)?;
        let members = ParentMember::choose(&parent, &self.members, monitor)?;
        let output = OutputFolder::new(out, &parent);
        output.check()?;
        if disk::resolve(&self.parent).starts_with(disk::resolve(out))
            && out.join(EnsembleSpec::FILE).exists()
        {
            refuse!(Setting::Output => "{} holds the parent; choose another output", out.display());
        }
        for input in self.text.iter().chain(&self.dev) {
            disk::check_output_outside(input, out)?;
        }
        let is_new = !out.exists();
        let lock = Lock::job(&output.work, "finetune")?;
        let outcome = self.run_in(&output, &parent, &members, compute, monitor);
        drop(lock);
        // Once training has begun, the folder holds work that is worth resuming.
        if outcome.is_ok() || !output.work.join("run").exists() {
            output.remove_work()?;
        }
        if outcome.is_err() && is_new {
            let _ = fs::remove_dir(out);
        }
        outcome
    }

    fn run_in(
        &self,
        output: &OutputFolder,
        parent: &EnsembleSpec,
        members: &[ParentMember],
        compute: &Compute,
        monitor: &Monitor,
    ) -> Result<FineTuned> {
        let work = &output.work;
        let language = recipe::language(self.language.as_deref(), members, monitor)?;
        let overrides = recipe::overrides(&self.overrides, members)?;
        let text =
            UserText::prepare(self, &language, &parent.marks, &work.join("corpus"), monitor)?;
        let words = self.words.unwrap_or((PASSES * text.words).min(MOST_WORDS));
        let experiment = recipe::write_specs(self, parent, members, &text, words, work)?;
        let experiment = ExperimentSpec::load(&experiment, &overrides, self.built_ins)?;
        experiment.idle_keys.report(monitor);
        let overlap = warn_of_overlap(&experiment, &language, monitor)?;
        let run = work.join("run");
        Run::train(
            &Plan::new(&experiment, &run, compute, monitor)?,
            slice::from_ref(compute),
            None,
        )?;

        let mut tuned = parent.clone();
        for (trained, member) in
            EnsembleSpec::load(&run, self.built_ins)?.members.into_iter().zip(members)
        {
            tuned.members[member.index].origin = trained.origin;
            tuned.members[member.index].window = member.window.into();
        }
        offsets::fit(&mut tuned, &text, &self.drop_marks, compute, monitor)?;
        let dev = CorpusTree::open(&text.split("dev"))?;
        let predict = |spec: &EnsembleSpec, name: &str| {
            let folder = work.join(name);
            disk::replace_folder(&folder, |staged| {
                label_files(spec, compute, &dev, staged, monitor)
            })?;
            System::open(&[folder], None)
        };
        let before = predict(parent, "before")?;
        let after = predict(&tuned, "after")?;
        let marks = parent.marks.with_unlabelled(&text.unscored_marks);
        let comparison = compare_files(&dev, &before, &after, Metric::MacroF1, &marks, monitor)?;
        let SetComparison { a, b, .. } = &comparison.pooled;
        if b.micro_f1_marks <= a.micro_f1_marks && b.macro_f1 <= a.macro_f1 {
            monitor.note("warning: it scores no higher than its parent; try more text");
        }
        let mut caveats = Vec::from_iter(overlap);
        if text.one_source {
            caveats.push(shared_source_warning(SET_ASIDE));
        }
        if !text.unscored_marks.is_empty() {
            let symbols = text.unscored_marks.join(" ");
            caveats.push(format!(
                "The marks {symbols} are kept from the parent, and are read as no mark here."
            ));
        }
        let appendix = format!(
            "\n## Fine-tuning\n\nIt was fine-tuned on a text of {} words, and scored before and after \
             on a part that was set aside.\n\n{}",
            HumanCount(text.words),
            report::before_and_after(&comparison, &caveats).render(Markup::Markdown)
        );
        let spellings = if text.has_capitals {
            spellings::learn(&experiment, &language)?
        } else {
            String::new()
        };
        let mut vocabulary = None;
        if !spellings.is_empty() {
            // The output may be the only place that can be written, and the ensemble works without them.
            match spellings::write(&spellings, output.path) {
                Ok(path) => vocabulary = Some(path),
                Err(error) => {
                    monitor.note(format!("warning: the text's spellings are not saved: {error}"))
                }
            }
        }
        output.begin_packing()?;
        let packed = pack(tuned, output.path, false, &appendix, &HubClient::new(monitor), monitor)?;
        Ok(FineTuned { comparison, caveats, packed, vocabulary })
    }
}

/// Warns if the training text has much of the part that is set aside, and returns the warning.
fn warn_of_overlap(
    experiment: &ExperimentSpec,
    language: &str,
    monitor: &Monitor,
) -> Result<Option<String>> {
    let corpora = Corpora::open(&experiment.corpora)?;
    let [train, dev] =
        ["train", "dev"].map(|split| corpora.documents(&format!("{language}/{split}")));
    let share = overlaps(&corpora, &train, &[&dev[..]], experiment.marks())?[0];
    let warning = share.map(|share| overlap_warning(SET_ASIDE, share));
    if let Some(warning) = &warning {
        monitor.note(format!("warning: {warning} Give each passage only once."));
    }
    Ok(warning)
}
