//! A file, folder or zip of documents, read one at a time and from any thread.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use virgule_core::{
    disk,
    encoding::Decoder,
    error::{Error, Result},
    refuse,
};
use virgule_spec::{EnsembleSpec, read_corpus_marks};
use virgule_text::{Language, MarkSet};
use walkdir::WalkDir;

use super::{
    archive::Archive,
    bundle::Bundle,
    document::Document,
    names::{has_extension, is_hidden, natural_key, sibling},
    reader::{first_reading, transcripts},
    sources::{self, Sources},
    times::{self, WordTimes},
};

/// The folder in which the organisers' zip holds its tree.
const ORGANISERS_FOLDER: &str = "sepp_nlg_2021_data/";

/// Where a run keeps its ensemble's predictions.
pub const VOTED_FOLDER: &str = "predictions/ensemble";

const MAX_FILE_BYTES: u64 = 1 << 30;

/// A file, folder or zip of documents.
pub struct CorpusTree {
    path: PathBuf,
    storage: Storage,
    /// What every stored name starts with.
    prefix: String,
    names: Vec<String>,
    /// Where the TSV files have their cased text, if not beside them.
    cased_text: Option<PathBuf>,
    transcripts: Option<TranscriptFiles>,
}

/// The files of a tree whose documents may be in any format, and are named without extensions.
struct TranscriptFiles {
    language: Language,
    /// Each document's file, by the document's name.
    files: BTreeMap<String, String>,
}

enum Storage {
    File,
    Folder,
    /// Punctuated text at `LANG/SPLIT/N.txt`. Each file is listed under the name `N.tsv`.
    Text,
    Zip(Mutex<Archive>),
    Bundle(Mutex<Bundle>),
}

/// The documents of one folder in a [`CorpusTree`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DocumentSet {
    /// `LANG/SPLIT` in a corpus; empty for the files at the top of the tree.
    pub name: String,
    /// The documents' names in the tree, in natural order.
    pub documents: Vec<String>,
}

impl DocumentSet {
    /// None if the set does not lie exactly two folders deep.
    pub fn language_and_split(&self) -> Option<(&str, &str)> {
        self.name.split_once('/').filter(|(_, split)| !split.contains('/'))
    }
}

impl CorpusTree {
    /// Lists the `.tsv` files at `path`. A file that is named directly may have any extension. A
    /// run's folder stands for the files that its ensemble predicted.
    pub fn open(path: &Path) -> Result<Self> {
        let path = &Self::voted_in(path).unwrap_or_else(|| path.into());
        let is_folder = fs::metadata(path).map_err(|e| Error::reading(path, e))?.is_dir();
        let (storage, mut names) = if is_folder {
            list_folder(path)?
        } else if has_extension(&path.to_string_lossy(), "zip") {
            list_zip(path)?
        } else {
            (Storage::File, vec![path.file_name().unwrap_or_default().to_string_lossy().into()])
        };
        if names.is_empty() && path.join(EnsembleSpec::FILE).is_file() {
            refuse!(
                "{} holds an ensemble, but no predictions; make them with `virgule predict`",
                path.display()
            );
        } else if names.is_empty() {
            refuse!(
                "{} holds no .tsv files; check the path, or make them with `virgule corpus prepare`",
                path.display()
            );
        }
        let prefix = wrapper(&names, &storage).to_owned();
        names.iter_mut().for_each(|name| name.replace_range(..prefix.len(), ""));
        names.sort_by_cached_key(|name| (natural_key(name), name.clone()));
        Ok(Self { path: path.into(), storage, prefix, names, cased_text: None, transcripts: None })
    }

    /// The folder of the ensemble's predictions, if `path` is a run's folder.
    pub fn voted_in(path: &Path) -> Option<PathBuf> {
        Some(path.join(VOTED_FOLDER)).filter(|voted| path.join("steps").is_dir() && voted.is_dir())
    }

