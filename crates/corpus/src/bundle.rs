//! A zip that holds several corpora, as the organisers' share does when it is downloaded whole.
//!
//! That zip holds one zip with `train` and `dev` and another with `test`. Their sets are read as one
//! corpus.

use std::{collections::BTreeMap, io::Read, path::Path};

use virgule_core::{error::Result, refuse};
use virgule_text::MarkSet;

use super::{
    archive::Archive,
    document::Document,
    names::{file_name, has_extension, natural_key},
};

/// The most zips that are read from one zip.
const MAX_ZIPS: usize = 64;

/// What the names of the organisers' folders start with.
const ORGANISERS: &str = "sepp_nlg_2021";

/// How much of a document is read to see whether it has labels.
const START_BYTES: u64 = 1 << 16;

pub(super) struct Bundle {
    /// Each archive with its name in the outer zip, which is empty for the outer zip itself.
    archives: Vec<(String, Archive)>,
    /// For each `LANG/SPLIT/N.tsv`, the index of its archive and its name there.
    documents: BTreeMap<String, (usize, String)>,
}

/// One corpus's copy of a set.
struct SetCopy {
    /// The path of the set's folder in the outer zip.
    place: String,
    archive: usize,
    names: Vec<String>,
}

impl Bundle {
    /// Whether a zip with these files is a bundle, and not one corpus.
    pub(super) fn is_one(names: &[String]) -> bool {
        let documents = || names.iter().filter(|name| has_extension(name, "tsv"));
        let top = |name: &String| name.split('/').next().map(String::from);
        match documents().next() {
            Some(first) => {
                documents().all(|name| name.starts_with(ORGANISERS))
                    && documents().any(|name| top(name) != top(first))
            }
            None => names.iter().any(|name| has_extension(name, "zip")),
        }
    }

    pub(super) fn open(mut outer: Archive, path: &Path) -> Result<Self> {
        let zips: Vec<_> =
            outer.names.iter().filter(|name| has_extension(name, "zip")).cloned().collect();
        if zips.len() > MAX_ZIPS {
            refuse!(
                "{} holds over {MAX_ZIPS} zips; unpack it, and name one of them",
                path.display()
            );
        }
        let open = |name: String| Ok((format!("{name}/"), outer.open_inner(&name)?));
        let mut archives: Vec<_> = zips.into_iter().map(open).collect::<Result<_>>()?;
        archives.push((String::new(), outer));

        let mut sets: BTreeMap<String, BTreeMap<String, SetCopy>> = BTreeMap::new();
        for (archive, (prefix, zip)) in archives.iter().enumerate() {
            for name in zip.names.iter().filter(|name| has_extension(name, "tsv")) {
                let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
                let set = &folder[folder.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1)..];
                let place = format!("{prefix}{folder}");
                let copies = sets.entry(set.into()).or_default();
                copies
                    .entry(place.clone())
                    .or_insert(SetCopy { place, archive, names: Vec::new() })
                    .names
                    .push(name.clone());
            }
        }
        let mut bundle = Self { archives, documents: BTreeMap::new() };
        for (set, copies) in sets {
            let SetCopy { archive, names, .. } =
                bundle.choose(copies.into_values().collect(), path)?;
            for name in names {
                let document = format!("{set}/{}", file_name(&name));
                bundle.documents.insert(document.trim_start_matches('/').into(), (archive, name));
            }
        }
        Ok(bundle)
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.documents.keys().cloned().collect()
    }

    /// The archive that holds a document, and the document's name there.
    pub(super) fn locate(&mut self, name: &str) -> Result<(&mut Archive, &str)> {
        let Some((archive, name)) = self.documents.get(name) else {
            refuse!("the zip has no {name}")
        };
        Ok((&mut self.archives[*archive].1, name))
    }

    /// Chooses among the copies of one set: a labelled one, and of its versions the latest.
    fn choose(&mut self, mut copies: Vec<SetCopy>, path: &Path) -> Result<SetCopy> {
        if copies.len() > 1 {
            let labelled: Vec<_> =
                copies.iter().map(|copy| self.is_labelled(copy)).collect::<Result<_>>()?;
            let mut is_labelled = labelled.iter();
            copies.retain(|_| is_labelled.next() == Some(&true) || !labelled.contains(&true));
        }
        copies.sort_by_key(|copy| natural_key(&copy.place));
        let chosen = copies.pop().expect("a set has a copy");
        let unversioned = |copy: &SetCopy| without_versions(&copy.place);
        for other in copies.iter().filter(|other| unversioned(other) != unversioned(&chosen)) {
            if self.checksums(other)? != self.checksums(&chosen)? {
                refuse!(
                    "{} holds both {} and {}, which differ; unpack it, and name one of its corpora",
                    path.display(),
                    other.place,
                    chosen.place
                );
            }
        }
        Ok(chosen)
    }

    fn is_labelled(&mut self, copy: &SetCopy) -> Result<bool> {
        let entry = self.archives[copy.archive].1.entry(&copy.names[0])?;
        let mut start = Vec::new();
        // A file that cannot be read or parsed is reported when it is used.
        let _ = entry.take(START_BYTES).read_to_end(&mut start);
        let start = String::from_utf8_lossy(&start);
        let rows = &start[..start.rfind('\n').unwrap_or(start.len())];
        Ok(Document::parse(rows, "", &MarkSet::default())
            .ok()
            .is_none_or(|document| document.is_labelled()))
    }

    fn checksums(&mut self, copy: &SetCopy) -> Result<BTreeMap<String, u32>> {
        let archive = &mut self.archives[copy.archive].1;
        copy.names
            .iter()
            .map(|name| Ok((file_name(name).into(), archive.checksum(name)?)))
            .collect()
    }
}

/// `place` without any version such as `_v5`. Other digits may tell two corpora apart.
fn without_versions(place: &str) -> String {
    let mut parts = place.split("_v");
    let first = parts.next().unwrap_or_default().to_string();
    parts.fold(first, |kept, part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        kept + if rest.len() == part.len() { "_v" } else { "" } + rest
    })
}
