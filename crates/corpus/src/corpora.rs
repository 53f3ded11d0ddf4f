//! All the corpora of an experiment, read through one interface. The documents of a named corpus
//! are called `NAME/LANG/SPLIT/N.tsv`.

use virgule_core::{error::Result, refuse};
use virgule_spec::CorpusSpec;
use virgule_text::MarkSet;

use super::{document::Document, names::sibling, tree::CorpusTree};

/// The corpora of an experiment. There is always at least one.
pub struct Corpora(Vec<Corpus>);

/// One corpus of an experiment, with its spec and its files.
pub struct Corpus {
    pub spec: CorpusSpec,
    pub tree: CorpusTree,
    is_read_as_at_first: bool,
}

impl Corpora {
    pub fn open(specs: &[CorpusSpec]) -> Result<Self> {
        let open = |spec: &CorpusSpec| {
            let tree = CorpusTree::open(&spec.path)?.with_cased_text(spec.cased_text.clone());
            Ok(Corpus { spec: spec.clone(), tree, is_read_as_at_first: false })
        };
        specs.iter().map(open).collect::<Result<_>>().map(Self)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Corpus> + Clone {
        self.0.iter()
    }

    pub fn first(&self) -> &Corpus {
        &self.0[0]
    }

    /// The corpus that holds a set or a document, and the name that it has there.
    pub fn holding<'a>(&self, name: &'a str) -> (&Corpus, &'a str) {
        let inside = |corpus: &Corpus| name.strip_prefix(&corpus.spec.full_name(""));
        let found = self.0.iter().find_map(|corpus| Some((corpus, inside(corpus)?)));
        found.unwrap_or((self.first(), name))
    }

    /// The names of a set's documents.
    pub fn documents(&self, set: &str) -> Vec<String> {
        let (corpus, set) = self.holding(set);
        let found = corpus.tree.sets().into_iter().find(|other| other.name == set);
        found
            .iter()
            .flat_map(|set| &set.documents)
            .map(|name| corpus.spec.full_name(name))
            .collect()
    }

    /// The marks that `set` is scored on, which leave out those that its corpus does not label.
    pub fn scored_marks(&self, set: &str, marks: &MarkSet) -> MarkSet {
        marks.with_unlabelled(&self.holding(set).0.spec.unlabelled_marks)
    }

    /// Whether `set` was cut from the same file as the training text beside it.
    pub fn shares_source_with_train(&self, set: &str) -> Result<bool> {
        let (corpus, set) = self.holding(set);
        let train = sibling(set, "train");
        if set == train {
            return Ok(false);
        }
        let sources = |wanted: &str| corpus.tree.source_digests(|name| name == wanted);
        Ok(!sources(set)?.is_disjoint(&sources(&train)?))
    }

    /// The source of each of a set's documents. One that records none is its own source.
    pub fn sources(&self, set: &str) -> Result<Vec<String>> {
        let documents = self.documents(set);
        let Some(first) = documents.first() else { return Ok(Vec::new()) };
        let (corpus, first) = self.holding(first);
        let sources = corpus.tree.sources_beside(first)?;
        Ok(documents.iter().map(|name| sources.of(name).unwrap_or(name).into()).collect())
    }

    /// The same corpora, whose `.txt` files give the rows that version 0.1 found in them.
    pub fn as_at_first(&self) -> Result<Self> {
        let mut first = Self::open(&Vec::from_iter(self.iter().map(|corpus| corpus.spec.clone())))?;
        first.0.iter_mut().for_each(|corpus| corpus.is_read_as_at_first = true);
        Ok(first)
    }

    pub fn read(&self, name: &str, marks: &MarkSet) -> Result<Document> {
        let (corpus, name) = self.holding(name);
        match corpus.is_read_as_at_first {
            true => corpus.tree.read_as_at_first(name, marks),
            false => corpus.tree.read(name, marks),
        }
    }

    pub fn read_cased(&self, name: &str, marks: &MarkSet) -> Result<Document> {
        let (corpus, name) = self.holding(name);
        match corpus.is_read_as_at_first {
            true => corpus.tree.read_cased_as_at_first(name, marks),
            false => corpus.tree.read_cased(name, marks),
        }
    }
}

impl Corpus {
    /// Returns the language and split of each set in the corpus.
    pub fn languages_and_splits(&self) -> Result<Vec<(String, String)>> {
        let sets = self.tree.sets();
        let named = sets.iter().filter_map(|set| set.language_and_split());
        let named: Vec<_> =
            named.map(|(language, split)| (language.into(), split.into())).collect();
        if named.is_empty() {
            refuse!(
                "{} holds no LANG/SPLIT/N.tsv; point {} at the folder that holds the languages",
                self.tree.path().display(),
                self.spec.key("path")
            );
        }
        Ok(named)
    }

    /// The full name of a set, which must be among those `present`.
    pub fn set(&self, present: &[(String, String)], language: &str, split: &str) -> Result<String> {
        let wanted = format!("{language}/{split}");
        let all: Vec<_> =
            present.iter().map(|(language, split)| format!("{language}/{split}")).collect();
        if !all.contains(&wanted) {
            refuse!(
                "{} has no {wanted}, only {}; change {} or {}",
                self.tree.path().display(),
                all.join(", "),
                self.spec.key("languages"),
                self.spec.key("splits")
            );
        }
        Ok(self.spec.full_name(&wanted))
    }
}
