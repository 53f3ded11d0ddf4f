//! Writes a sweep's tables and plots into a folder.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};
use virgule_core::{
    disk,
    error::{Error, Result},
    monitor::Monitor,
};
use virgule_eval::sweep::Sweep;
use virgule_table::TableFormat;

use super::{data, figures, grid};
use crate::printout::{Markup, Printout};

const JSON: &str = "sweep.json";

/// The sweep's JSON, with the names of the plots that were saved beside it.
#[derive(Serialize)]
struct SavedSweep<'a> {
    #[serde(flatten)]
    sweep: &'a Sweep,
    plots: Vec<&'a str>,
}

#[derive(Deserialize)]
struct EarlierSweep {
    plots: Vec<String>,
}

/// Replaces the files of an earlier sweep in `folder`, and leaves any others alone.
pub fn save_sweep(sweep: &Sweep, folder: &Path) -> Result<()> {
    let plots = figures::all(sweep)?;
    let (caption, table) = grid::table(sweep);
    let mut printout = Printout::default();
    printout.add_paragraph(caption);
    printout.show(table);
    printout.data = data(sweep);
    let saved = SavedSweep { sweep, plots: plots.iter().map(|(name, _)| name.as_str()).collect() };
    let earlier = disk::read_versioned::<EarlierSweep>(&folder.join(JSON), Sweep::VERSION)?;
    disk::add_to_folder(folder, &Monitor::default(), |staged| {
        disk::write(&staged.join("table.tex"), printout.render(Markup::Latex))?;
        disk::write(&staged.join("table.md"), printout.render(Markup::Markdown))?;
        disk::write(&staged.join("table.csv"), printout.file(TableFormat::Csv)?)?;
        disk::write(&staged.join("table.parquet"), printout.file(TableFormat::Parquet)?)?;
        plots.iter().try_for_each(|(name, svg)| disk::write(&staged.join(name), svg))?;
        disk::write_json(&staged.join(JSON), &saved)
    })?;
    // The plot of an earlier grid would pass for this sweep's.
    let is_stale = |name: &&String| {
        name.ends_with(".svg")
            && !name.contains(['/', '\\'])
            && !saved.plots.contains(&name.as_str())
    };
    for path in earlier
        .iter()
        .flat_map(|earlier| &earlier.plots)
        .filter(is_stale)
        .map(|name| folder.join(name))
    {
        if path.is_file() {
            fs::remove_file(&path).map_err(|e| Error::writing(&path, e))?;
        }
    }
    Ok(())
}