    /// Opens a gold or a prediction. With a language to `align` in, its files are transcripts.
    pub fn open_to_score(path: &Path, align: Option<&Language>) -> Result<Self> {
        let Some(language) = align else { return Self::open(path) };
        let path = &Self::voted_in(path).unwrap_or_else(|| path.into());
        let (storage, files) = if path.is_dir() {
            (Storage::Folder, transcripts::by_stem(list_files(path, &transcripts::EXTENSIONS)?))
        } else if has_extension(&path.to_string_lossy(), "zip") {
            let archive = Archive::open(path)?;
            let files = transcripts::by_stem(archive.names.clone());
            (Storage::Zip(Mutex::new(archive)), files)
        } else {
            let name = Self::open(path)?.names.remove(0);
            let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
            (Storage::File, [(stem.into(), name.clone())].into())
        };
        let mut names: Vec<_> = files.keys().cloned().collect();
        if names.is_empty() {
            let known = transcripts::EXTENSIONS.join(", ");
            refuse!("{} holds no transcript; their names end in {known}", path.display());
        }
        names.sort_by_cached_key(|name| (natural_key(name), name.clone()));
        let transcripts = Some(TranscriptFiles { language: language.clone(), files });
        Ok(Self {
            path: path.into(),
            storage,
            prefix: String::new(),
            names,
            cased_text: None,
            transcripts,
        })
    }

    /// Whether `path` can only be a transcript, or a folder or zip of them, and not the task's rows.
    pub fn is_of_transcripts(path: &Path) -> bool {
        if path.is_dir() || (path.is_file() && has_extension(&path.to_string_lossy(), "zip")) {
            return !path.join(EnsembleSpec::FILE).exists()
                && Self::open(path).is_err()
                && Self::open_to_score(path, Some(&Language::default())).is_ok();
        }
        // A pipe can be read only once.
        path.is_file() && read_file(path).is_ok_and(|text| transcripts::is_transcript(path, &text))
    }

    /// Whether its documents are to be aligned with the gold, as they may have other words.
    pub fn holds_transcripts(&self) -> bool {
        self.transcripts.is_some()
    }

