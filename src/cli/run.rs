use std::path::{Path, PathBuf};

use crate::{
    disk,
    error::Result,
    experiment::{Forecast, Plan, Run},
    report,
    spec::ExperimentSpec,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The experiment's spec
    experiment: PathBuf,
    /// The run's folder [default: runs/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Change a key of the spec, as in train.words=50000 or member.NAME.base=…
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// List the steps, the downloads, the memory and the time, and do nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    compute: super::compute::Args,
}

#[derive(clap::Args)]
pub(super) struct TrainArgs {
    #[command(flatten)]
    run: Args,
    /// Train only this member
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
}

pub(super) fn run(args: Args) -> Result<()> {
    args.with_plan(true, None, |plan| {
        let page =
            |scores: &_| disk::write(&plan.out.join("report.html"), report::page(plan, scores)?);
        let scores = Run::complete(plan, page)?;
        let [zip, page] = ["submission.zip", "report.html"].map(|name| plan.out.join(name));
        super::print(format!(
            "{}\nWrote {} and {}\n",
            report::run_scores(&scores),
            zip.display(),
            page.display()
        ))
    })
}

pub(super) fn train(args: TrainArgs) -> Result<()> {
    let only = args.member.as_deref();
    args.run.with_plan(false, only, |plan| {
        Run::train(plan, only)?;
        let members = plan.teams.iter().flat_map(|team| &team.members);
        let trained = members
            .filter_map(|member| Some((&member.title, &member.training.as_ref()?.1)))
            .filter(|(_, step)| step.is_done());
        super::print(
            trained
                .map(|(name, step)| format!("{name}\t{}\n", step.folder.display()))
                .collect::<String>(),
        )
    })
}

impl Args {
    fn with_plan(
        &self,
        predicts: bool,
        only: Option<&str>,
        work: impl FnOnce(&Plan) -> Result<()>,
    ) -> Result<()> {
        let spec = ExperimentSpec::load(&self.experiment, &self.set)?;
        let out = self.out.clone().unwrap_or_else(|| Path::new("runs").join(&spec.name));
        let on = self.compute.open()?;
        let plan = Plan::new(&spec, &out, &on)?;
        if !self.dry_run {
            return work(&plan);
        }
        super::print(report::forecast(&Forecast::new(&plan, predicts, only)?))?;
        Forecast::check_memory(&plan, only)
    }
}
