//! Keeps the heads of a checkpoint that the new training text has no labels for.
//!
//! A head that got no training would no longer fit the encoder below it. So the checkpoint labels
//! each window, and the head learns from that.

use std::sync::Arc;

use virgule_core::{
    error::Result,
    monitor::Monitor,
    prediction::{Head, Subtasks},
};
use virgule_model::{member::Member, ops::Compute};
use virgule_spec::WindowSpec;
use virgule_text::Case;

use super::{InitialWeights, TrainingPlan, examples::Example};

#[derive(Default)]
pub(super) struct KeptHeads {
    pub casing: bool,
    pub marks_before: bool,
    /// The checkpoint that the training started from, if any of its heads is kept.
    labeller: Option<Arc<Member>>,
}

impl KeptHeads {
    pub(super) fn new(
        plan: TrainingPlan,
        initial: &InitialWeights,
        compute: &Compute,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (Some(earlier), Some(checkpoint)) = (initial.earlier(), &initial.checkpoint) else {
            return Ok(Self::default());
        };
        let name = plan.name;
        let recipe = &plan.training_spec.recipe;
        let casing = earlier.casing && plan.case_counts().is_none() && !recipe.marks_only;
        if casing {
            monitor.note(format!("{name}: the text has no capitals inside its sentences, so the checkpoint's stand in for them"));
        }
        let mut marks_before = earlier.marks_before && plan.mark_before_counts().is_none();
        if marks_before && (earlier.labels != plan.labels() || recipe.subtasks == Subtasks::Ends) {
            marks_before = false;
            monitor.note(format!(
                "{name}: it will lose its head for `¿`, as its marks are new and the corpus has no `¿`; to keep it, \
                 add Spanish text"
            ));
        }
        let mut labeller = None;
        if casing || marks_before {
            let compute = compute.for_training(recipe.int8);
            let member = Member::new(checkpoint, WindowSpec::default(), &earlier.labels, &compute)?;
            labeller = Some(Arc::new(member));
        }
        Ok(Self { casing, marks_before, labeller })
    }

    pub(super) fn label(&self, example: &mut Example, monitor: &Monitor) -> Result<()> {
        let Some(labeller) = &self.labeller else { return Ok(()) };
        let predicted = labeller.predict(example.words.iter().map(|word| &*word.text), monitor)?;
        if self.casing {
            for (gold, case) in example.words.iter_mut().zip(&predicted[Head::Case].labels) {
                gold.case = Some(Case::ALL[case.index()]);
            }
        }
        if self.marks_before {
            for (gold, &mark) in example.words.iter_mut().zip(&predicted[Head::MarkBefore].labels) {
                gold.mark_before = Some(mark);
            }
        }
        Ok(())
    }
}
