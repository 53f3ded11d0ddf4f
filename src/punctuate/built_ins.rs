//! The built-in ensembles as one, of which each is loaded when a text in its language first comes.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use virgule_core::{built_in, error::Result, monitor::Monitor, stream::EnsembleStream};
use virgule_model::ops::Compute;
use virgule_spec::EnsembleSpec;
use virgule_text::{Language, MarkSet};

use super::{Punctuator, voters::Voters};

type Loader = dyn Fn(&str) -> Result<Punctuator> + Send + Sync;

pub(crate) struct BuiltIns {
    /// The English ensemble's spec. Every built-in has the same marks.
    english: EnsembleSpec,
    load: Box<Loader>,
    /// A failure is kept too, so that a missing base is not asked for again for every file.
    loaded: Mutex<BTreeMap<&'static str, Result<Punctuator>>>,
}

impl Punctuator {
    /// Gives each text to the default built-in for its language. With `is_live`, the English one is
    /// loaded at once, so that the first words need not wait for it.
    pub(crate) fn for_any_language(
        compute: Compute,
        is_live: bool,
        monitor: &Monitor,
    ) -> Result<Self> {
        let monitor = monitor.clone();
        let load =
            move |name: &str| Self::new(&EnsembleSpec::load(Path::new(name))?, &compute, &monitor);
        let voters = Arc::new(BuiltIns::new(Box::new(load))?);
        if is_live {
            voters.for_language(None)?;
        }
        Ok(Self { voters })
    }
}

impl BuiltIns {
    pub(crate) fn new(load: Box<Loader>) -> Result<Self> {
        let english = EnsembleSpec::load(Path::new(built_in::for_language(None)))?;
        Ok(Self { english, load, loaded: Mutex::default() })
    }
}

impl Voters for BuiltIns {
    fn marks(&self) -> &MarkSet {
        &self.english.marks
    }

    fn names(&self) -> Vec<String> {
        self.english.members.iter().map(|member| member.name.clone()).collect()
    }

    fn languages(&self) -> Vec<String> {
        Vec::new()
    }

    fn for_language(
        &self,
        language: Option<&Language>,
    ) -> Result<Option<(&'static str, Arc<dyn Voters>)>> {
        let name = built_in::for_language(language.map(Language::code));
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let punctuator = loaded.entry(name).or_insert_with(|| (self.load)(name)).clone()?;
        assert_eq!(punctuator.voters.marks(), self.marks(), "the built-ins have the same marks");
        Ok(Some((name, punctuator.voters)))
    }

    fn stream(&self, _: &Monitor) -> EnsembleStream {
        unreachable!("a text gets its own ensemble before any of its words is read")
    }
}
