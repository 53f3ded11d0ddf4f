//! What `--dry-run` prints.

use std::time::Duration;

use indicatif::{HumanBytes, HumanDuration};

use crate::experiment::{RunEstimate, StepEstimate};

pub fn estimate(estimate: &RunEstimate) -> String {
    let RunEstimate { steps, downloads, available_memory } = estimate;
    let width = steps
        .iter()
        .map(|step| step.title.len())
        .chain(downloads.keys().map(String::len))
        .max()
        .unwrap_or(0);
    let mut lines = vec!["Steps".to_string()];
    for StepEstimate { title, done, memory, time } in steps {
        let costs = [
            time.map(|time| HumanDuration(time).to_string()),
            memory.map(|bytes| HumanBytes(bytes).to_string()),
        ];
        let state = if *done {
            "done".into()
        } else {
            costs.into_iter().flatten().collect::<Vec<_>>().join(", ")
        };
        lines.push(format!("  {title:width$}  {state}"));
    }
    lines.push(if downloads.is_empty() { "Downloads: none" } else { "Downloads" }.into());
    lines.extend(
        downloads.iter().map(|(model, bytes)| format!("  {model:width$}  {}", HumanBytes(*bytes))),
    );
    if let Some(most) = steps.iter().filter_map(|step| step.memory).max() {
        let free =
            available_memory.map(|bytes| format!("; the device has {} free", HumanBytes(bytes)));
        lines.push(format!("Memory: about {}{}", HumanBytes(most), free.unwrap_or_default()));
    }
    let time: Duration = steps.iter().filter_map(|step| step.time).sum();
    lines.push(format!("Time: about {}, downloads aside", HumanDuration(time)));
    lines.join("\n") + "\n"
}