    /// The name under which a document is stored.
    fn file_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.transcripts
            .as_ref()
            .and_then(|transcripts| transcripts.files.get(name))
            .map_or(name, String::as_str)
    }

    /// Opens `folder`, or returns `None` if it holds no `.tsv` file.
    pub(super) fn open_if_any(folder: &Path) -> Result<Option<Self>> {
        let has_any = folder.is_dir() && !list_files(folder, &["tsv"])?.is_empty();
        has_any.then(|| Self::open(folder)).transpose()
    }

    /// Names a folder that has `N.txt` for each `N.tsv`.
    pub fn with_cased_text(self, cased_text: Option<PathBuf>) -> Self {
        Self { cased_text, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The marks that the corpus was prepared with, if it records them. The tree may have been
    /// opened at a language, a split or a file of that corpus.
    pub fn recorded_marks(&self) -> Result<Option<MarkSet>> {
        if !matches!(self.storage, Storage::File | Storage::Folder) {
            return Ok(None);
        }
        let document = disk::resolve(&self.place(&self.names[0]));
        document.ancestors().nth(3).map_or(Ok(None), read_corpus_marks)
    }

    pub(super) fn is_file(&self) -> bool {
        matches!(self.storage, Storage::File)
    }

    /// Every document's relative name, with `/` between folders, `2.tsv` before `10.tsv`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The documents by folder, in the order of the folders' names.
    pub fn sets(&self) -> Vec<DocumentSet> {
        let mut folders: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for name in &self.names {
            let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
            folders.entry(folder).or_default().push(name.clone());
        }
        folders
            .into_iter()
            .map(|(name, documents)| DocumentSet { name: name.into(), documents })
            .collect()
    }

    /// Where a document or a set is, for messages. In a zip this is not a path that opens.
    pub fn place(&self, name: &str) -> PathBuf {
        match self.storage {
            Storage::File => self.path.clone(),
            Storage::Text if name.ends_with(".tsv") => self.path.join(name).with_extension("txt"),
            _ => self.path.join(&self.prefix).join(self.file_of(name)).components().collect(),
        }
    }

    pub fn read(&self, name: &str, marks: &MarkSet) -> Result<Document> {
        let text = self.text(name)?;
        let place = self.place(name);
        let file = place.display().to_string();
        if self.holds_transcripts() {
            if !transcripts::has_task_rows(&text) {
                return Document::from_transcript(&text, &place, &self.language(name), marks);
            }
            return self.add_cases(Document::parse(&text, &file, marks)?, name, marks);
        }
        let mut document = match self.storage {
            Storage::Text => Document::from_text(&text, &file, &self.language(name), marks),
            _ => Document::parse(&text, &file, marks),
        }?;
        if let Some((text, path)) = self.times_text(name)? {
            document.times = Some(WordTimes::parse(&text, &path, document.len())?);
        }
        Ok(document)
    }

    pub(super) fn read_as_at_first(&self, name: &str, marks: &MarkSet) -> Result<Document> {
        if !matches!(self.storage, Storage::Text) {
            return self.read(name, marks);
        }
        let mut document = first_reading(&self.text(name)?, &self.language(name), marks)?;
        document.origin.file = self.place(name).display().to_string();
        Ok(document)
    }

    pub(super) fn read_cased_as_at_first(&self, name: &str, marks: &MarkSet) -> Result<Document> {
        let mut document = self.read_as_at_first(name, marks)?;
        if let Some((text, path)) = self.cased_text(name)? {
            let cased = first_reading(&text, &self.language(name), marks)?;
            document.take_cases_of(cased, &text, &path.display().to_string())?;
        }
        Ok(document)
    }

    /// Like [`Self::read`], with each word's case if the document has cased text.
    pub fn read_cased(&self, name: &str, marks: &MarkSet) -> Result<Document> {
        self.add_cases(self.read(name, marks)?, name, marks)
    }

    fn add_cases(&self, mut document: Document, name: &str, marks: &MarkSet) -> Result<Document> {
        if let Some((text, path)) = self.cased_text(name)? {
            document.take_cases(&text, &path.display().to_string(), &self.language(name), marks)?;
        }
        Ok(document)
    }

    /// The language of a transcript, or of the document `LANG/SPLIT/N.tsv`.
    pub fn language(&self, name: &str) -> Language {
        match &self.transcripts {
            Some(transcripts) => transcripts.language.clone(),
            None => Language::new(name.split('/').next().unwrap_or_default()),
        }
    }

    /// The contents and the place of the file of a document's word times, if it has any.
    pub fn times_text(&self, name: &str) -> Result<Option<(String, PathBuf)>> {
        if matches!(self.storage, Storage::Text) {
            return Ok(None);
        }
        let path = self.place(name).with_extension(times::EXTENSION);
        self.file_beside(name, &path.file_name().unwrap_or_default().to_string_lossy())
    }

    /// The digests of the files that the sets which `is_wanted` were prepared from, as far as they
    /// record them.
    pub(super) fn source_digests(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<HashSet<String>> {
        let mut digests = HashSet::new();
        for set in self.sets().iter().filter(|set| is_wanted(&set.name)) {
            digests.extend(self.sources_beside(&set.documents[0])?.digests());
        }
        Ok(digests)
    }

    /// The sources that the folder of the document `name` records.
    pub(super) fn sources_beside(&self, name: &str) -> Result<Sources> {
        match self.file_beside(name, sources::FILE)? {
            Some((text, path)) => Sources::parse(&text, &path),
            None => Ok(Sources::default()),
        }
    }

    /// The contents and the place of `file`, if the folder of the document `name` has it.
    fn file_beside(&self, name: &str, file: &str) -> Result<Option<(String, PathBuf)>> {
        let path = self.place(name).with_file_name(file);
        let in_zip = self.in_archive(name, |archive, document| {
            let name = sibling(document, file);
            archive.has(&name).then(|| read_entry(archive, &name, &path)).transpose()
        });
        let on_disk = || path.is_file().then(|| read_file(&path)).transpose();
        let text = in_zip.unwrap_or_else(|| on_disk().map_err(|e| Error::reading(&path, e)))?;
        Ok(text.map(|text| (text, path)))
    }

    /// A document's cased text and its file, if it has any.
    pub fn cased_text(&self, name: &str) -> Result<Option<(String, PathBuf)>> {
        let beside = || {
            let path = self.place(name).with_extension("txt");
            (matches!(self.storage, Storage::Folder) && path.is_file()).then_some(path)
        };
        let elsewhere =
            self.cased_text.as_ref().map(|folder| folder.join(name).with_extension("txt"));
        let read =
            |path: PathBuf| Ok((read_file(&path).map_err(|e| Error::reading(&path, e))?, path));
        elsewhere.or_else(beside).map(read).transpose()
    }

    /// The last two folders above one of its documents, wherever the tree was opened.
    pub fn language_and_split(&self, name: &str) -> [String; 2] {
        let document = disk::resolve(&self.path).join(if self.is_file() { "" } else { name });
        let mut folders =
            document.iter().rev().skip(1).map(|part| part.to_string_lossy().into_owned());
        let split = folders.next().unwrap_or_default();
        [folders.next().unwrap_or_default(), split]
    }

    /// A document's file, unparsed.
    pub fn text(&self, name: &str) -> Result<String> {
        let place = self.place(name);
        self.in_archive(name, |archive, document| read_entry(archive, document, &place))
            .unwrap_or_else(|| read_file(&place).map_err(|e| Error::reading(&place, e)))
    }

    /// Calls `read` with the archive that holds a document, and the document's name there. Returns
    /// `None` if the tree is no zip.
    fn in_archive<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut Archive, &str) -> Result<T>,
    ) -> Option<Result<T>> {
        let stored = format!("{}{}", self.prefix, self.file_of(name));
        match &self.storage {
            Storage::Zip(archive) => {
                Some(read(&mut archive.lock().unwrap_or_else(PoisonError::into_inner), &stored))
            }
            Storage::Bundle(bundle) => {
                let mut bundle = bundle.lock().unwrap_or_else(PoisonError::into_inner);
                Some(bundle.locate(&stored).and_then(|(archive, name)| read(archive, name)))
            }
            Storage::File | Storage::Folder | Storage::Text => None,
        }
    }
}

