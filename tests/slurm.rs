//! The Slurm executor. The ignored tests need a cluster, which `make test-slurm` starts.

use std::{env, fs, process::Command, thread, time::Duration};

use crate::{
    project::{ROOT, member, project},
    resuming::wait_for_training,
    sandbox::Sandbox,
};

/// No shell and no pattern of Slurm's may make anything of this.
const ODD: &str = "it's%j$(touch${IFS}hit)`x`;\"é";

fn two_members() -> Sandbox {
    project(&(member("a", "bert", "") + &member("b", "mpnet", "")))
}

fn slurm(command: &str) -> String {
    let output = Command::new("sh").args(["-c", command]).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let is_true =
        (0..6000).any(|_| holds() || (thread::sleep(Duration::from_millis(200)), false).1);
    assert!(is_true, "{what}");
}

#[test]
fn the_jobs_scripts_do_what_a_local_run_does_and_keep_names_as_text() {
    let sandbox = two_members();
    sandbox.run("run experiment.toml --out local");
    fs::rename(sandbox.path("corpus"), sandbox.path(ODD)).unwrap();
    let resources =
        "--set slurm.partition=x;y --set slurm.gpus=1 --set slurm.member.b.memory=9G --device cpu";
    let jobs = sandbox.run(&format!(
        "run experiment.toml --executor slurm --dry-run --set corpus.path={ODD} --out {ODD}-run {resources}"
    ));
    let jobs: Vec<_> = jobs.split("\n\n").map(|job| job.split_once('\n').unwrap()).collect();
    let asking =
        |flag: &str| jobs.iter().map(|(flags, _)| flags.contains(flag)).collect::<Vec<_>>();
    assert_eq!(asking("--gres=gpu:1"), [true, true, false]);
    assert_eq!(asking("--mem=9G"), [false, true, false]);
    let run = |script| {
        Command::new("sh").args(["-c", script]).current_dir(sandbox.path("")).output().unwrap()
    };
    assert!(String::from_utf8_lossy(&run(jobs[2].1).stderr).contains("train-a is not done"));
    assert!(jobs.iter().all(|(_, script)| run(script).status.success()));
    assert!(
        sandbox.outcome(&format!("{ODD}-run")) == sandbox.outcome("local")
            && !sandbox.path("hit").exists()
    );
    sandbox.refuses("run experiment.toml --set slurm.options=['x.sh']", "--NAME=VALUE");
    sandbox.refuses("run experiment.toml --set slurm.member.c.cpus=1", "not among the members");
}

#[test]
fn each_seed_of_a_trained_member_is_a_job() {
    let sandbox =
        project(&(member("a", "bert", "") + "[[member]]\nname = 'b'\npredictions = 'corpus'"));
    let command = "run experiment.toml --set seeds=[1,2] --device cpu";
    sandbox.run(&format!("{command} --out local"));
    let jobs = sandbox.run(&format!("{command} --executor slurm --dry-run --out run"));
    let names = ["member-b", "member-a@seed1", "member-a@seed2", "results"];
    assert_eq!(jobs.split("\n\n").count(), names.len());
    for (job, name) in jobs.split("\n\n").zip(names) {
        let (flags, script) = job.split_once('\n').unwrap();
        let output = Command::new("sh").args(["-c", script]).output().unwrap();
        assert!(flags.contains(&format!("virgule-{name}")) && output.status.success(), "{flags}");
        let trainings = String::from_utf8_lossy(&output.stderr).matches("trained on").count();
        assert_eq!(trainings, usize::from(name.contains("seed")));
    }
    assert!(sandbox.outcome("run") == sandbox.outcome("local"));
}

