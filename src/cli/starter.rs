//! The specs and the sample corpus that the program carries, for `virgule init`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use include_dir::{Dir, DirEntry, include_dir};
use virgule_core::{disk, error::Result, monitor::Monitor, refuse};
use virgule_corpus::Document;
use virgule_text::MarkSet;

static FOLDERS: [(&str, Dir); 2] = [
    ("ensembles", include_dir!("$CARGO_MANIFEST_DIR/ensembles")),
    ("experiments", include_dir!("$CARGO_MANIFEST_DIR/experiments")),
];

/// Writes the starter files that `folder` lacks, and returns how many. Overwrites nothing.
pub(crate) fn write_starter(folder: &Path, paper: bool, monitor: &Monitor) -> Result<usize> {
    let mut files = Vec::new();
    let mut wanted = vec!["quickstart.toml", "sample"];
    if paper {
        wanted.extend(["paper", "systems"]);
    }
    for (name, contents) in &FOLDERS {
        for entry in wanted.iter().filter_map(|entry| contents.get_entry(entry)) {
            list(entry, Path::new(name), &mut files);
        }
    }
    files.retain(|(path, contents)| fs::read(folder.join(path)).ok().as_deref() != Some(contents));
    if let Some((path, _)) = files.iter().find(|(path, _)| folder.join(path).exists()) {
        refuse!(
            "{} exists and differs from the starter's; move it away, or name another folder",
            folder.join(path).display()
        );
    }
    disk::add_to_folder(folder, monitor, |staged| {
        files.iter().try_for_each(|(path, contents)| disk::write(&staged.join(path), contents))
    })?;
    Ok(files.len())
}

/// The documents of the sample corpus's `dev` split.
pub(crate) fn sample_documents() -> Result<Vec<Document>> {
    let files = FOLDERS[1].1.get_dir("sample/en/dev").into_iter().flat_map(Dir::files);
    files
        .map(|file| {
            Document::parse(
                file.contents_utf8().unwrap_or_default(),
                "the sample",
                &MarkSet::default(),
            )
        })
        .collect()
}

fn list(entry: &'static DirEntry, under: &Path, files: &mut Vec<(PathBuf, &'static [u8])>) {
    match entry {
        DirEntry::File(file) => files.push((under.join(file.path()), file.contents())),
        DirEntry::Dir(folder) => {
            folder.entries().iter().for_each(|entry| list(entry, under, files))
        }
    }
}