fn read_entry(archive: &mut Archive, name: &str, place: &Path) -> Result<String> {
    let entry = archive.entry(name)?;
    read_text(entry.bytes_left, entry).map_err(|e| Error::reading(place, e))
}

fn read_file(path: &Path) -> io::Result<String> {
    File::open(path).and_then(|file| read_text(file.metadata()?.len(), file))
}

/// `size` is not trusted, because a zip may misstate it and a pipe has none.
fn read_text(size: u64, reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if size > MAX_FILE_BYTES
        || reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES
    {
        return Err(io::Error::other("a document is at most 1 GiB; split it"));
    }
    Decoder::default().decode_all(&bytes).map_err(io::Error::other)
}

fn list_folder(root: &Path) -> Result<(Storage, Vec<String>)> {
    let names = list_files(root, &["tsv"])?;
    if !names.is_empty() {
        return Ok((Storage::Folder, names));
    }
    let texts =
        list_files(root, &["txt"])?.into_iter().filter(|name| name.matches('/').count() == 2);
    Ok((
        Storage::Text,
        texts.filter_map(|name| Some(format!("{}.tsv", name.strip_suffix(".txt")?))).collect(),
    ))
}

fn list_files(root: &Path, extensions: &[&str]) -> Result<Vec<String>> {
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    let mut names = Vec::new();
    for entry in walk.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|e| Error::reading(root, e.into()))?;
        let is_listed =
            |extension: &&str| has_extension(&entry.path().to_string_lossy(), extension);
        if entry.file_type().is_file() && extensions.iter().any(is_listed) {
            let parts = entry.path().strip_prefix(root).unwrap_or(entry.path()).iter();
            let Some(parts) = parts.map(|part| part.to_str()).collect::<Option<Vec<_>>>() else {
                refuse!("{}: the name is not UTF-8; rename it", entry.path().display());
            };
            names.push(parts.join("/"));
        }
    }
    Ok(names)
}

fn list_zip(path: &Path) -> Result<(Storage, Vec<String>)> {
    let archive = Archive::open(path)?;
    if Bundle::is_one(&archive.names) {
        let bundle = Bundle::open(archive, path)?;
        let names = bundle.names();
        return Ok((Storage::Bundle(Mutex::new(bundle)), names));
    }
    let names = archive.names.iter().filter(|name| has_extension(name, "tsv")).cloned().collect();
    Ok((Storage::Zip(Mutex::new(archive)), names))
}

/// Returns the folder that wraps the whole tree, if any: the organisers', or the one that was
/// zipped.
fn wrapper<'a>(names: &'a [String], storage: &Storage) -> &'a str {
    let first = names[0].split_inclusive('/').next().unwrap_or_default();
    let wraps = |name: &String| {
        let zipped = matches!(storage, Storage::Zip(_)) && name.matches('/').count() == 3;
        name.starts_with(first) && (first == ORGANISERS_FOLDER || zipped)
    };
    if names.iter().all(wraps) { first } else { "" }
}