#[test]
fn on_a_site_with_several_clusters_the_jobs_stay_together_and_are_found_again() {
    for (variable, option) in
        [("", "--set slurm.options=['--clusters=east,west']"), ("east,west", "")]
    {
        let sandbox = two_members();
        fs::create_dir(sandbox.path("bin")).unwrap();
        for name in ["sbatch", "squeue", "scancel"] {
            let mock = format!("{ROOT}/tests/fixtures/clusters.sh");
            std::os::unix::fs::symlink(mock, sandbox.path("bin").join(name)).unwrap();
        }
        let path = format!("{}:{}", sandbox.path("bin").display(), env::var("PATH").unwrap());
        let run = |arguments: &str| {
            let mut command = sandbox.command(arguments);
            let output =
                command.env("PATH", &path).env("SLURM_CLUSTERS", variable).output().unwrap();
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
        };
        let submit = format!("run experiment.toml --out run --executor slurm {option}");
        let jobs = run(&submit);
        assert!(jobs.starts_with("member-a\t1\nmember-b\t2\nresults\t3\n"), "{jobs}");
        assert!(run("status run").contains("Slurm job 2 on east is PENDING"));
        assert!(run(&submit).contains("Slurm still has 3 job(s)"));
        assert_eq!(run("cancel run"), "Cancelled 3 job(s)\n");
        assert_eq!(sandbox.read("east.queue").matches("CANCELLED").count(), 3);
    }
}

#[test]
#[ignore = "needs Slurm"]
fn on_a_cluster_the_quickstart_scores_as_it_does_here_though_a_job_is_requeued() {
    let sandbox = Sandbox::new();
    sandbox.run("init");
    let run = "run experiments/quickstart.toml";
    sandbox.run(&format!("{run} --out local"));
    let jobs = sandbox.run(&format!("{run} --out cluster --executor slurm --set slurm.cpus=1"));
    sandbox.fails(&format!("{run} --out cluster --executor slurm"), "wait for");
    let first = jobs.lines().next().unwrap().split('\t').nth(1).unwrap();
    wait_until("half way", || {
        let [state, why] = &sandbox.status("cluster")["train-bert"];
        assert_ne!(state, "done");
        why.split_once('%').is_some_and(|(percent, _)| percent.parse::<u8>().unwrap() >= 35)
    });
    // Slurm holds a requeued job back for two minutes, unless it is told otherwise.
    slurm(&format!("scontrol requeue {first}"));
    wait_until("requeued", || sandbox.status("cluster")["train-bert"][1].contains("PENDING"));
    slurm(&format!("scontrol update JobId={first} StartTime=now"));
    wait_until("the results", || sandbox.status("cluster")["results"][0] == "done");
    assert!(sandbox.read("cluster/logs/member-bert.slurm.log").contains("resuming at step"));
    assert!(sandbox.outcome("cluster") == sandbox.outcome("local"));
}

#[test]
#[ignore = "needs Slurm"]
fn on_a_cluster_a_failure_a_cancel_and_a_time_limit_lose_nothing() {
    let sandbox = two_members();
    for out in [ODD, "back\\%j"] {
        let run = format!("run experiment.toml --executor slurm --wait --out {out}");
        sandbox.fails(&format!("{run} --set member.a.train.learning_rate=1e30"), "NaN");
        assert_eq!(sandbox.status(out)["predict-b-en-dev"][0], "done");
        assert!(sandbox.read(&format!("{out}/logs/member-a.slurm.log")).contains("NaN"));
    }
    sandbox.fails(
        "run experiment.toml --executor slurm --set slurm.vote.partition=none",
        "nvalid partition",
    );

    let run = "run experiment.toml --set member.a.train.words=400000";
    let first = sandbox.run(&format!("{run} --out long --executor slurm"));
    let first = first.lines().next().unwrap().split('\t').nth(1).unwrap();
    wait_for_training(&sandbox, "long");
    slurm(&format!("scancel --batch --signal=USR1 {first}"));
    wait_until("requeued", || sandbox.status("long")["train-a"][1].contains("PENDING"));
    assert!(sandbox.run("cancel long").starts_with("Cancelled"));
    wait_until("cancelled", || sandbox.run("cancel long").contains(" 0 "));
    assert!(sandbox.run(&format!("{run} --out long --executor slurm --wait")).contains("ensemble"));
    assert!(sandbox.read("long/logs/member-a.slurm.log").contains("resuming at step"));
    assert!(!sandbox.path("hit").exists());
}
