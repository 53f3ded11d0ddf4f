//! What `status` prints.

use std::time::Duration;

use indicatif::HumanDuration;
use virgule_report::{Markup, Printout, Table};

use crate::experiment::Status;

pub fn status(status: &Status) -> String {
    let steps = || status.steps.iter();
    let left = |seconds| HumanDuration(Duration::from_secs(seconds)).to_string();
    let mut printout = Printout::default();
    printout.show(
        Table::default()
            .text("step", steps().map(|step| &step.name))
            .text("state", steps().map(|step| format!("{:?}", step.state).to_lowercase()))
            .text("left", steps().map(|step| step.seconds_left.map(left).unwrap_or_default()))
            .text(
                "log",
                steps().map(|step| {
                    step.log.as_ref().map(|log| log.display().to_string()).unwrap_or_default()
                }),
            )
            .text("why", steps().map(|step| step.why.as_deref().unwrap_or_default())),
    );
    printout.render(Markup::Text)
}
