use std::path::{Path, PathBuf};

use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_eval::metrics::Scores;
use virgule_report as report;
use virgule_spec::ExperimentSpec;
use virgule_train::experiment::{Plan, Run, RunEstimate, ensemble_file, slurm};

use super::format::Output;
use crate::BUILT_INS;

#[derive(clap::Args)]
struct Args {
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
    /// Who does the work
    #[arg(long, value_enum, default_value = "local")]
    executor: Executor,
    /// With Slurm, stay until the jobs have ended
    #[arg(long)]
    wait: bool,
    /// What a job on the cluster is started with
    #[arg(long, hide = true)]
    job: Option<String>,
    #[command(flatten)]
    compute: super::compute::Args,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Executor {
    /// This process, with a member on each device
    Local,
    /// A job for each member, and one for the vote
    Slurm,
}

#[derive(clap::Args)]
pub(super) struct RunArgs {
    #[command(flatten)]
    run: Args,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub(super) struct TrainArgs {
    #[command(flatten)]
    run: Args,
    /// Train only this member
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
}

pub(super) fn run(RunArgs { run, output }: RunArgs, monitor: &Monitor) -> Result<()> {
    if !output.is_text() && (run.dry_run || (run.executor == Executor::Slurm && !run.wait)) {
        refuse!("--format is for the scores, so it needs a run that is carried out and waited for");
    }
    run.execute(true, None, &output, monitor)
}

pub(super) fn train(args: TrainArgs, monitor: &Monitor) -> Result<()> {
    args.run.execute(false, args.member.as_deref(), &Output::default(), monitor)
}

impl Args {
    fn execute(
        &self,
        predicts: bool,
        only: Option<&str>,
        output: &Output,
        monitor: &Monitor,
    ) -> Result<()> {
        let on_slurm = self.executor == Executor::Slurm;
        if self.wait && !on_slurm {
            refuse!("--wait goes with --executor slurm");
        }
        if self.job.is_some() {
            super::signals::watch_time_limit()?;
        }
        let spec = ExperimentSpec::load(&self.experiment, &self.set, BUILT_INS)?;
        spec.idle_keys.report(monitor);
        let out = self.out.clone().unwrap_or_else(|| Path::new("runs").join(&spec.name));
        let devices = match on_slurm || self.job.as_deref().is_some_and(slurm::needs_no_device) {
            true => vec![self.compute.elsewhere(spec.slurm.asks_for_gpus)?],
            false => self.compute.open_all(monitor)?,
        };
        let plan = &Plan::new(&spec, &out, &devices[0], monitor)?;
        match &self.job {
            Some(job) => slurm::work(plan, job, predicts)?
                .map_or(Ok(()), |scores| print_scores(plan, &scores, output)),
            None if on_slurm && self.dry_run => {
                super::print(slurm::describe(plan, predicts, only)?)
            }
            None if on_slurm => self.submit(plan, predicts, only, output),
            None if self.dry_run => {
                super::print(virgule_train::report::estimate(&RunEstimate::new(
                    plan, predicts, only,
                )?))?;
                RunEstimate::check_memory(plan, &devices, only)
            }
            None if predicts => print_scores(plan, &Run::complete(plan, &devices)?, output),
            None => Run::train(plan, &devices, only).and_then(|()| print_trained(plan)),
        }
    }

    fn submit(
        &self,
        plan: &Plan,
        predicts: bool,
        only: Option<&str>,
        output: &Output,
    ) -> Result<()> {
        let jobs = slurm::submit(plan, predicts, only)?;
        let listing: String =
            jobs.iter().map(|(job, number)| format!("{job}\t{number}\n")).collect();
        if !jobs.is_empty() {
            plan.monitor.note(format!(
                "Submitted {} job(s). Follow them with: virgule status {}",
                jobs.len(),
                plan.out.display()
            ));
            if !self.wait {
                return super::print(listing);
            }
            plan.monitor.note(listing.trim_end());
            slurm::wait(plan, &jobs, predicts)?;
        }
        if predicts {
            print_scores(plan, &plan.stored_scores()?, output)
        } else {
            print_trained(plan)
        }
    }
}

fn print_scores(plan: &Plan, scores: &Scores, output: &Output) -> Result<()> {
    for ensemble in &plan.ensembles {
        plan.monitor.note(format!(
            "To use it: --ensemble {}",
            plan.out.join(ensemble_file(ensemble.spec)).display()
        ));
    }
    let [zip, page] = ["submission.zip", "report.html"].map(|name| plan.out.join(name));
    let wrote = format!("Wrote {} and {}", zip.display(), page.display());
    if !output.is_text() {
        plan.monitor.note(&*wrote);
    }
    output.print(scores, report::run_scores)?;
    if output.is_text() { super::print(format!("\n{wrote}\n")) } else { Ok(()) }
}

fn print_trained(plan: &Plan) -> Result<()> {
    let members = plan.ensembles.iter().flat_map(|ensemble| &ensemble.members);
    let replicates = plan.replicates.iter().flat_map(|ensemble| &ensemble.members);
    let trained = members
        .chain(replicates.filter(|member| !member.seed_suffix.is_empty()))
        .filter_map(|member| Some((&member.title, member.checkpoint_step()?)))
        .filter(|(_, step)| step.is_done());
    super::print(
        trained
            .map(|(name, step)| format!("{name}\t{}\n", step.folder.display()))
            .collect::<String>(),
    )
}
